// Disks, declarations and booting on RabbitMQ 3.13. The figures are what 3.13.7 did in the
// experiments of bench/cluster/observe.py.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

/// One node, which goes down at 20 s. Its queue is read afterwards.
constexpr const char* kOldNode = R"(
duration: 40s
network: {latency: 0.22ms}
broker: {version: "3.13"}
queues: {q: {}}
producers: {p: {routing_key: q, rate: 100/s, arrivals: constant, stop: 20s, size: 100B, persistent: true}}
consumers: {c: {queue: q, start: 30s, prefetch: 100}}
timeline: [{at: 19.9999s, crash: nodes.rabbit, for: 5s}]
)";

constexpr const char* kSecondIndex = "queues.q.arguments={x-queue-version: 2}";

TEST_CASE("On 3.13 a classic queue writes after 200 ms of idleness, or at 32,769 entries") {
  const auto survivors = [](const std::string& rate) {
    return Story(kOldNode, {"producers.p.rate=" + rate})["total.completed"];
  };
  CHECK(survivors("4/s") == 80);
  CHECK(survivors("6/s") == 0);
  CHECK(survivors("100/s") == 0);
  CHECK(survivors("2000/s") == 32'769);
  CHECK(Story(kOldNode, {"producers.p.rate=4/s", kSecondIndex})["total.completed"] == 0);
}

TEST_CASE("On 3.13 more than 2,048 acked messages return after a crash, and all are flagged") {
  const Story story(kOldNode, {"producers.p={routing_key: q, messages: 5000, persistent: true}",
                               "consumers.c={queue: q, start: 14s, prefetch: 10, service: 2ms}"});
  CHECK(story["queues.q.redelivered"] == 5000);
}

TEST_CASE("On 3.13 a confirm waits for a sync, unless the queue has the second index") {
  const auto with = [](const std::string& setting) {
    return Story(kOldNode, {setting, "producers.p.confirms=true", "cluster.fsync_time=5ms",
                            fault("at: 19.9999s, power_off: nodes.rabbit, for: 5s")});
  };
  const Story first = with("queues.q={}");
  CHECK(first["producers.p.confirm_ms.max"] == Approx(5.44));
  CHECK(first["total.lost_confirmed"] == 0);

  const Story second = with(GENERATE(as<std::string>{}, kSecondIndex,
                                     "policies.v2={pattern: q, definition: {queue-version: 2}}"));
  CHECK(second["producers.p.confirm_ms.max"] == Approx(0.74));
  CHECK(second["total.lost_confirmed"] == 2000);
  CHECK(scenario_from(kOldNode, {kSecondIndex}).load().warnings.empty());
}

TEST_CASE("On 3.13 a quorum queue has no delivery limit of its own") {
  const auto on = [](const std::string& version) {
    return Story(kOldNode, {"broker.version=" + version, "timeline=[]", "queues.q.type=quorum",
                            "producers.p={routing_key: q, messages: 1, poison: 1}",
                            "consumers.c.service=10ms"});
  };
  const Story old = on("3.13");
  CHECK(old["queues.q.redelivered"] > 200);
  CHECK(old["total.unfinished"] == 1);
  CHECK(on("4.2")["total.discarded"] == 1);
}

constexpr const char* kOldCluster = R"(
duration: 2min
network: {latency: 0.22ms}
broker: {version: "3.13"}
cluster: {nodes: [a, b, c]}
queues: {q: {node: a}}
producers:
  p: {routing_key: q, nodes: [b], rate: 10/s, arrivals: constant, stop: 10s, persistent: true, mandatory: true, confirms: true}
consumers:
  c: {queue: q, nodes: [c], prefetch: 10}
)";

TEST_CASE("On 3.13 too, a durable queue whose home is down nacks") {
  const std::string how = GENERATE("crash", "stop");
  const Story story(kOldCluster, {fault("at: 2.05s, " + how + ": nodes.a"), "duration=1min"});
  CHECK(story["producers.p.nacked"] == 79);
  CHECK(story["producers.p.returned"] == 0);
  CHECK(story.told("consumers.c", "404") == (how == "stop"));
}

TEST_CASE("On 3.13 a transient queue is deleted as soon as its home is down") {
  std::vector<std::string> settings{
      fault(fmt::format("at: 2.05s, {}: nodes.a", GENERATE("crash", "stop"))),
      "queues.q.durable=false"};
  CHECK(Story(kOldCluster, settings)["producers.p.returned"] == 79);

  settings.emplace_back("consumers.c.declare={queues: {q: {durable: false}}}");
  CHECK(Story(kOldCluster, settings).wait_for("completed", 2.05) == between(1, 1.2));
}

constexpr const char* kOneDisc = "cluster.nodes={a: {}, b: {type: ram}, c: {type: ram}}";

TEST_CASE("RAM nodes change the topology while the only disc node is down") {
  const Story story(
      kOldCluster,
      {kOneDisc, fault(fmt::format("at: 1s, {}: nodes.a", GENERATE("crash", "stop"))),
       "consumers={}",
       "producers.p={exchange: x, nodes: [b], start: 3s, messages: 5, declare: {exchanges: {x: "
       "{type: fanout}}, queues: {new: {}}, bindings: [{source: x, destination: new}]}}"});
  CHECK(story["queues.new.enqueued"] == 5);
}

/// For how long a queue on that node is down.
double downtime_of(const std::string& node, const std::string& nodes, std::string_view timeline) {
  return Story(kOldCluster, {nodes, "queues.q.node=" + node, "producers.p.count=0", "consumers={}",
                             fmt::format("timeline=[{}]", timeline)})["queues.q.unavailable_s"];
}

TEST_CASE("A RAM node boots beside any running node, but not alone") {
  const std::string disc_down = "{at: 1s, stop: nodes.a, for: 59s}, ";
  CHECK(downtime_of("b", kOneDisc, disc_down + "{at: 10s, stop: nodes.b, for: 5s}") == 5);
  CHECK(downtime_of("b", kOneDisc, disc_down + "{at: 10s, stop: [nodes.b, nodes.c], for: 5s}") ==
        50);
}

TEST_CASE("After all have gone down, only the last disc node to go boots alone") {
  const std::string timeline = fmt::format(
      "{{at: 1s, {0}: nodes.a, for: 9s}}, {{at: 2s, {0}: nodes.b}}, {{at: 3s, {0}: nodes.c, for: "
      "57s}}",
      GENERATE("crash", "stop"));
  CHECK(downtime_of("c", "cluster.nodes=[a, b, c]", timeline) == 57);
  CHECK(downtime_of("a", "cluster.nodes=[a, b, c]", timeline) == 59);
  CHECK(downtime_of("a", "broker.version=4.2", timeline) == 9);
}

TEST_CASE("Nodes that went down together boot once all are back") {
  CHECK(downtime_of("a", "cluster.nodes=[a, b, c]",
                    "{at: 1s, power_off: [nodes.a, nodes.b], for: 9s}, "
                    "{at: 1s, power_off: nodes.c, for: 30s}") == 30);
}

}  // namespace
}  // namespace brokersim::testing
