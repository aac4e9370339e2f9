// Timeline entries whose times touch or overlap.

#include <fmt/format.h>

#include <array>

#include "sim/kernel/random.hpp"
#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

constexpr std::string_view kSteadyFlow = R"(
  duration: 50s
  queues: {q: {}}
  policies: {cap: {pattern: q, definition: {max-length: 10}}}
  producers: {p: {routing_key: q, rate: 10/s, arrivals: constant}}
  consumers: {c: {queue: q, service: 10ms}}
)";

Outcome overlapping(const std::string& entries, std::vector<std::string> settings = {}) {
  settings.push_back("timeline=[" + entries + "]");
  return play(kSteadyFlow, settings);
}

TEST_CASE("a setting has the value of the latest entry in force, else the scenario's") {
  const int seed = GENERATE(range(0, 60));
  Random random{RandomKey(seed)};
  // For each five seconds: when its latest entry began, and that entry's count.
  std::array<std::pair<std::uint64_t, std::uint64_t>, 10> expected;
  expected.fill({0, 1});
  std::string entries;
  for (int entry = 0; entry < 4; ++entry) {
    const std::uint64_t at = random.below(10);
    const std::uint64_t every = random.chance(0.3) ? 1 + random.below(4) : 0;
    const std::uint64_t length = random.below(5);
    const std::uint64_t count = 1 + random.below(6);
    entries += fmt::format("{{at: {}s, {}{}set: {{consumers.{}.count: {}}}}},", 5 * at,
                           every > 0 ? fmt::format("every: {}s, ", 5 * every) : "",
                           length > 0 ? fmt::format("for: {}s, ", 5 * length) : "",
                           random.chance(0.5) ? "c" : "*", count);
    for (std::uint64_t start = at; start < 10; start += every > 0 ? every : 10) {
      for (std::uint64_t i = start; i < 10 && (length == 0 || i < start + length); ++i) {
        if (start >= expected[i].first) expected[i] = {start, count};
      }
    }
  }
  std::string expectations;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expectations += fmt::format("{{that: consumers.c.instances.mean == {}, from: {}s, to: {}s}},",
                                expected[i].second, 5 * i, 5 * i + 5);
  }
  INFO(entries);
  const Outcome run =
      overlapping(entries, {"expect=[" + expectations + "]", "producers.p.rate=0/s"});
  REQUIRE(run.run.expectations.size() == expected.size());
  for (const auto& checked : run.run.expectations) CHECK(checked.value == checked.bound);
}

TEST_CASE("phases that were overridden go on from their own start") {
  const Outcome run = overlapping(
      "{at: 10s, set: {producers.p.rate: [{for: 20s, rate: 20/s}, {rate: 1/s}]}},"
      "{at: 15s, for: 10s, set: {producers.p.rate: 0/s}}");
  CHECK(run["total.generated"] == 100 + 100 + 100 + 20);
}

TEST_CASE("different paths to one link are one setting") {
  const auto mean_latency = [](const std::string& first, const std::string& second,
                               const std::vector<std::string>& settings = {}) {
    return overlapping(
        "{at: 10s, for: 20s, set: {" + first + "}}, {at: 20s, for: 20s, set: {" + second + "}}",
        settings)["total.latency_ms.mean"];
  };
  CHECK(mean_latency("network: {latency: 10ms}", "producers.p.network.latency: 20ms") ==
        Approx(10 + (20 + 30 + 20) / 5.0));
  CHECK(mean_latency("consumers.c.network.latency: 10ms", "producers.p.network.latency: 20ms",
                     {"producers.p.connection=one", "consumers.c.connection=one"}) ==
        Approx(10 + (20 + 40 + 40) / 5.0));
  CHECK(mean_latency("network.latency: 10ms", "producers.p.network: {bandwidth: unlimited}") ==
        Approx(10 + (20 + 20) / 5.0));
}

TEST_CASE("a policy does not come back between two entries that touch") {
  const Outcome run = overlapping("{at: 0s, every: 10s, for: 10s, set: {policies.cap: null}}",
                                  {"consumers.c.count=0"});
  CHECK(run["queues.q.ready.final"] == 500);
}

TEST_CASE("changes to different keys of a policy hold together, and end apart") {
  const Outcome run = overlapping(
      "{at: 0s, for: 30s, set: {policies.cap.definition.max-length: 200}},"
      "{at: 10s, set: {policies.cap.definition.overflow: reject-publish}}",
      {"consumers.c.count=0", "expect=[{that: queues.q.ready.final == 200, to: 29s}]"});
  CHECK(run.run.expectations.at(0).holds);
  const Outcome after = overlapping(
      "{at: 0s, for: 30s, set: {policies.cap.definition.max-length: 200}},"
      "{at: 10s, set: {policies.cap.priority: 3}}",
      {"consumers.c.count=0"});
  CHECK(after["queues.q.ready.max"] == 200);
  CHECK(after["queues.q.ready.final"] == 10);
}

TEST_CASE("a change inside a distribution builds on those in force, or is refused") {
  const std::vector<std::string> service{"consumers.c.service={cycle: [10ms, 10ms]}"};
  const std::string second = "{at: 20s, set: {consumers.c.service.cycle.1: 30ms}}";
  CHECK(overlapping("{at: 10s, set: {consumers.c.service.cycle.0: 30ms}}," + second,
                    service)["consumers.c.service_ms.mean"] == Approx((10 + 20 + 3 * 30) / 5.0));
  CHECK_THROWS_WITH(
      overlapping("{at: 10s, for: 20s, set: {consumers.c.service.cycle.0: 30ms}}," + second,
                  service),
      Catch::Contains("sets part of a value"));
}

TEST_CASE("a client is down for the time of every entry that names it") {
  const std::string action =
      GENERATE(as<std::string>(), "crash: consumers.c", "stop: consumers.c",
               "crash: consumers.c, count: 1", "stop: consumers.c, count: 1");
  const int second = GENERATE(15, 20);
  const Outcome run = overlapping(
      fmt::format("{{at: 10s, for: 10s, {0}}}, {{at: {1}s, for: 10s, {0}}}", action, second));
  CHECK(run["consumers.c.instances.mean"] == Approx(1 - second / 50.0));
}

TEST_CASE("a freeze holds when it follows another fault at once") {
  const std::string first = GENERATE(as<std::string>(), "crash", "stop", "freeze");
  const Outcome run = overlapping(
      "{at: 10s, for: 10s, " + first + ": consumers.c}, {at: 20s, for: 10s, freeze: consumers.c}",
      {"expect=[{that: total.completed == 0, from: 11s, to: 30s}, {that: total.completed > 0, "
       "from: 30s}]"});
  for (const auto& checked : run.run.expectations) CHECK(checked.holds);
}

TEST_CASE("faults of nodes that touch or overlap act as one long fault") {
  const std::string action =
      GENERATE(as<std::string>(), "crash: nodes.a", "stop: nodes.a", "freeze: nodes.a",
               "power_off: nodes.a", "alarm: memory", "partition: [[a], [b, c]]");
  const std::vector<std::string> cluster{"cluster={nodes: [a, b, c]}", "queues.q={node: a}",
                                         "consumers.c.nodes=[b]", "policies=null"};
  const Outcome whole = overlapping("{at: 10s, for: 20s, " + action + "}", cluster);
  for (const char* parts : {"{{at: 10s, for: 10s, {0}}}, {{at: 20s, for: 10s, {0}}}",
                            "{{at: 10s, for: 15s, {0}}}, {{at: 15s, for: 15s, {0}}}",
                            "{{at: 10s, for: 10s, {0}}}, {{at: 15s, for: 1s, {0}}}, {{at: 20s, "
                            "every: 1h, for: 10s, {0}}}"}) {
    INFO(action << " " << parts);
    const Outcome run = overlapping(fmt::format(fmt::runtime(parts), action), cluster);
    for (const char* metric :
         {"total.completed", "total.latency_ms.mean", "queues.q.unavailable_s"}) {
      CHECK(run[metric] == whole[metric]);
    }
  }
}

}  // namespace
}  // namespace brokersim::testing
