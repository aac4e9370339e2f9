#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

constexpr std::string_view kTenASecond = R"(
  duration: 100s
  queues: {q: {}}
  policies: {cap: {pattern: q, definition: {max-length: 1000}}}
  producers: {p: {routing_key: q, rate: 10/s, arrivals: constant}}
  consumers: {c: {queue: q, service: 10ms, prefetch: 1}}
)";

Outcome with_timeline(const std::string& entries, std::vector<std::string> settings = {}) {
  settings.push_back("timeline=[" + entries + "]");
  return play(kTenASecond, settings);
}

TEST_CASE("a setting holds for its time and is then restored") {
  const auto during_ten_seconds = [](const std::string& setting) {
    return with_timeline("{at: 10s, for: 10s, set: {" + setting + "}}",
                         {"consumers.c.on_failure=discard"});
  };
  CHECK(during_ten_seconds("producers.p.rate: 50/s")["total.generated"] == 1400);
  CHECK(during_ten_seconds("producers.p.count: 0")["total.generated"] == 900);
  CHECK(during_ten_seconds("consumers.c.count: 11")["consumers.c.instances.mean"] == Approx(2));
  CHECK(during_ten_seconds("consumers.c.speed: 0.5")["total.latency_ms.mean"] == Approx(11));
  CHECK(during_ten_seconds("producers.p.work: 30ms")["total.latency_ms.mean"] == Approx(13));
  CHECK(during_ten_seconds("network.latency: 10ms")["total.latency_ms.mean"] == Approx(12));
  CHECK(during_ten_seconds("consumers.c.failure.chance: 100%")["total.discarded"] == 100);
}

TEST_CASE("a change of speed applies to messages that already wait in the consumer") {
  // All five arrive at once. They begin at 0, 1, 3, 5 and 6 s, the second and third at half speed.
  const Outcome run = with_timeline(
      "{at: 0.5s, for: 3s, set: {consumers.c.speed: 0.5}}",
      {"producers.p={routing_key: q, messages: 5}", "consumers.c={queue: q, service: 1s}"});
  CHECK(run["total.last_completion_s"] == 7);
}

TEST_CASE("a new policy trims a backlog at once") {
  const Outcome run = with_timeline("{at: 99.95s, set: {policies.cap.definition.max-length: 10}}",
                                    {"consumers.c.count=0"});
  CHECK(run["queues.q.dropped"] == 990);
}

TEST_CASE("a timeline entry comes before the events of its instant") {
  const Outcome run = with_timeline("{at: 10s, purge: queues.q}", {"consumers.c.count=0"});
  CHECK(run["total.discarded"] == 100);
  CHECK(run["queues.q.ready.final"] == 900);
}

TEST_CASE("a stopped producer skips its messages, and a frozen one sends them late") {
  CHECK(with_timeline("{at: 10s, stop: producers.p, for: 5s}")["total.generated"] == 950);

  const Outcome frozen = with_timeline("{at: 10s, freeze: producers.p, for: 5s}");
  CHECK(frozen["total.completed"] == 1000);
  CHECK(frozen["total.latency_ms.max"] == 5010);
}

TEST_CASE("every repeats, and hits one target each time") {
  const Outcome run =
      with_timeline("{every: 10s, crash: consumers.*, for: 1s}", {"consumers.d={queue: q}"});
  CHECK(run["consumers.c.disconnects"] + run["consumers.d.disconnects"] == 9);
  CHECK(run["queues.q.ready.max"] == 0);
  CHECK(run.run.marks.size() == 9);
}

TEST_CASE("an expectation can look at its own window of time") {
  // 200 pile up, and drain at 90 a second.
  const Outcome run = with_timeline("{at: 10s, stop: consumers.c, for: 20s}", {R"(expect=[
      {that: queues.q.ready.max == 0, from: 33s},
      {that: queues.q.ready.max == 0, from: 32s},
      {that: total.completed == 0, from: 10s, to: 30s},
      total.completed == total.generated,
      {that: total.latency_ms.p50 < 1, from: 10s, to: 30s}])"});
  std::vector<bool> holds;
  for (const CheckedExpectation& checked : run.run.expectations) holds.push_back(checked.holds);
  CHECK(holds == std::vector{true, false, true, true, false});
}

TEST_CASE("the warm-up is left out of everything but losses, discards and duplicates") {
  const Outcome run =
      with_timeline("{at: 10s, purge: queues.q}", {"consumers.c.start=10.05s", "warmup=50s"});
  CHECK(run["total.completed"] == 500);
  CHECK(run["total.throughput"] == 10);
  CHECK(run["total.latency_ms.max"] == 10);
  CHECK(run["total.discarded"] == 100);
}

}  // namespace
}  // namespace brokersim::testing
