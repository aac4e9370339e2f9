// Where leaders and clients are through drains, restarts and rebalances, and how long a boot takes.

#include <array>

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

using Counts = std::array<double, 3>;

Counts on_each_node(const Story& story, std::string_view level) {
  const auto on = [&](char node) { return story[fmt::format("nodes.{}.{}.final", node, level)]; };
  return {on('a'), on('b'), on('c')};
}

constexpr const char* kServed = R"(
duration: 20s
network: {latency: 0.2ms}
cluster: {nodes: [a, b, c]}
queues: {q: {type: quorum, node: a}}
producers:
  p: {routing_key: q, nodes: [c], rate: 40/s, arrivals: constant, stop: 18s, confirms: true}
consumers: {w: {queue: q, count: 3, spread: true, prefetch: 10}}
)";

/// One quorum queue for each letter, which names its first leader. `q` is the first.
std::vector<std::string> led_by(std::string_view leaders, std::string timeline) {
  std::vector<std::string> settings{std::move(timeline)};
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    settings.push_back(
        fmt::format("queues.{}={{type: quorum, node: {}}}", std::string(i + 1, 'q'), leaders[i]));
  }
  return settings;
}

TEST_CASE("A drained node loses its leaders and clients, and gets neither back") {
  const Story story(kServed, led_by("aaaaaa", fault("at: 5.01s, drain: nodes.a, for: 5s")));
  CHECK(story["nodes.a.leaders.mean"] == Approx(6 * 5.01 / 20));
  CHECK(story["nodes.b.leaders.final"] + story["nodes.c.leaders.final"] == 6);
  CHECK(on_each_node(story, "connections") == Counts{0, 2, 1});
  CHECK(story["nodes.c.connections.max"] == 2);
  CHECK(story["consumers.w.disconnects"] == 1);
  CHECK(story["queues.q.unavailable_s"] == between(0.05, 0.09));
  CHECK(story["producers.p.nacked"] == 0);
  CHECK(story["total.duplicates"] == 0);
  CHECK(story["total.completed"] == 720);
}

TEST_CASE("A drained node counts for no majority until it is revived or restarted") {
  const auto unavailable = [](std::string_view entries) {
    return Story(kServed, {fmt::format("timeline=[{}, {{at: 8s, stop: nodes.b, for: 6s}}]",
                                       entries)})["queues.q.unavailable_s"];
  };
  CHECK(unavailable("{at: 2s, drain: nodes.a}") == between(6, 6.6));
  CHECK(unavailable("{at: 2s, drain: nodes.a, for: 8s}") == between(2, 2.6));
  CHECK(unavailable("{at: 2s, drain: nodes.a}, {at: 3s, stop: nodes.a, for: 1s}") < 0.2);
}

TEST_CASE("A drained node goes on running its classic queues") {
  const Story story(kServed, {"queues.q.type=classic", fault("at: 5s, drain: nodes.a")});
  CHECK(story["queues.q.unavailable_s"] == 0);
  CHECK(story["nodes.a.connections.final"] == 0);
  CHECK(story["total.completed"] == 720);
}

TEST_CASE("A rebalance cuts each node down to an even share, rounded up") {
  const auto after = [](std::string_view leaders, std::string_view which = "all") {
    const Story story(kServed, led_by(leaders, fault(fmt::format("at: 5s, rebalance: {}", which))));
    CHECK(story["total.completed"] == 720);
    CHECK(story["queues.q.redelivered"] == 0);
    CHECK(story["producers.p.confirm_ms.max"] < 10);
    return on_each_node(story, "leaders");
  };
  // RabbitMQ 4.2.5 did the first two.
  CHECK(after("aaaaaa") == Counts{2, 2, 2});
  CHECK(after("aaaaaaa") == Counts{3, 2, 2});
  CHECK(after("bbcc") == Counts{0, 2, 2});
  CHECK(after("bbbcccc") == Counts{1, 3, 3});
  CHECK(after("aaaaaa", "[queues.q, queues.qq]") == Counts{5, 1, 0});
}

TEST_CASE("A rebalance passes over a node that is drained or down") {
  const Story story(kServed, led_by("aaaaaa", fmt::format("timeline=[{{at: 1s, {}: nodes.b}}, {}]",
                                                          GENERATE("drain", "crash", "freeze"),
                                                          "{at: 5s, rebalance: all}")));
  CHECK(on_each_node(story, "leaders") == Counts{3, 0, 3});
}

TEST_CASE("The balanced locator counts the queues of the same type that exist") {
  const auto declared = [](std::string_view leaders, std::string timeline,
                           std::string_view arguments = "x-queue-leader-locator: balanced") {
    std::vector<std::string> settings = led_by(leaders, std::move(timeline));
    settings.push_back(
        fmt::format("producers.p={{routing_key: new, nodes: [c], start: 5s, messages: 1, declare: "
                    "{{queues: {{new: {{type: quorum, arguments: {{{}}}}}}}}}}}",
                    arguments));
    return on_each_node(Story(kServed, settings), "leaders");
  };
  CHECK(declared("abc", "timeline=[]") == Counts{2, 1, 1});
  CHECK(declared("abc", fault("at: 1s, delete: queues.qq")) == Counts{1, 1, 1});
  CHECK(declared("ac", fault("at: 1s, drain: nodes.b")) == Counts{2, 0, 1});
  CHECK(declared("c", "timeline=[]",
                 "x-queue-leader-locator: balanced, x-quorum-initial-group-size: 1") ==
        Counts{0, 0, 2});
}

constexpr const char* kRecovering = R"(
duration: 30s
cluster: {replay_time: 2ms, scan_time: 3ms}
queues: {q: {}}
producers: {p: {routing_key: q, messages: 1000, persistent: true, confirms: true}}
)";

TEST_CASE(
    "A boot reads a classic backlog after a crash, and a quorum queue's latest entries once") {
  const auto delay = [](std::string_view type, std::string_view how, int messages = 1000) {
    const Story story(
        kRecovering,
        {fmt::format("queues.q.type={}", type), fmt::format("producers.p.messages={}", messages),
         fmt::format("timeline=[{{at: 5s, every: 15s, {}: nodes.rabbit, for: 1s}}]", how)});
    return story["queues.q.unavailable_s"] - 2;
  };
  CHECK(delay("classic", "stop") == Approx(0).margin(1e-6));
  CHECK(delay("classic", "crash") == Approx(2 * 3));
  CHECK(delay("classic", "crash", 300) == Approx(0).margin(1e-6));
  CHECK(delay("quorum", GENERATE("stop", "crash")) == between(2, 2.01));
}

TEST_CASE("A fault during a recovery starts it again") {
  const Story story(kRecovering, {"timeline=[{at: 5s, crash: nodes.rabbit, for: 1s}, "
                                  "{at: 7s, stop: nodes.rabbit, for: 1s}]"});
  CHECK(story["queues.q.unavailable_s"] == Approx(3 + 3));
}

}  // namespace
}  // namespace brokersim::testing
