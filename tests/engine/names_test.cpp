#include <algorithm>
#include <cstdint>
#include <string>

#include "tests/engine/test_broker.hpp"

namespace brokersim::engine {
namespace {

constexpr Keep kBriefly = Keep::while_used;

TEST_CASE("the ids of unused names are taken back, and no others") {
  TestBroker test;
  Broker& broker = test.broker;
  const Symbol permanent = broker.intern("permanent");
  const Symbol listed = broker.intern("listed", kBriefly);
  const QueueId existing = broker.declare_queue(test.channel, {.name = "stays"}).value().queue;
  std::uint32_t highest = 0;
  for (int round = 0; round < 100; ++round) {
    const std::string name = std::to_string(round);
    const VhostId vhost = broker.vhost(name, kBriefly);
    const QueueId queue = broker.declare_queue(test.channel, {}).value().queue;
    REQUIRE(broker.delete_queue(test.channel, "", false, false).ok());
    highest = std::max({highest, index_of(vhost), index_of(queue),
                        index_of(broker.intern(name, kBriefly)),
                        index_of(broker.exchange_id(vhost, name, kBriefly))});
    broker.delete_vhost(vhost);
    broker.forget_unused_names({.symbols = {listed}});
  }
  // Two virtual hosts have 14 exchanges of their own.
  CHECK(highest == 14);
  CHECK(broker.name_of(permanent) == "permanent");
  CHECK(broker.name_of(listed) == "listed");
  CHECK(broker.name_of(existing) == "stays");
}

TEST_CASE("a dead letter keeps the names of queues and exchanges that are gone") {
  struct Reader : TestBroker {
    void deliver(const Delivery& delivery) override { got = broker.inspect(delivery); }
    Message got;
  } test;
  Broker& broker = test.broker;
  test.declare_queue("log", {{"x-queue-type", text("stream")}});
  test.declare_exchange("dlx", "fanout");
  test.bind("dlx", "log", "");
  test.declare_queue("first", {{"x-message-ttl", number(0)},
                               {"x-dead-letter-exchange", text("dlx")},
                               {"x-dead-letter-routing-key", text("dead")}});
  const Message message{.exchange = broker.exchange_id(test.vhost, ""),
                        .routing_key = broker.intern("first", kBriefly)};
  REQUIRE(broker.publish(test.channel, message).ok());
  REQUIRE(broker.delete_queue(test.channel, "first", false, false).ok());
  REQUIRE(broker.delete_exchange(test.channel, "dlx", false).ok());
  test.declare_queue("last");
  const Names gone = broker.forget_unused_names({});
  CHECK(gone.symbols.size() + gone.exchanges.size() + gone.queues.size() == 0);

  test.consume("log", "reader", 1, {{"x-stream-offset", text("first")}});
  CHECK(broker.name_of(test.got.exchange) == "dlx");
  CHECK(broker.name_of(test.got.routing_key) == "dead");
  CHECK(*find(test.got.properties->headers, "x-first-death-queue") == text("first"));

  REQUIRE(broker.delete_queue(test.channel, "log", false, false).ok());
  CHECK(broker.forget_unused_names({}).queues.size() == 2);
}

}  // namespace
}  // namespace brokersim::engine
