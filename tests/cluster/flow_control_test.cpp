// How one silent node holds up publishers and dead letters elsewhere. Figures in comments are those
// of RabbitMQ 4.2.5.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

constexpr const char* kFanout = R"(
duration: 125s
network: {latency: 0.2ms}
cluster: {nodes: [a, b, c]}
queues: {sick: {node: a}, well: {node: b}}
bindings: [{source: amq.fanout, destination: sick}, {source: amq.fanout, destination: well}]
producers:
  p: {exchange: amq.fanout, nodes: [b], rate: 40/s, arrivals: constant, stop: 50s, size: 100}
consumers: {w: {queue: well, nodes: [b], prefetch: 20}}
timeline: [{at: 10s, freeze: nodes.a, for: 30s}]
)";

constexpr const char* kCutOff = "at: 10s, partition: [[a], [b, c]], for: 30s";

TEST_CASE("A publisher stops 800 messages after a classic queue falls silent") {
  const Story story(
      kFanout, {fault(GENERATE(as<std::string>(), "at: 10s, freeze: nodes.a, for: 30s", kCutOff)),
                fmt::format("producers.p.size={}", GENERATE(as<std::string>(), "100", "100kB"))});
  // The last that was read was the 1,200th, and the healthy queues were 10.2 to 10.6 s late.
  CHECK(story.count("completed", 0, 40) == 1200);
  CHECK(story["consumers.w.latency_ms.max"] == between(10'000, 10'600));
  CHECK(story["nodes.b.flow_s"] == between(10, 10.1));
  CHECK(story["nodes.a.flow_s"] == 0);
  CHECK(story["consumers.w.completed"] == 2000);
}

TEST_CASE("Flow control stops a whole connection, and no other") {
  const auto latency = [](std::string_view connection) {
    return Story(kFanout, {"producers.p.connection=one", "queues.other={node: b}",
                           "consumers.other={queue: other, nodes: [b]}",
                           fmt::format("producers.other={{routing_key: other, nodes: [b], rate: "
                                       "5/s, connection: {}}}",
                                       connection)})["consumers.other.latency_ms.max"];
  };
  CHECK(latency("one") > 9000);
  CHECK(latency("two") < 10);
}

TEST_CASE("A queue whose node has crashed holds nobody up") {
  CHECK(Story(kFanout, {fault("at: 10s, crash: nodes.a, for: 30s")})["nodes.b.flow_s"] == 0);
}

TEST_CASE("Once a silent node is given up, 800 messages get through for each dial of 7 s") {
  const Story story(kFanout, {"timeline.0.for=1h", "producers.p.stop=120s"});
  const double given_up = 31 + story.wait_for("completed", 31);
  CHECK(given_up == between(70, 85));
  CHECK(story.count("completed", given_up, given_up + 6.9) == 800);
  CHECK(story.count("completed", given_up, given_up + 13.9) == 1600);
}

TEST_CASE("A quorum queue stops a publisher within 400 messages of its 33rd pending one") {
  const std::vector<std::string> minority{"queues.sick.type=quorum", "queues.well.node=a",
                                          "producers.p.nodes=[a]", "consumers.w.nodes=[a]",
                                          fault(kCutOff)};
  // The last that was read was the 800th, and the local classic queue stalled for 20.25 s.
  const Story story(kFanout, minority);
  CHECK(story.count("completed", 0, 40) == 800);
  CHECK(story["consumers.w.latency_ms.max"] == between(20'000, 20'500));
  // At 20 a second the majority elects a leader in time.
  CHECK(Story(kFanout, {"queues.sick.type=quorum", "producers.p.rate=20/s",
                        fault(kCutOff)})["nodes.b.flow_s"] == 0);
}

constexpr const char* kDelayed = R"(
duration: 130s
network: {latency: 0.2ms}
cluster: {nodes: [a, b, c], silence_detection: 6.5s}
queues:
  delay:
    node: c
    arguments: {x-message-ttl: 5s, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
  work: {type: quorum, node: a}
producers: {p: {routing_key: delay, nodes: [c], rate: 25/s, arrivals: constant, stop: 50s}}
consumers: {w: {queue: work, nodes: [c], prefetch: 10}}
timeline: [{at: 15s, freeze: nodes.a, for: 25s}]
)";

TEST_CASE("At-most-once dead letters go to a frozen leader until the metadata store knows better") {
  // The record is late in the runs in which the queue elects its leader before the store does.
  int late_records = 0;
  for (int seed = 1; seed <= 8; ++seed) {
    const std::string setting = fmt::format("seed={}", seed);
    const Story story(kDelayed, {setting});
    // 169 were lost, and 250 came at the thaw, up to 24 s old.
    CHECK(story["total.lost"] == between(160, 180));
    CHECK(story["total.completed"] + story["total.lost"] == 1250);
    if (story["total.out_of_order"] == 0) continue;
    CHECK(story["total.out_of_order"] == between(249, 251));
    CHECK(story["total.latency_ms.max"] == between(23'000, 24'000));
    CHECK(Story(kDelayed, {setting, "timeline.0.for=90s"})["total.lost"] == between(410, 430));
    ++late_records;
  }
  CHECK(late_records > 0);
  const Story elsewhere(kDelayed, {"queues.work.node=b", "timeline.0.freeze=nodes.b"});
  CHECK(elsewhere["total.lost"] == between(160, 180));
  CHECK(elsewhere["total.out_of_order"] == 0);
}

TEST_CASE("Nothing is dead-lettered from a frozen node, or from a queue without a leader") {
  const Story frozen(kDelayed, {"queues.delay.node=a", "queues.work.node=b"});
  CHECK(frozen.count("completed", 15.1, 40) == 0);
  const Story leaderless(kDelayed, {"queues.delay.type=quorum", "queues.work={node: c}",
                                    fault("at: 15s, crash: [nodes.a, nodes.b], for: 25s")});
  CHECK(leaderless.count("completed", 15.1, 40) == 0);
  CHECK(frozen["total.completed"] + leaderless["total.completed"] == 2 * 1250);
}

}  // namespace
}  // namespace brokersim::testing
