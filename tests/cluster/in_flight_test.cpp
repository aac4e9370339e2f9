// What is between a channel and its queue when a node fails, a policy changes or the run ends.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

/// A hop takes 100 ms, so about ten messages are on their way in each direction at any time.
constexpr const char* kDistantQueue = R"(
duration: 20s
cluster: {nodes: [a, b, c], latency: 100ms}
queues: {q: {node: a}}
producers:
  p: {routing_key: q, nodes: [b], rate: 100/s, arrivals: constant, stop: 10s, persistent: true, confirms: true}
consumers: {c: {queue: q, nodes: [c], prefetch: 100, service: 1ms}}
)";
constexpr const char* kMirrored =
    "policies={ha: {pattern: q, definition: {ha-mode: all, ha-sync-mode: automatic}}}";

TEST_CASE("Publishes that a crashed classic queue had not yet stored are nacked") {
  const Story story(kDistantQueue, {"cluster.flush_time=2s", "consumers={}", "producers.p.stop=5s",
                                    fault("at: 5.5s, crash: nodes.a")});
  CHECK(story["producers.p.nacked"] > 0);
  CHECK(story["producers.p.confirmed"] + story["producers.p.nacked"] == 500);
}

TEST_CASE("A promoted mirror is sent again what its master had taken and not confirmed") {
  const Story story(kDistantQueue,
                    {"broker.version=3.13", kMirrored, fault("at: 5s, crash: nodes.a")});
  CHECK(story["producers.p.confirmed"] == 1000);
  CHECK(story["total.completed"] == 1000);
}

TEST_CASE("What is on its way between nodes at the end of a run is unfinished, and not lost") {
  const Story story(kDistantQueue,
                    {"broker.version=3.13", GENERATE(as<std::string>{}, kMirrored, "seed=1"),
                     "duration=5s", "producers.p.stop=5s"});
  CHECK(story["total.lost"] == 0);
  CHECK(story["total.unfinished"] >= 20);
  CHECK(story["total.completed"] + story["total.unfinished"] == 500);
}

TEST_CASE("A new consumer timeout reaches a channel on another node") {
  const Story story(
      kDistantQueue,
      {"duration=5min", "consumers.c.service=1h",
       fault("at: 20s, set: {policies.t: {pattern: q, definition: {consumer-timeout: 60000}}}")});
  // A channel looks once a minute, and its consumer comes back a second after it is closed.
  CHECK(story.wait_for("redelivered", 0) == between(121, 122));
}

TEST_CASE("Dead letters that wait for their target go on from the next leader") {
  const Story story(R"(
duration: 10min
cluster: {nodes: [a, b, c, d]}
queues:
  q:
    type: quorum
    node: a
    arguments: {x-message-ttl: 1s, x-overflow: reject-publish, x-dead-letter-strategy: at-least-once,
                x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}
  dead: {node: d}
producers: {p: {routing_key: q, nodes: [b], rate: 10/s, arrivals: constant, start: 5s, stop: 10s}}
consumers: {c: {queue: dead, nodes: [b], service: 1ms}}
timeline:
  - {at: 1s, stop: nodes.d, for: 15s}
  - {at: 60s, crash: nodes.a}
)");
  CHECK(story["total.completed"] == 50);
  CHECK(story.wait_for("completed", 0) == between(60, 62));
}

TEST_CASE("Dead letters that wait for their target go on when a majority is back") {
  const Story story(R"(
duration: 20min
cluster: {nodes: [a, b, c]}
queues:
  q:
    type: quorum
    node: a
    arguments: {x-message-ttl: 1s, x-overflow: reject-publish, x-dead-letter-strategy: at-least-once,
                x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}
  dead: {node: a, arguments: {x-max-length: 5, x-overflow: reject-publish}}
producers: {p: {routing_key: q, nodes: [a], rate: 10/s, arrivals: constant, stop: 1s}}
consumers: {c: {queue: dead, nodes: [a], service: 1ms, start: 1min}}
timeline:
  - {at: 10s, stop: nodes.b, for: 8min}
  - {at: 10s, stop: nodes.c, for: 8min}
)");
  CHECK(story.count("completed", 0, 490) == 5);
  CHECK(story["total.completed"] == 10);
}

// The next two figures are RabbitMQ 4.2.5's, in bench/cluster/scenarios.

TEST_CASE("A leader that is parted from its majority expires nothing, and forwards nothing") {
  const Story story(R"(
duration: 70s
cluster: {nodes: [a, b, c]}
queues:
  delay:
    type: quorum
    node: c
    arguments: {x-message-ttl: 8s, x-overflow: reject-publish, x-dead-letter-strategy: at-least-once,
                x-dead-letter-exchange: '', x-dead-letter-routing-key: due}
  due: {type: quorum, node: a}
producers: {p: {routing_key: delay, nodes: [b], rate: 15/s, arrivals: constant, stop: 48s, confirms: true}}
consumers: {c: {queue: due, nodes: [b], prefetch: 20, service: 2ms}}
timeline: [{at: 15s, partition: [[a, b], [c]], for: 22s}]
)");
  CHECK(story.count("expired", 15.01, 19) == 0);
  CHECK(story["total.completed"] == 720);
  CHECK(story["total.duplicates"] <= 1);
}

TEST_CASE("No acked message returns to a classic queue that ran empty before its crash") {
  const Story story(R"(
duration: 50s
cluster: {nodes: [a, c]}
queues: {q: {node: c}}
producers:
  p: {routing_key: q, nodes: [a], rate: 30/s, arrivals: constant, stop: 12s, persistent: true, transaction: {batch: 10}}
consumers: {c: {queue: q, nodes: [a], prefetch: 10, service: 5ms}}
timeline: [{at: 12.15s, crash: nodes.c, for: 15s}]
)");
  CHECK(story["total.completed"] == 360);
  CHECK(story["total.duplicates"] == 0);
}

}  // namespace
}  // namespace brokersim::testing
