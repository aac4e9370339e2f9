#include <fstream>
#include <sstream>

#include "sim/input/input_error.hpp"
#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

constexpr const char* kSmallCluster = R"(
duration: 1s
cluster: {nodes: [a, b, c]}
queues: {q: {}}
producers: {p: {routing_key: q, messages: 1}}
consumers: {c: {queue: q}}
)";

void check_mistake(const std::vector<std::string>& settings, std::string_view cause) {
  std::string message;
  try {
    static_cast<void>(scenario_from(kSmallCluster, settings).load());
  } catch (const InputError& error) {
    message = error.what();
  }
  CAPTURE(settings, message);
  CHECK(contains(message, cause));
}

TEST_CASE("Mistakes about nodes are refused with their cause") {
  const auto [setting, cause] = GENERATE(table<std::string, std::string>({
      {"cluster.nodes=[]", "names no node"},
      {"cluster.nodes=[a, a]", "named twice"},
      {"cluster.nodes=[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q]", "limit of 16 nodes"},
      {"cluster.nodes={a: {}, b: {type: ram}}", "4.2 has no RAM nodes"},
      {"cluster.partition_handling=autoheal", "belongs to Mnesia"},
      {"cluster.election_timeout=0", "under 1ms"},
      {"cluster={fsync: 1ms}", "fsync_time"},
      {"broker.version=3.12", "3.13"},
      {"broker.memory_limit=0", "under one byte"},
      {"queues.q.node=d", "there is no node"},
      {"producers.p.nodes=[a, d]", "there is no node"},
      {"consumers.c.declare={queues: {own: {exclusive: true, node: a}}}", "exclusive queue"},
      {fault("at: 0, crash: nodes.d"), "nodes.a"},
      {fault("at: 0, crash: [nodes.a, consumers.c]"), "matches nothing"},
      {fault("at: 0, crash: nodes.*, count: 1"), "list the nodes"},
      {fault("at: 0, power_off: consumers.c"), "matches nothing"},
      {fault("at: 0, partition: [[a, b, c]]"), "two sides"},
      {fault("at: 0, partition: [[a], [b]]"), "node c on 0 sides"},
      {fault("at: 0, partition: [[a, b], [b, c]]"), "node b on 2 sides"},
      {fault("at: 0, alarm: cpu"), "memory"},
      {fault("at: 0, drain: consumers.c"), "matches nothing"},
      {fault("at: 0, rebalance: nodes.a"), "which queues"},
      {fault("at: 0, rebalance: queues.none"), "queues.q"},
      {fault("at: 0, rebalance: all, for: 1s"), "not undone"},
  }));
  check_mistake({setting}, cause);
}

TEST_CASE("Mistakes about mirrors and RAM nodes are refused on 3.13") {
  const auto policy = [](std::string_view definition) {
    return fmt::format("policies.ha={{pattern: q, definition: {{{}}}}}", definition);
  };
  const auto [setting, cause] = GENERATE_REF(table<std::string, std::string>({
      {"cluster.nodes={a: {type: ram}}", "only RAM nodes"},
      {policy("ha-mode: exactly"), "needs a count"},
      {policy("ha-mode: all, ha-params: 2"), "takes no ha-params"},
      {policy("ha-sync-mode: automatic"), "need ha-mode"},
      {policy("ha-mode: nodes, ha-params: [rabbit@a, rabbit@d]"), "rabbit@d, which is not a node"},
  }));
  check_mistake({"broker.version=3.13", setting}, cause);
}

TEST_CASE("Mirroring keys warn on 4.2, and name the replacement") {
  const std::string policy = "policies.ha={pattern: q, definition: {ha-mode: all}}";
  const Scenario scenario = scenario_from(kSmallCluster, {policy}).load();
  REQUIRE(scenario.warnings.size() == 1);
  CHECK(scenario.warnings.front().message.find("use a quorum queue") != std::string::npos);
  CHECK(scenario_from(kSmallCluster, {policy, "broker.version=3.13"}).load().warnings.empty());
}

TEST_CASE("Nodes are simulated only where a scenario is about them") {
  const auto has_nodes = [](const std::string& setting) {
    return scenario_from(kSmallCluster, {"cluster=null", setting}).load().simulates_nodes;
  };
  CHECK_FALSE(has_nodes("queues.q.type=quorum"));
  CHECK_FALSE(has_nodes(fault("at: 0, crash: consumers.c")));
  CHECK(has_nodes("cluster={}"));
  CHECK(has_nodes("broker.disk_limit=1GB"));
  CHECK(has_nodes("expect=[nodes.rabbit.memory_bytes.max < 1000]"));
  CHECK(has_nodes(fault("at: 0, freeze: nodes.rabbit")));
}

TEST_CASE("A node that takes no time gives the results of a broker without nodes") {
  constexpr const char* kBusy = R"(
duration: 20s
network: {latency: 1ms}
queues:
  q: {arguments: {x-message-ttl: 200ms, x-dead-letter-exchange: '', x-dead-letter-routing-key: late}}
  late: {}
producers: {p: {routing_key: q, rate: 100/s, persistent: true, confirms: {window: 5}}}
consumers: {c: {queue: [q, late], count: 2, prefetch: 2, service: {exponential: 17ms}, failure: {chance: 10%}}}
)";
  const std::string type = fmt::format("queues.q.type={}", GENERATE("classic", "quorum"));
  const Story plain(kBusy, {type});
  const Story on_node(kBusy, {type, "cluster={flush_time: 0, fsync_time: 0}"});
  REQUIRE(plain["queues.q.expired"] > 0);
  for (const std::string metric : {"total.completed", "total.latency_ms.mean", "queues.q.expired",
                                   "queues.q.redelivered", "producers.p.confirm_ms.mean"}) {
    CAPTURE(metric);
    CHECK(on_node[metric] == plain[metric]);
  }
}

TEST_CASE("The manual's example holds") {
  std::ostringstream page;
  page << std::ifstream(BROKERSIM_SOURCE_DIR "/docs/cluster.md").rdbuf();
  const std::string text = page.str();
  const std::size_t start = text.find("duration:");
  const Story story(text.substr(start, text.find("```", start) - start));
  CHECK(story["total.lost"] == 0);
  CHECK(story["queues.orders.unavailable_s"] == between(0.2, 0.5));
}

}  // namespace
}  // namespace brokersim::testing
