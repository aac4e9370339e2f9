// Mirrored queues, and partitions under Mnesia. The ranges are what RabbitMQ 3.13.7 did in the
// experiments of bench/cluster/observe.py.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

constexpr const char* kMirroredTraffic = R"(
duration: 6s
network: {latency: 0.22ms}
broker: {version: "3.13"}
cluster: {nodes: [a, b, c]}
queues: {q: {node: a}}
policies: {ha: {pattern: q, definition: {ha-mode: all, ha-sync-mode: automatic}}}
producers:
  p: {routing_key: q, nodes: [b, c], count: 2, spread: true, rate: 30/s, arrivals: constant, stop: 5s,
      persistent: true, confirms: true, reconnect: false}
consumers:
  on_a: {queue: q, nodes: [a], prefetch: 50, concurrency: 50, service: 100ms, reconnect: false}
  others: {queue: q, nodes: [b, c], count: 2, spread: true, prefetch: 50, concurrency: 50, service: 100ms, reconnect: false}
)";

std::string a_goes_down(std::string_view how) {
  return fault(fmt::format("at: 2.01s, {}: nodes.a", how));
}

void check_all_confirmed_and_none_cancelled(const Story& story) {
  CHECK(story["producers.p.confirmed"] == 300);
  CHECK(story["total.completed"] == 300);
  CHECK(story["consumers.others.disconnects"] == 0);
}

TEST_CASE("When a master goes down, all waits for a mirror, and what consumers held is repeated") {
  const Story story(kMirroredTraffic, {a_goes_down(GENERATE("crash", "stop"))});
  check_all_confirmed_and_none_cancelled(story);
  CHECK(story.longest_gap("confirmed") == between(0.21, 0.35));
  CHECK(story.wait_for("redelivered", 2) == between(0.21, 0.35));
  CHECK(story["queues.q.unavailable_s"] == between(0.21, 0.35));
  CHECK(story["total.duplicates"] == between(6, 12));
}

TEST_CASE("When a mirror goes down, confirms wait and deliveries do not") {
  const Story story(kMirroredTraffic, {a_goes_down(GENERATE("crash", "stop")), "queues.q.node=b"});
  check_all_confirmed_and_none_cancelled(story);
  CHECK(story.longest_gap("confirmed") == between(0.11, 0.26));
  CHECK(story.longest_gap("completed") < 0.07);
  CHECK(story["total.duplicates"] == between(2, 3));
}

TEST_CASE("A quorum queue on 3.13 elects a leader as on 4.2") {
  const Story story(kMirroredTraffic,
                    {a_goes_down("crash"), "policies={}", "queues.q.type=quorum"});
  check_all_confirmed_and_none_cancelled(story);
  CHECK(story["total.duplicates"] == between(2, 3));
}

/// 100 messages come before the mirrors and 50 after. The master is down from 10 s to 100 s.
Story with_late_mirrors(std::string_view how, std::string_view definition,
                        std::vector<std::string> settings = {}) {
  constexpr const char* kLateMirrors = R"(
duration: 2min
broker: {version: "3.13"}
cluster: {nodes: [a, b, c]}
queues: {q: {node: a}}
policies: {ha: {pattern: q, definition: {max-length: 1000000}}}
producers:
  before: {routing_key: q, messages: 100, persistent: true}
  after: {routing_key: q, messages: 50, persistent: true, start: 4s}
consumers:
  c: {queue: q, nodes: [b], start: 12s}
)";
  settings.push_back(
      fmt::format("timeline=[{{at: 2s, set: {{policies.ha.definition: {{{}}}}}}}, {{at: 10s, {}: "
                  "nodes.a, for: 90s}}]",
                  definition, how));
  return {kLateMirrors, settings};
}

TEST_CASE("A mirror that takes over has what came after it, and flags all of that") {
  const auto [how, definition, left] = GENERATE(table<std::string, std::string, int>({
      {"crash", "ha-mode: all", 50},
      {"crash", "ha-mode: all, ha-promote-on-shutdown: always", 50},
      {"stop", "ha-mode: all, ha-promote-on-shutdown: always", 50},
      {"crash", "ha-mode: all, ha-sync-mode: automatic", 150},
      {"stop", "ha-mode: all, ha-sync-mode: automatic", 150},
      {"crash", "ha-mode: exactly, ha-params: 2, ha-sync-mode: automatic", 150},
      {"stop", "ha-mode: exactly, ha-params: 2, ha-sync-mode: automatic", 150},
  }));
  CAPTURE(how, definition);
  const Story story = with_late_mirrors(how, definition);
  CHECK(story.count("completed", 12, 13) == left);
  CHECK(story["queues.q.redelivered"] == left);
  // The old master's disk does not bring the rest back.
  CHECK(story["total.lost"] == 150 - left);
}

TEST_CASE("Where no mirror may take over, the queue waits for its master and loses nothing") {
  const auto [how, definition] = GENERATE(table<std::string, std::string>({
      {"stop", "ha-mode: all"},
      {"stop", "ha-mode: all, ha-promote-on-failure: when-synced"},
      {"crash", "ha-mode: all, ha-promote-on-failure: when-synced"},
  }));
  CAPTURE(how, definition);
  const Story story = with_late_mirrors(how, definition);
  CHECK(story["queues.q.unavailable_s"] == 90);
  CHECK(story.told("consumers.c", "404"));
  CHECK(story.count("completed", 100) == 150);
  CHECK(story["queues.q.redelivered"] == (how == "crash" ? 150 : 0));
  // Even after a stop, the 404 is over a minute in coming.
  CHECK_FALSE(
      with_late_mirrors(how, definition, {"consumers.c.start=40s"}).told("consumers.c", "404"));
}

TEST_CASE("A mirror is synchronised once the older messages have been consumed") {
  const Story story =
      with_late_mirrors(GENERATE("crash", "stop"), "ha-mode: all",
                        {"consumers.early={queue: q, start: 3s, stop: 3500ms, prefetch: 10}"});
  CHECK(story.count("completed", 12, 13) == 50);
  CHECK(story["total.lost"] == 0);
}

TEST_CASE("With ha-mode exactly, another node replaces a lost copy") {
  const Story story = with_late_mirrors(
      "crash", "ha-mode: exactly, ha-params: 2, ha-sync-mode: automatic", {"consumers.c.count=0"});
  CHECK(story["nodes.a.disk_bytes.final"] == 0);
  CHECK(story["nodes.b.disk_bytes.final"] == 150'000);
  CHECK(story["nodes.c.disk_bytes.final"] == 150'000);
}

TEST_CASE("Confirms stop while a backlog is copied to new mirrors") {
  const Story story(
      kMirroredTraffic,
      {"consumers={}", "policies.ha.definition={max-length: 1000000}",
       "producers.backlog={routing_key: q, messages: 50000}",
       fault("at: 1s, set: {policies.ha.definition: {ha-mode: all, ha-sync-mode: automatic}}")});
  CHECK(story.longest_gap("confirmed") == between(1.5, 2.4));
  CHECK(story["producers.p.confirmed"] == 300);
}

/// The master's node is cut off from 3 s to 103 s. Each node has a publisher, and a has no
/// consumer.
Story parted(std::string_view handling, std::vector<std::string> settings = {}) {
  constexpr const char* kParted = R"(
duration: 150s
network: {latency: 0.22ms}
broker: {version: "3.13"}
cluster: {nodes: [a, b, c]}
queues: {q: {node: a}}
policies: {ha: {pattern: q, definition: {ha-mode: all, ha-sync-mode: automatic}}}
producers:
  on_a: &sender {routing_key: q, nodes: [a], rate: 5/s, arrivals: constant, stop: 143s, persistent: true,
                 confirms: true, reconnect: false}
  others: {<<: *sender, nodes: [b, c], count: 2, spread: true}
consumers:
  c: {queue: q, nodes: [b, c], count: 2, spread: true, prefetch: 50, concurrency: 50, service: 100ms}
timeline: [{at: 3s, partition: [[a], [b, c]], for: 100s}]
)";
  settings.push_back(fmt::format("cluster.partition_handling={}", handling));
  return {kParted, settings};
}

TEST_CASE("In a partition, the majority waits out the net tick time and loses nothing") {
  const Story story = parted(GENERATE("ignore", "pause_minority", "autoheal"));
  CHECK(story["producers.others.confirm_ms.max"] / 1000 == between(60, 75.5));
  CHECK(story["producers.others.confirmed"] == 2 * 715);
  CHECK(story["producers.others.completed"] == 2 * 715);
  CHECK(story["consumers.c.disconnects"] == 0);
}

TEST_CASE("Under ignore, both sides go on confirming after it heals, until one is restarted") {
  const Story story = parted("ignore");
  CHECK(story["producers.on_a.confirmed"] == 715);
  CHECK(story["total.unfinished"] == 715 - 15);

  const Story restarted = parted("ignore", {"timeline=[{at: 3s, partition: [[a], [b, c]], for: "
                                            "100s}, {at: 144s, stop: nodes.a, for: 5s}]"});
  CHECK(restarted["total.lost_confirmed"] == 715 - 15);
  CHECK(restarted["total.unfinished"] == 0);
}

TEST_CASE("Under pause_minority, the lone node confirms nothing, and returns after it heals") {
  const Story story = parted("pause_minority");
  CHECK(story["producers.on_a.confirmed"] == 15);
  CHECK(story["total.lost_confirmed"] == 0);
  CHECK(story.told("producers.on_a", "went down"));

  const Story patient = parted(
      "pause_minority", {"producers.on_a.reconnect={delay: 100ms}", "producers.others.count=0"});
  CHECK(patient.wait_for("confirmed", 103) == between(5, 8));
}

TEST_CASE("Under autoheal, the side with fewer clients restarts and loses what it confirmed") {
  const Story story = parted("autoheal");
  CHECK(story["producers.on_a.confirmed"] >= 5 * 103);
  CHECK(story["total.lost_confirmed"] == story["producers.on_a.confirmed"] - 15);
  CHECK(story.told("producers.on_a", "went down"));
}

}  // namespace
}  // namespace brokersim::testing
