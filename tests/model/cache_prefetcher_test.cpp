#include <cmath>

#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

// Too few consumers for the prefetcher, and everything that it looks at comes and goes.
constexpr std::string_view kChurn = R"(
  duration: 30s
  network: {latency: 1ms}
  queues: {wide: {}, deep: {}, doomed: {}, polled: {}, idle: {}, safe: {type: quorum}}
  producers:
    p:
      rate: 700/s
      routing_key:
        weights: {wide: 20, deep: 10, doomed: 10, polled: 10, safe: 10,
                  k0: 1, k1: 1, k2: 1, k3: 1, k4: 1, k5: 1, k6: 1, k7: 1, k8: 1, k9: 1, k10: 1}
  consumers:
    wide: {queue: wide, count: 100, prefetch: 2, service: {exponential: 300ms}}
    deep: {queue: deep, count: 20, prefetch: 3, service: {exponential: 250ms}}
    doomed: {queue: doomed, count: 50, ack: auto, service: {exponential: 400ms}}
    polled: {queue: polled, count: 10, poll: 50ms, service: {exponential: 50ms}}
    safe: {queue: safe, count: 50, batch: {size: 2, timeout: 1s}, service: {exponential: 400ms}}
    idle: {queue: idle}
  timeline:
    - {every: 300ms, crash: [consumers.wide, consumers.deep, consumers.safe], count: 8, for: 1s}
    - {at: 10s, purge: queues.deep}
    - {at: 20s, delete: [queues.doomed, queues.wide]}
)";

TEST_CASE("the prefetcher, which an idle crowd brings in, changes no result") {
  std::vector<std::string> settings;
  if (GENERATE(false, true)) settings.emplace_back("cluster.nodes=[a, b, c]");
  const Outcome without = play(kChurn, settings);
  settings.emplace_back("consumers.idle.count=100");
  const Outcome with = play(kChurn, settings);

  REQUIRE(without["total.completed"] > 10'000);
  for (const Metric& metric : without.run.metrics.all()) {
    if (metric.name.starts_with("consumers.idle.") || std::isnan(metric.value)) continue;
    // The idle crowd has connections of its own.
    if (contains(metric.name, ".connections.")) continue;
    INFO(metric.name);
    CHECK(with[metric.name] == metric.value);
  }
}

}  // namespace
}  // namespace brokersim::testing
