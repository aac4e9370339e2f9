// A quorum queue on three nodes that crash, stop, freeze and part. The ranges are what RabbitMQ
// 4.2.5 did.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

/// Each node has a publisher and a consumer, which acks after 100 ms. Neither reconnects.
constexpr const char* kThreeOfEach = R"(
duration: 5s
network: {latency: 0.22ms}
cluster: {nodes: [a, b, c]}
queues: {q: {type: quorum, node: a}}
producers:
  on_a: {routing_key: q, nodes: [a], rate: 70/s, arrivals: constant, confirms: true, reconnect: false, heartbeat: 4s}
  others: {routing_key: q, nodes: [b, c], count: 2, spread: true, rate: 70/s, arrivals: constant, stop: 4s, confirms: true, reconnect: false}
consumers:
  on_a: {queue: q, nodes: [a], prefetch: 50, concurrency: 50, service: 100ms, reconnect: false, heartbeat: 4s}
  others: {queue: q, nodes: [b, c], count: 2, spread: true, prefetch: 50, concurrency: 50, service: 100ms, reconnect: false}
timeline: [{at: 2s, crash: nodes.a}]
)";

std::string any_seed() { return fmt::format("seed={}", GENERATE(1, 2, 3)); }

void check_survivors_notice_nothing(const Story& story) {
  CHECK(story["total.lost_confirmed"] == 0);
  CHECK(story["producers.others.nacked"] == 0);
  CHECK(story["producers.others.confirmed"] == story["producers.others.generated"]);
  CHECK(story["producers.others.completed"] == story["producers.others.generated"]);
  CHECK(story["consumers.others.disconnects"] == 0);
}

TEST_CASE("A leader's crash is a gap of a fraction of a second") {
  const Story story(kThreeOfEach, {any_seed()});
  check_survivors_notice_nothing(story);
  CHECK(story.longest_gap("confirmed") == between(0.20, 0.49));
  CHECK(story["queues.q.unavailable_s"] == between(0.20, 0.49));
  CHECK(story.wait_for("redelivered", 2) == Approx(story["queues.q.unavailable_s"]).margin(0.01));
  CHECK(story["producers.on_a.abandoned"] == between(0, 7));
  CHECK(story["total.duplicates"] == between(6, 8));
  CHECK(story["queues.q.enqueued"] <=
        story["producers.others.generated"] + story["producers.on_a.published"]);
}

TEST_CASE("First deliveries keep each publisher's order through an election") {
  CHECK(Story(kThreeOfEach,
              {any_seed(), "consumers={only: {queue: q, nodes: [c]}}"})["total.out_of_order"] == 0);
}

TEST_CASE("A follower's crash is no gap") {
  const Story story(kThreeOfEach, {"queues.q.node=b"});
  check_survivors_notice_nothing(story);
  CHECK(story.longest_gap("confirmed") < 0.02);
  CHECK(story["queues.q.unavailable_s"] == 0);
  CHECK(story.wait_for("redelivered", 2) == between(0.02, 0.04));
}

TEST_CASE("A leader that is stopped is replaced sooner") {
  const Story story(kThreeOfEach, {any_seed(), fault("at: 2s, stop: nodes.a")});
  check_survivors_notice_nothing(story);
  CHECK(story["queues.q.unavailable_s"] == between(0.07, 0.09));
}

TEST_CASE("A leader that returns stays a follower") {
  const Story story(kThreeOfEach,
                    {"timeline=[{at: 1s, crash: nodes.a, for: 1s}, {at: 3s, crash: nodes.a}]"});
  CHECK(story.count("confirmed", 3, 3.1) == 14);
}

constexpr const char* kSurvivor = R"(
duration: 100s
network: {latency: 0.22ms}
cluster: {nodes: [a, b, c]}
exchanges: {x: {type: fanout}}
queues: {q: {type: quorum, node: a}, local: {node: c}}
bindings: [{source: x, destination: local}]
producers: {p: {routing_key: q, nodes: [c], rate: 2/s, arrivals: constant, stop: 90s, confirms: true}}
consumers: {c: {queue: q, nodes: [c]}}
timeline: [{at: 2.2s, crash: nodes.a}, {at: 2.2s, crash: nodes.b, for: 75s}]
)";

TEST_CASE("Without a majority, a quorum queue waits, and then confirms everything") {
  const Story story(kSurvivor, {any_seed()});
  CHECK(story["queues.q.unavailable_s"] == between(75, 75.5));
  CHECK(story.count("confirmed", 2.2, 77.2) == 0);
  CHECK(story["producers.p.confirmed"] == 180);
  CHECK(story["queues.q.enqueued"] == 180);
  CHECK(story["total.completed"] == 180);
  CHECK(story["consumers.c.disconnects"] == 0);
}

TEST_CASE("An outage costs no events, however long it is") {
  CHECK(Story(kSurvivor, {"duration=3650d", "timeline.1.for=3649d"})["total.completed"] == 180);
}

TEST_CASE("The survivor serves its own classic queues, and what is declared already") {
  const Story story(kSurvivor,
                    {"producers.p={exchange: x, nodes: [c], start: 3s, messages: 5, persistent: "
                     "true, confirms: true, "
                     "declare: {exchanges: {x: {type: fanout}}, queues: {q: {type: quorum}}}}",
                     "consumers.c.queue=local", "duration=4s"});
  CHECK(story["producers.p.confirmed"] == 5);
  CHECK(story["total.completed"] == 5);
}

TEST_CASE("Without a majority, a change of topology hangs for 30 s, and is not applied later") {
  const std::string change = GENERATE("queues: {new: {}}", "exchanges: {new: {}}",
                                      "bindings: [{source: x, destination: local}]");
  const auto run = [&](const std::string& end) {
    return Story(kSurvivor, {"duration=" + end,
                             "producers.p={routing_key: new, nodes: [c], start: 80s, messages: 1}",
                             fmt::format("producers.late={{nodes: [c], start: 3s, rate: 0/s, "
                                         "reconnect: false, declare: {{{}}}}}",
                                         change)});
  };
  CHECK_FALSE(run("32.9s").told("producers.late", "541"));
  CHECK(run("33.1s").told("producers.late", "541"));
  CHECK(run("90s")["total.unroutable"] == 1);
}

TEST_CASE("Without a majority, a new subscription hangs for 65 s") {
  CHECK_FALSE(
      Story(kSurvivor, {"consumers.c.start=3s", "duration=67.9s"}).told("consumers.c", "541"));
  CHECK(Story(kSurvivor, {"consumers.c.start=3s", "duration=68.1s"}).told("consumers.c", "541"));
}

TEST_CASE("A member that lacks committed messages cannot win an election") {
  // While c is away, a and b commit. Then only b and c are left.
  const Story story(
      kSurvivor, {any_seed(), "producers.p.nodes=[b]", "consumers.c.start=50s",
                  "timeline=[{at: 1s, power_off: nodes.c, for: 20s}, {at: 20s, crash: nodes.a}]"});
  CHECK(story["total.completed"] == 180);
}

TEST_CASE("A member counts towards a majority only once it has caught up") {
  // It is 10,000 entries behind: a probe and three windows of 4,096, each a round trip of 0.2 s.
  // The channel's first publish also waits for it to register, which is one more.
  const Story story(kSurvivor,
                    {"cluster.latency=100ms", "consumers={}", "duration=30s",
                     "producers={backlog: {routing_key: q, start: 2s, messages: 10000}}",
                     "producers.p={routing_key: q, start: 15s, messages: 1, confirms: true}",
                     "timeline=[{at: 1s, crash: nodes.c, for: 19s}, {at: 10s, crash: nodes.b}]"});
  CHECK(story.wait_for("confirmed", 20) == between(1, 1.01));
}

TEST_CASE("What expires while there is no leader is dead-lettered by the next") {
  const Story story(kSurvivor, {"queues.q.arguments={x-message-ttl: 1s, x-dead-letter-exchange: x}",
                                "consumers.c.queue=local",
                                "producers.p={routing_key: q, nodes: [c], messages: 5}",
                                fault("at: 0.9s, crash: nodes.a")});
  CHECK(story.wait_for("completed", 0.9) == between(0.2, 0.5));
  CHECK(story["total.completed"] == 5);
}

/// The clients of the other nodes go on for as long as the freeze.
Story freeze(std::string_view length, std::vector<std::string> settings = {}) {
  settings.insert(
      settings.begin(),
      {"duration=110s", "producers.others.stop=100s", "producers.others.rate=5/s",
       "producers.on_a.rate=5/s", "producers.on_a.stop=100s", "consumers.on_a.service=1s",
       fault(fmt::format("at: 2s, freeze: nodes.a, for: {}", length))});
  return Story(kThreeOfEach, settings);
}

TEST_CASE("A frozen leader is replaced in seconds") {
  const Story story = freeze(GENERATE("25s", "95s"), {any_seed()});
  check_survivors_notice_nothing(story);
  CHECK(story["queues.q.unavailable_s"] == between(6.3, 8.9));
}

TEST_CASE("A frozen follower is no gap") {
  CHECK(freeze("25s", {"queues.q.node=b"}).longest_gap("confirmed") < 0.11);
}

TEST_CASE("What a frozen node's consumers hold is stuck until it thaws or is declared down") {
  CHECK(freeze("25s").wait_for("redelivered", 2) == between(25, 25.3));
  double sum = 0;
  for (int seed = 1; seed <= 4; ++seed) {
    const double wait = freeze("95s", {fmt::format("seed={}", seed)}).wait_for("redelivered", 2);
    CHECK(wait == between(60, 75));  // four ticks of 15 s without traffic
    sum += wait;
  }
  CHECK(sum / 4 == between(62, 74));
}

TEST_CASE(
    "A frozen node's clients give up, and some of what they sent is enqueued after the thaw") {
  const Story story = freeze("25s", {"timeline.0.at=5.5s", "duration=32s",
                                     "producers.on_a.rate=70/s", "producers.others.count=0"});
  CHECK(story.wait_for("abandoned", 5.5) == between(11, 14));
  CHECK(story["producers.on_a.abandoned"] == between(764, 1007));
  CHECK(static_cast<double>(story.count("enqueued", 30.5)) == between(280, 419));
}

TEST_CASE("A single active consumer is replaced once its node is given up, and for good") {
  const auto standby_starts = [](std::string_view length) {
    const Story story(R"(
duration: 130s
cluster: {nodes: [a, b, c]}
queues: {q: {type: quorum, node: b, arguments: {x-single-active-consumer: true}}}
producers: {p: {routing_key: q, nodes: [c], rate: 2/s, arrivals: constant}}
consumers:
  first: {queue: q, nodes: [a], prefetch: 1}
  standby: {queue: q, nodes: [c], start: 1s, prefetch: 1}
)",
                      {fault(fmt::format("at: 9.9s, partition: [[a], [b, c]], for: {}", length))});
    CHECK(story["total.lost"] == 0);
    if (story["consumers.standby.completed"] == 0) return -1.0;
    CHECK(story["consumers.first.completed"] == 20);
    return story.wait_for("completed", 9.9);
  };
  CHECK(standby_starts("50s") < 0);
  CHECK(standby_starts("90s") == between(60, 75.1));
}

TEST_CASE("Without a heartbeat, they stall and then resume") {
  const int seconds = GENERATE(25, 95);
  const Story story = freeze(fmt::format("{}s", seconds), {"producers.on_a.heartbeat=0"});
  CHECK(story["producers.on_a.confirm_ms.max"] / 1000 == between(seconds - 1, seconds + 1));
  CHECK(story["producers.on_a.abandoned"] == 0);
  CHECK(story["producers.on_a.confirmed"] == 500);
}

constexpr const char* kFrozenHome = R"(
duration: 110s
network: {latency: 0.22ms}
cluster: {nodes: [a, b, c]}
queues: {q: {node: b, durable: false}}
producers: {p: {routing_key: q, nodes: [c], rate: 2/s, arrivals: constant, stop: 100s, confirms: true}}
consumers: {c: {queue: q, nodes: [c]}}
timeline: [{at: 2.2s, freeze: nodes.b, for: 25s}]
)";

TEST_CASE("A classic queue on a frozen node is silent, and then confirms everything") {
  const Story story(kFrozenHome);
  CHECK(story.wait_for("confirmed", 2.2) == between(25, 25.3));
  CHECK(story["producers.p.confirmed"] == 200);
  CHECK(story["queues.q.unavailable_s"] == 25);
}

TEST_CASE("Once its node is declared down, publishes are nacked and consumers cancelled") {
  const Story story(kFrozenHome, {"timeline.0.for=95s"});
  CHECK(story.wait_for("nacked", 2.2) == between(60, 75));
  // What waits for the last attempt to reach the node, at most 7 s of the 95, is confirmed.
  CHECK(story["producers.p.nacked"] == between(190 - 14, 190));
  CHECK(story["producers.p.nacked"] + story["producers.p.confirmed"] == 200);
  CHECK(story["consumers.c.disconnects"] == 1);
  // The consumer's declaration hung until the thaw, and the transient queue is still there.
  CHECK_FALSE(story.told("consumers.c", "404"));
  CHECK(story.wait_for("completed", 97.2) <= 0.31);
}

TEST_CASE("During a freeze new declarations are immediate, unless the frozen node led Khepri") {
  const auto run = [](const std::string& frozen, const std::string& end) {
    return Story(
        kFrozenHome,
        {"timeline.0.freeze=nodes." + frozen, "timeline.0.for=95s", "duration=" + end,
         "consumers={}", "producers.p={routing_key: new, nodes: [c], start: 3.2s, messages: 1}",
         "producers.p.declare={queues: {new: {}}}"});
  };
  CHECK(run("b", "3.3s")["queues.new.enqueued"] == 1);
  CHECK(run("a", "33.1s")["queues.new.enqueued"] == 0);
  const Story retried = run("a", "35s");
  CHECK(retried.told("producers.p", "541"));
  CHECK(retried["queues.new.enqueued"] == 1);
}

TEST_CASE(
    "A leader that is cut off confirms nothing, and its publishes arrive once after healing") {
  const Story story =
      freeze("1s", {any_seed(), fault(fmt::format("at: 2s, partition: [[a], [b, c]], for: {}",
                                                  GENERATE("25s", "95s")))});
  check_survivors_notice_nothing(story);
  CHECK(story["queues.q.unavailable_s"] == between(6.3, 8.9));
  CHECK(story["producers.on_a.confirm_ms.max"] >= 24'000);
  CHECK(story["producers.on_a.confirmed"] == 500);
  CHECK(story["queues.q.enqueued"] == 1500);
}

TEST_CASE("A node that is powered off is silent too, so clients wait to find that out") {
  const Story story(kSurvivor,
                    {"producers.p.nodes=[a, b]", "producers.p.heartbeat=4s",
                     "producers.p.confirms={retries: 1}", fault("at: 2.2s, power_off: nodes.a")});
  // It gives up at its second check, at 18 s; pauses 1 s; and tries that node first, for 10 s.
  CHECK(story.wait_for("confirmed", 2.2) == between(26.8, 26.81));
  CHECK(story["total.completed"] == 180);
}

}  // namespace
}  // namespace brokersim::testing
