// What takes a node's memory and disk. Figures in comments are those of RabbitMQ 4.2.5.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

constexpr double kMB = 1e6;

constexpr const char* kFilling = R"(
duration: 90s
network: {latency: 0.2ms}
cluster: {nodes: [a, b, c, d]}
broker: {memory_limit: 64MB}
queues: {q: {node: b}}
producers:
  p: {routing_key: q, rate: 50/s, arrivals: constant, stop: 40s, size: 100kB, persistent: true,
      confirms: {window: 20}}
consumers: {w: {queue: q, start: 45s, prefetch: 10}}
)";

constexpr const char* kQuorum = "queues.q.type=quorum";

TEST_CASE("A classic backlog is on disk, on its home alone") {
  const Story large(kFilling);
  // 17 MB in use and 27 MB resident, which is the cache of the message store.
  CHECK(large["nodes.b.memory_bytes.max"] == between(16 * kMB, 27 * kMB));
  CHECK(large["nodes.b.alarm_s"] == 0);
  CHECK(large["nodes.b.disk_bytes.max"] == 200 * kMB);
  CHECK(large["nodes.a.disk_bytes.max"] == 0);
  CHECK(large["nodes.a.forwarded"] == 2000);
  const Story small(kFilling, {"producers.p.size=1kB", "producers.p.rate=200/s", "duration=44s"});
  CHECK(small["nodes.b.memory_bytes.max"] < 0.01 * kMB);
}

TEST_CASE("A fanout stores a large body once on a node") {
  const Story story(kFilling,
                    {"queues.other={node: b}", "duration=2s", "producers.p.exchange=amq.fanout",
                     "bindings=[{source: amq.fanout, destination: q}, "
                     "{source: amq.fanout, destination: other}]"});
  CHECK(story["nodes.b.memory_bytes.final"] == between(10 * kMB, 10.3 * kMB));
}

TEST_CASE("Unacked messages of a classic queue raise an alarm that lasts") {
  const Story story(kFilling, {"producers.p.size=1kB", "producers.p.rate=1000/s", "duration=20s",
                               "consumers.w={queue: q, prefetch: 0, service: 1h}"});
  // From 10 s on, at 9,600 messages.
  CHECK(story["queues.q.unacked.final"] == between(9000, 12'500));
  CHECK(story["nodes.b.alarm_s"] == between(7, 11));
}

TEST_CASE("A quorum backlog is in the memory of each member") {
  const Story story(kFilling, {kQuorum, "duration=10s"});
  for (const std::string node : {"a", "b", "c"}) {
    CHECK(story["nodes." + node + ".memory_bytes.final"] == between(50 * kMB, 50.5 * kMB));
    CHECK(story["nodes." + node + ".disk_bytes.final"] == 50 * kMB);
  }
  CHECK(story["nodes.d.memory_bytes.max"] == 0);
}

TEST_CASE("A first alarm frees a quorum queue's memory, and one within 20 s of it does not") {
  // Alarms from 13 to 14 s and from 25 to 48 s, and a longest confirm of 23 s.
  const Story story(kFilling, {kQuorum});
  CHECK(story.count("confirmed", 13.01, 14) == 0);
  CHECK(story.count("confirmed", 15, 25) == 500);
  CHECK(story.count("confirmed", 26.01, 45) == 0);
  CHECK(story["producers.p.confirm_ms.max"] == between(19'000, 29'000));
  CHECK(story["total.completed"] == 2000);
  // One alarm, from 31 to 33 s.
  const Story roomy(kFilling, {kQuorum, "broker.memory_limit=150MB"});
  CHECK(roomy["nodes.b.alarm_s"] == between(1, 2));
  CHECK(roomy.count("confirmed", 30.01, 31) == 0);
}

TEST_CASE("Snapshots keep a quorum queue small, unless an old message is unacked") {
  const std::vector<std::string> consumed{kQuorum, "consumers.w.start=0", "duration=12s"};
  // 7 MB.
  CHECK(Story(kFilling, consumed)["nodes.b.memory_bytes.max"] == between(4 * kMB, 8 * kMB));
  std::vector<std::string> pinned = consumed;
  pinned.emplace_back("consumers.stuck={queue: q, prefetch: 1, service: 1h}");
  CHECK(Story(kFilling, pinned)["nodes.b.memory_bytes.final"] > 59 * kMB);
}

TEST_CASE("Without a limit, the write-ahead log rolls over at 512 MiB") {
  const Story story(kFilling, {kQuorum, "broker.memory_limit=null", "producers.p.size=1MB"});
  CHECK(story["nodes.b.memory_bytes.max"] == between(536 * kMB, 539 * kMB));
  CHECK(story["nodes.b.memory_bytes.final"] < 30 * kMB);
}

TEST_CASE("A restart and a deletion each free a quorum queue's memory") {
  const auto left_after = [](std::string_view entry) {
    return Story(kFilling, {kQuorum, "producers.p.stop=5s", "duration=40s",
                            fault(entry)})["nodes.b.memory_bytes.final"];
  };
  CHECK(left_after("at: 6s, stop: nodes.c, for: 1s") > 25 * kMB);
  CHECK(left_after("at: 6s, stop: nodes.b, for: 1s") < 0.1 * kMB);
  CHECK(left_after("at: 6s, delete: queues.q") == 0);
}

TEST_CASE("A disk limit raises the alarm at once, and draining the queue ends it") {
  const Story story(
      kFilling, {"broker={disk_limit: 100kB}", "consumers.w.start=4.5s", "network.latency=0",
                 "producers.p={routing_key: q, rate: 100/s, arrivals: constant, messages: 150}"});
  // The 101st message comes at 1 s, and the monitor sees the empty queue at 5 s.
  CHECK(story["queues.q.ready.max"] == 101);
  CHECK(story["nodes.b.alarm_s"] == Approx(4).margin(0.001));
  CHECK(story["total.completed"] == 150);
}

}  // namespace
}  // namespace brokersim::testing
