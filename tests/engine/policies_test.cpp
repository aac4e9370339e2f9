#include <cstdint>
#include <string>
#include <vector>

#include "tests/engine/test_broker.hpp"

namespace brokersim::engine {
namespace {

QueueSettings merged(Version version, const Table& own, const Table& imposed,
                     const Table& arguments = {}) {
  TestBroker test(settings_of(version));
  test.declare_queue("q", arguments);
  Policy policy{.name = "p", .pattern = "q", .definition = own};
  REQUIRE(test.broker.set_policy(test.vhost, policy).ok());
  policy.definition = imposed;
  policy.is_operator_policy = true;
  REQUIRE(test.broker.set_policy(test.vhost, policy).ok());
  return test.broker.settings_of(test.broker.queue_id(test.vhost, "q")).value();
}

TEST_CASE("of a policy's limit and an operator policy's, the lower holds") {
  const Version version = GENERATE(Version::v4_2, Version::v3_13);
  const QueueSettings settings =
      merged(version, {{"max-length", number(5)}, {"message-ttl", number(9)}},
             {{"max-length", number(7)}, {"message-ttl", number(3)}});
  CHECK(settings.max_length == 5);
  CHECK(settings.message_ttl_ms == 3);
}

TEST_CASE("the operator's queue version holds, even if it is the higher") {
  const QueueSettings settings =
      merged(Version::v3_13, {{"queue-version", number(1)}}, {{"queue-version", number(2)}});
  CHECK(settings.placement.index == IndexVersion::v2);
}

TEST_CASE("of two mirroring rules, the one with more mirrors holds, whoever set it") {
  const bool is_operators = GENERATE(false, true);
  const auto mirroring = [&](const Table& more, const Table& fewer) {
    return merged(Version::v3_13, is_operators ? fewer : more, is_operators ? more : fewer)
        .placement.mirroring.value();
  };
  const auto exactly = [](std::int64_t count) {
    return Table{{"ha-mode", text("exactly")}, {"ha-params", number(count)}};
  };
  const auto nodes = [](const Array& names) {
    return Table{{"ha-mode", text("nodes")}, {"ha-params", {names}}};
  };
  const Table all{{"ha-mode", text("all")}};
  const Table two_nodes = nodes({text("a"), text("b")});

  CHECK(mirroring(exactly(3), exactly(1)).copies == 3);
  CHECK(mirroring(exactly(1), two_nodes).copies == 1);
  CHECK(mirroring(two_nodes, nodes({text("c")})).nodes == std::vector<std::string>{"a", "b"});
  CHECK_FALSE(mirroring(all, exactly(1)).copies.has_value());
  CHECK(mirroring(all, two_nodes).nodes.empty());
}

TEST_CASE("on 3.13 a quorum queue takes a policy's expiry over its own shorter one") {
  const auto expiry = [](Version version) {
    return merged(version, {{"expires", number(900)}}, {{"expires", number(800)}},
                  {{"x-queue-type", text("quorum")}, {"x-expires", number(100)}})
        .expires_ms;
  };
  CHECK(expiry(Version::v3_13) == 800);
  CHECK(expiry(Version::v4_2) == 100);
}

}  // namespace
}  // namespace brokersim::engine
