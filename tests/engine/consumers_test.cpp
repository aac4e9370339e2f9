#include <optional>
#include <string>

#include "tests/engine/test_broker.hpp"

namespace brokersim::engine {
namespace {

TEST_CASE("consumers take turns in order of subscription") {
  TestBroker test;
  test.declare_queue("q", {{"x-queue-type", text(GENERATE("classic", "quorum"))}});

  SECTION("the one served goes to the back") {
    for (const char* tag : {"c", "a", "b"}) test.consume("q", tag);
    test.publish("", "q", 7);
    CHECK(test.turns == "cabcabc");
  }
  SECTION("one whose turn came while it had no credit rejoins at the back") {
    const ChannelId slow = test.consume("q", "a", 1);
    test.consume("q", "b");
    test.consume("q", "c");
    test.publish("", "q", 4);
    REQUIRE(test.broker.ack(slow, 1).ok());
    test.publish("", "q", 3);
    CHECK(test.turns == "abcbcba");
  }
  SECTION("each priority has its own line") {
    test.consume("q", "a");
    test.consume("q", "b");
    test.consume("q", "X", 2, {{"x-priority", number(1)}});
    test.consume("q", "Y", 1, {{"x-priority", number(1)}});
    test.publish("", "q", 6);
    CHECK(test.turns == "XYXaba");
  }
}

TEST_CASE("a consumer out of credit keeps its place on a classic queue, but not on a quorum one") {
  const bool quorum = GENERATE(false, true);
  TestBroker test;
  test.declare_queue("q", {{"x-queue-type", text(quorum ? "quorum" : "classic")}});
  const ChannelId slow = test.consume("q", "a", 1);
  test.consume("q", "b");
  test.consume("q", "c");

  test.publish("", "q", 2);
  REQUIRE(test.broker.ack(slow, 1).ok());
  test.publish("", "q", 3);
  CHECK(test.turns == (quorum ? "abcba" : "abcab"));
}

TEST_CASE("least-unacked dispatch picks the consumer that holds the fewest") {
  TestBroker test;
  test.declare_queue("q");
  test.broker.set_dispatch_order(test.broker.queue_id(test.vhost, "q"),
                                 DispatchOrder::least_unacked);
  test.consume("q", "a");
  test.publish("", "q", 3);
  test.consume("q", "b");
  test.publish("", "q", 4);
  CHECK(test.turns == "aaabbba");
}

TEST_CASE("a rejection makes room for the next message, as an ack does") {
  TestBroker test;
  test.declare_queue("q", {{"x-queue-type", text(GENERATE("classic", "quorum"))}});
  const ChannelId holder = test.consume("q", "a", 1);
  test.publish("", "q", 3);
  REQUIRE(test.broker.nack(holder, 1, false, false).ok());
  CHECK(test.turns == "aa");
  CHECK(test.ready("q") == 1);
}

/// Delivers one message at 10 s, on a channel that was idle until then. Its minutes count from
/// there.
ChannelId hold_a_message(TestBroker& test, const Table& arguments = {}) {
  test.declare_queue("q", arguments);
  const ChannelId holder = test.consume("q", "c");
  test.broker.advance(10 * kSecond);
  test.publish("", "q");
  return holder;
}

void check_times_out_at(TestBroker& test, ChannelId holder, Time time) {
  test.broker.advance(time - 1);
  CHECK(test.closed.empty());
  test.broker.advance(time);
  CHECK(test.closed[holder] == ReplyCode::precondition_failed);
}

TEST_CASE("the consumer timeout closes a channel at its next minute's check") {
  TestBroker test;

  SECTION("after 30 minutes, and all that it holds is requeued") {
    const ChannelId holder =
        hold_a_message(test, {{"x-queue-type", text(GENERATE("classic", "quorum"))}});
    test.broker.advance(29 * kMinute);
    test.publish("", "q");
    check_times_out_at(test, holder, (31 * kMinute) + (10 * kSecond));
    CHECK(test.ready("q") == 2);
    test.consume("q", "d");
    CHECK(test.deliveries.back().redelivered);
  }
  SECTION("counting from the oldest delivery that is still unacked") {
    const ChannelId holder = hold_a_message(test);
    test.broker.advance((20 * kMinute) + kSecond);
    test.publish("", "q");
    REQUIRE(test.broker.ack(holder, 1).ok());
    check_times_out_at(test, holder, (50 * kMinute) + (10 * kSecond));
  }
  SECTION("if a rollback brings back a delivery that is overdue") {
    const ChannelId holder = hold_a_message(test);
    REQUIRE(test.broker.select_transactions(holder).ok());
    REQUIRE(test.broker.ack(holder, 1).ok());
    test.broker.advance(40 * kMinute);
    REQUIRE(test.broker.rollback(holder).ok());
    check_times_out_at(test, holder, 41 * kMinute);
  }
  SECTION("sooner by the queue's argument") {
    const ChannelId holder = hold_a_message(test, {{"x-consumer-timeout", number(60'000)}});
    check_times_out_at(test, holder, (2 * kMinute) + (10 * kSecond));
  }
  SECTION("sooner by a policy that is set after the delivery") {
    const ChannelId holder = hold_a_message(test);
    const Policy policy{
        .name = "p", .pattern = "q", .definition = {{"consumer-timeout", number(120'000)}}};
    REQUIRE(test.broker.set_policy(test.vhost, policy).ok());
    check_times_out_at(test, holder, (3 * kMinute) + (10 * kSecond));
  }
}

TEST_CASE("the consumer timeout can be turned off") {
  TestBroker test({.consumer_timeout = std::nullopt});
  hold_a_message(test);
  test.broker.advance(365 * kDay);
  CHECK(test.closed.empty());
  CHECK(test.wake_ups.empty());
}

}  // namespace
}  // namespace brokersim::engine
