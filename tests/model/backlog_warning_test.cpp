#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/model/scenario_dice.hpp"
#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

/// Ways to make the messages of a random scenario pile up, from the start or from some time on.
std::vector<std::string> random_trouble(std::uint64_t seed) {
  Random random(RandomKey(seed).with("trouble"));
  const std::string from = fmt::format("{}s", 10 + random.below(130));
  const std::array<std::vector<std::string>, 6> troubles{{
      {},
      {"consumers.c.stop=" + from, "consumers.d.stop=" + from},
      {"consumers.c.speed=0.05", "consumers.d.speed=0.05"},
      {"network={bandwidth: 1kB/s}"},
      {"producers.p.hold=1h"},
      {"cluster={nodes: [a, b, c]}",
       fmt::format("timeline=[{{at: {0}, crash: nodes.b}}, {{at: {0}, crash: nodes.c}}]", from)},
  }};
  return troubles.at(random.below(troubles.size()));
}

TEST_CASE("a warning says so whenever over 5% of the messages are unfinished, and rising") {
  int rising = 0;
  for (std::uint64_t seed = 0; seed < 250; ++seed) {
    const std::string yaml = ScenarioDice(seed, seed % 2 == 1).scenario();
    std::vector<std::string> settings = random_trouble(seed);
    INFO("seed " << seed << " with " << fmt::format("{}", fmt::join(settings, " ")) << "\n");
    // A window's count comes from a walk over the ledger, which the warnings do not use.
    settings.emplace_back(
        "expect=[{that: total.unfinished >= 0, to: 75s}, {that: total.unfinished >= 0, to: 112s},"
        " {that: total.unfinished >= 0, to: 140s}]");
    const Outcome run = play(yaml, settings);

    const double halfway = run.run.expectations[0].value;
    const double later = run.run.expectations[1].value;
    const double lately = run.run.expectations[2].value;
    const double at_end = run["total.unfinished"];
    const bool is_rising = halfway <= later && later <= lately && lately < at_end;
    if (!is_rising || at_end <= 0.05 * run["total.generated"]) continue;
    ++rising;
    INFO(halfway << ", " << later << ", " << lately << " and " << at_end << " are unfinished of "
                 << run["total.generated"]);
    CHECK((run.warns("unstable") || run.warns("unfinished")));
  }
  CHECK(rising > 40);
}

constexpr const char* kSteadyDelay = R"(
duration: 100s
exchanges: {later: {type: x-delayed-message, arguments: {x-delayed-type: direct}}}
queues: {q: {}}
bindings: [{source: later, destination: q, routing_key: q}]
producers: {p: {exchange: later, routing_key: q, rate: 20/s, delay: 20s}}
consumers: {c: {queue: q, service: 1ms}}
)";

TEST_CASE("many messages under way are no backlog while their number is level") {
  const int seed = GENERATE(range(1, 11));
  const Outcome run = play(kSteadyDelay, {fmt::format("seed={}", seed)});
  CHECK(run["total.unfinished"] > 0.15 * run["total.generated"]);
  CHECK_FALSE(run.warns("unstable"));
  CHECK_FALSE(run.warns("unfinished"));
}

constexpr const char* kBatchOfTwo = R"(
duration: 10s
queues: {q: {}, parked: {}}
producers: {p: {routing_key: q, messages: 50, count: 2, rate: 10/s, arrivals: constant}}
consumers: {c: {queue: q, service: 1ms}}
)";

TEST_CASE("a batch is finished once all of it is handled or parked") {
  CHECK_FALSE(play(kBatchOfTwo).warns("unfinished"));
  CHECK_FALSE(play(kBatchOfTwo, {"warmup=3s"}).warns("unfinished"));
  CHECK_FALSE(play(kBatchOfTwo, {"producers.p.routing_key=parked"}).warns("unfinished"));
  CHECK(play(kBatchOfTwo, {"producers.p.stop=4s"}).warns("unfinished"));
}

}  // namespace
}  // namespace brokersim::testing
