#include <cmath>
#include <map>

#include "sim/metrics/report.hpp"
#include "sim/model/replication.hpp"
#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

// One sample holds more completions than a batch does.
constexpr std::string_view kTwoStages = R"(
  duration: 12s
  warmup: 1s
  sample_interval: 10s
  measure_wait: true
  queues: {first: {}, second: {}}
  producers: {p: {routing_key: first, rate: 600/s}}
  consumers:
    one: {queue: first, count: 3, prefetch: 2, service: {exponential: 4ms}, failure: {chance: 5%},
          publishes: [{routing_key: second}]}
    two: {queue: second, count: 2, prefetch: 5, service: {exponential: 3ms}}
)";

TEST_CASE("readings that are entered in batches give the same figures") {
  std::string queues = "queues={first: {}, second: {}";
  for (int idle = 0; idle < 300; ++idle) queues += fmt::format(", idle{}: {{}}", idle);
  const Replication plain = replicate(scenario_from(kTwoStages).load(), 0);
  const Replication batched = replicate(scenario_from(kTwoStages, {queues + "}"}).load(), 0);

  std::map<std::string, double> figures;
  for (const Figure& figure : report(batched.windows.front())) figures[figure.name] = figure.value;
  CHECK(figures.at("total.completed") > 12'000);
  for (const Figure& figure : report(plain.windows.front())) {
    INFO(figure.name);
    const double value = figures.at(figure.name);
    CHECK((value == figure.value || (std::isnan(value) && std::isnan(figure.value))));
  }
  CHECK(batched.series.back().name == "total.latency_ms.p99");
  CHECK(batched.series.back().values == plain.series.back().values);
}

TEST_CASE("time series that are left out change no other") {
  const Scenario scenario = scenario_from(kTwoStages).load();
  const Series all = replicate(scenario, 0).series.back();
  const Series latency = replicate(scenario, 0, {.series = SeriesWanted::latency}).series.back();
  CHECK(latency.name == "total.latency_ms.p99");
  CHECK(latency.values.size() == 2);
  CHECK(latency.values == all.values);
  CHECK(replicate(scenario, 0, {.series = SeriesWanted::none}).series.empty());
}

}  // namespace
}  // namespace brokersim::testing
