// A cluster adds time and faults between the parts of the one broker, and nothing else.

#include <cmath>
#include <cstdlib>

#include "tests/cluster/story.hpp"
#include "tests/model/scenario_dice.hpp"

namespace brokersim::testing {
namespace {

std::map<std::string, double> figures_of(const std::string& yaml,
                                         const std::vector<std::string>& settings) {
  std::map<std::string, double> figures;
  const Replication replication = replicate(scenario_from(yaml, settings).load(), 0);
  for (const Figure& figure : report(replication.windows.front())) {
    if (!figure.name.starts_with("nodes.") && !std::isnan(figure.value)) {
      figures[figure.name] = figure.value;
    }
  }
  return figures;
}

TEST_CASE("With all cluster times at zero, a random scenario gives the same figures") {
  const char* asked = std::getenv("BROKERSIM_SCENARIOS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t count = asked != nullptr ? std::stoull(asked) : 200;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const std::string yaml = ScenarioDice(seed, seed % 2 == 0).scenario();
    // Each node has a limit and cores of its own, and a profile's disk is not instant.
    const std::string broker = contains(yaml, "consumer_timeout") ? "{consumer_timeout: 5s}" : "{}";
    const auto alone = figures_of(yaml, {"broker=" + broker});
    for (const bool is_spread : {false, true}) {
      std::vector<std::string> settings{
          "broker=" + broker,
          fmt::format("cluster={{nodes: {}, latency: 0, flush_time: 0, fsync_time: 0}}",
                      is_spread ? "[x, y, z]" : "[x]")};
      if (is_spread) settings.insert(settings.end(), {"queues.a.node=y", "queues.wait.node=z"});
      const auto clustered = figures_of(yaml, settings);
      INFO("seed " << seed << (is_spread ? ", three nodes\n" : ", one node\n") << yaml);
      for (const auto& [name, value] : alone) {
        INFO(name);
        REQUIRE(clustered.at(name) == Approx(value).epsilon(1e-9));
      }
    }
  }
}

TEST_CASE("A transaction to a full quorum queue commits, with or without nodes") {
  const Story story(R"(
duration: 10s
queues: {q: {type: quorum, arguments: {x-max-length: 5, x-overflow: reject-publish}}}
producers: {p: {routing_key: q, rate: 50/s, arrivals: constant, transaction: {batch: 1}}}
consumers: {c: {queue: q, prefetch: 1, service: 100ms}}
)",
                    {GENERATE("seed=1", "cluster={}")});
  CHECK(story["producers.p.confirmed"] == 500);
  CHECK(story["total.completed"] == 99);
}

TEST_CASE("A profile's disk is as slow in a cluster as on a lone node") {
  const Story story(R"(
duration: 5s
broker: {profile: {cores: 1, fsync: 1ms, fsync_per_mb: 100ms}}
queues: {q: {type: quorum}}
producers: {p: {routing_key: q, rate: 1/s, arrivals: constant, size: 1MB, confirms: true}}
)",
                    {GENERATE("seed=1", "cluster={}", "cluster={nodes: [a, b, c], latency: 0}")});
  CHECK(story["producers.p.confirm_ms.p50"] == in_bucket(101));
}

}  // namespace
}  // namespace brokersim::testing
