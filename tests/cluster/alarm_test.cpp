// Alarms, and consumers that fail while their queue is on another node.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

constexpr const char* kAlarm = R"(
duration: 20s
network: {latency: 0.22ms}
cluster: {nodes: [a, b, c]}
queues: {q: {}}
producers:
  p: {routing_key: q, count: 3, spread: true, rate: 10/s, stop: 15s, heartbeat: 2s, confirms: true}
consumers:
  c: {queue: q, nodes: [b], prefetch: 5, service: 40ms, heartbeat: 2s}
timeline: [{at: 5s, alarm: memory, node: c, for: 7s}]
)";

TEST_CASE("An alarm on one node blocks publishers on all, and loses nothing") {
  const Story story(
      kAlarm, {fmt::format("queues.q.type={}", GENERATE("classic", "quorum")),
               fmt::format("timeline.0.alarm={}", GENERATE("memory", "disk")), "duration=30s"});
  CHECK(story.count("confirmed", 5.01, 12) == 0);
  CHECK(story["producers.p.blocked_s"] == between(3 * 6, 3 * 7));
  CHECK(story["producers.p.nacked"] == 0);
  CHECK(story["producers.p.confirmed"] == story["total.generated"]);
  CHECK(story["total.completed"] == story["total.generated"]);
  CHECK(story["total.out_of_order"] == 0);
  CHECK(story["consumers.c.disconnects"] == 0);
  CHECK(story["nodes.c.alarm_s"] == 7);
  CHECK(story["nodes.a.alarm_s"] == 0);
}

TEST_CASE("A connection that is opened during an alarm is blocked at its first publish") {
  CHECK(Story(kAlarm, {"producers.p.start=6s"}).wait_for("enqueued", 0) == between(12, 12.001));
}

TEST_CASE("Consumers go on during an alarm, unless they share a publisher's connection") {
  const std::vector<std::string> backlog{"producers.batch={routing_key: q, messages: 500}",
                                         "producers.p.count=1", "producers.p.spread=false",
                                         "producers.p.nodes=[b]"};
  CHECK(Story(kAlarm, backlog).count("completed", 6, 12) == 6 * 25);
  std::vector<std::string> shared = backlog;
  shared.insert(shared.end(), {"producers.p.connection=one", "consumers.c.connection=one"});
  const Story story(kAlarm, shared);
  CHECK(story.count("completed", 6, 12) == 0);
  CHECK(story.count("completed", 13, 15) == 2 * 25);
}

TEST_CASE("A connection that has not published can declare during an alarm") {
  const Story story(kAlarm, {"producers.batch={routing_key: q, messages: 500}",
                             "consumers.c.start=6s", "consumers.c.declare={queues: {other: {}}}"});
  CHECK(story.wait_for("completed", 6) < 0.1);
}

constexpr const char* kHolder = R"(
duration: 130s
network: {latency: 4ms}
cluster: {nodes: [a, b, c]}
queues: {q: {}}
producers: {p: {routing_key: q, messages: 5}}
consumers:
  holder: {queue: q, nodes: [b], service: 1h, heartbeat: 4s}
  spare: {queue: q, nodes: [c], start: 1s}
)";

TEST_CASE("What a failed consumer held returns flagged and in order") {
  const std::string type = fmt::format("queues.q.type={}", GENERATE("classic", "quorum"));
  const auto wait = [&](std::string_view how, const std::string& heartbeat) {
    const Story story(kHolder, {type, fault(fmt::format("at: 22s, {}: consumers.holder", how)),
                                "consumers.holder.heartbeat=" + heartbeat});
    CHECK(story["total.out_of_order"] == 0);
    CHECK(story["queues.q.redelivered"] == story["total.completed"]);
    return story.wait_for("completed", 22);
  };
  CHECK(wait("crash", "4s") == between(0.008, 0.032));
  CHECK(wait("freeze", "4s") == between(9.6, 11.0));
  CHECK(wait("freeze", "10s") == between(25.7, 29.0));
  CHECK(wait("freeze", "0") > 45);
}

TEST_CASE("The consumer timeout fires on a tick of one minute, and closes the channel with 406") {
  const std::string type = fmt::format("queues.q.type={}", GENERATE("classic", "quorum"));
  const auto returns_at = [&](const std::string& timeout, const std::string& published_at) {
    const Story story(kHolder, {type, "broker.consumer_timeout=" + timeout,
                                "producers.p.start=" + published_at, "consumers.spare.count=0"});
    CHECK(story.told("consumers.holder", "406"));
    return story.wait_for("requeued", 0);
  };
  // The news then crosses the cluster to the queue.
  CHECK(returns_at("10s", "0") == between(60, 60.002));
  // An idle channel hibernates, and its minute starts when the delivery wakes it.
  CHECK(returns_at("10s", "25s") == between(25 + 60, 25 + 60.1));
  CHECK(returns_at("10s", "55s") == between(55 + 60, 55 + 60.1));
  CHECK(returns_at("70s", "0") == between(120, 120.002));
}

}  // namespace
}  // namespace brokersim::testing
