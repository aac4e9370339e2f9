// The search of `brokersim chaos`, turned on the model itself.

#include <fmt/format.h>

#include <cstdlib>
#include <functional>
#include <span>

#include "sim/chaos/fault_search.hpp"
#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

/// BROKERSIM_SCHEDULES=10000 makes a longer search.
std::size_t schedule_count() {
  const char* count = std::getenv("BROKERSIM_SCHEDULES");  // NOLINT(concurrency-mt-unsafe)
  return count != nullptr ? std::stoull(count) : 400;
}

/// The first failed expectation or the error, and the faults that led to it. Empty if none did.
std::string search(std::string_view yaml, const std::vector<std::string>& settings,
                   std::size_t budget, engine::CommitRule rule = engine::stored_by_majority) {
  const chaos::FaultSearch faults(scenario_from(yaml, settings), {.heal_by = "4min"},
                                  [&](Scenario& scenario) { scenario.cluster.commit_rule = rule; });
  const chaos::Finding finding = faults.find(budget, {.jobs = 1});
  REQUIRE(finding.tried > 0);
  if (!chaos::is_broken(finding.run)) return "";
  const auto& checks = finding.run.expectations;
  const auto failed = std::ranges::find(checks, false, &CheckedExpectation::holds);
  std::string text = failed == checks.end()
                         ? finding.run.error
                         : finding.run.plan.scenario.expectations[failed - checks.begin()].metric;
  for (const std::string& line : faults.lines_of(finding.faults)) text += " " + line;
  return text;
}

constexpr const char* kCarefulClients = R"(
duration: 30min
sample_interval: 30min
network: {latency: 1ms}
cluster: {nodes: [a, b, c]}
queues: {q: {type: quorum}}
producers:
  p: {routing_key: q, count: 3, spread: true, rate: 0.4/s, stop: 150s, persistent: true,
      heartbeat: 10s, confirms: {retries: 1000, delay: 1s, timeout: 20s}}
consumers:
  c: {queue: q, count: 3, spread: true, prefetch: 3, service: {exponential: 1s}, heartbeat: 10s}
expect:
  - total.lost_confirmed == 0
  - total.lost == 0
  - total.unfinished == 0
  - total.completed == total.generated
  - producers.p.confirmed == total.generated
  - queues.q.ready.final == 0
  - queues.q.unacked.final == 0
)";

using Settings = std::vector<std::string>;
constexpr const char* kFiveMembers = "queues.q.arguments={x-quorum-initial-group-size: 5}";
constexpr const char* kOnlyConfirmed = "expect=[total.lost_confirmed == 0]";

TEST_CASE("A quorum queue loses nothing, and finishes its work once faults heal") {
  const std::vector<Settings> clusters{
      {"seed=1"},
      {"seed=2", "cluster={nodes: [a, b, c], latency: {exponential: 40ms}, fsync_time: 100ms}"},
      {"seed=3", "cluster.nodes=[a, b, c, d, e]", "producers.p.nodes=[e, d, a]"},
      {"seed=4", "cluster={nodes: [a, b, c, d, e], latency: 0, election_timeout: 300ms}",
       kFiveMembers},
      {"seed=5", "broker.profile={like: rabbitmq-4.2.5, turn: 10ms, connect: 200ms}"}};
  for (const Settings& settings : clusters) {
    CAPTURE(settings);
    const std::string found = search(kCarefulClients, settings, schedule_count() / clusters.size());
    CAPTURE(found);
    CHECK(found.empty());
  }
}

TEST_CASE("The same search finds confirmed messages that a classic queue loses") {
  const std::string found = search(
      kCarefulClients, {kOnlyConfirmed, "queues.q.type=classic", "consumers.c.start=5min"}, 200);
  CAPTURE(found);
  CHECK(found.starts_with("total.lost_confirmed"));
  CHECK(contains(found, "power_off: nodes.a"));
}

TEST_CASE("The same search finds a commit rule that is broken") {
  const auto leader_alone = [](std::span<const std::uint64_t> stored) { return stored.front(); };
  const auto two_of_five = [](std::span<const std::uint64_t> stored) {
    std::vector<std::uint64_t> sorted(stored.begin(), stored.end());
    std::ranges::sort(sorted, std::greater());
    return sorted[1];
  };
  const auto rule = GENERATE_COPY(as<engine::CommitRule>{}, +leader_alone, +two_of_five);
  const std::string found = search(
      kCarefulClients, {kOnlyConfirmed, "cluster.nodes=[a, b, c, d, e]", kFiveMembers}, 200, rule);
  CAPTURE(found);
  CHECK(found.starts_with("total.lost_confirmed"));
}

constexpr const char* kEveryFeature = R"(
duration: 20min
sample_interval: 20min
network: {latency: 1ms}
cluster: {nodes: [a, b, c]}
broker: {consumer_timeout: 1min}
exchanges:
  both: {type: fanout}
  later: {type: x-delayed-message, arguments: {x-delayed-type: fanout}}
queues:
  plain: {node: b, arguments: {x-max-priority: 3, x-max-length: 40, x-dead-letter-exchange: '', x-dead-letter-routing-key: dead}}
  safe:
    type: quorum
    node: c
    arguments: {x-message-ttl: 20s, x-overflow: reject-publish, x-max-length: 50, x-dead-letter-exchange: '',
                x-dead-letter-routing-key: dead, x-dead-letter-strategy: at-least-once}
  dead: {}
  single: {type: quorum, arguments: {x-single-active-consumer: true}}
  calls: {node: c}
bindings:
  - {source: both, destination: plain}
  - {source: both, destination: safe}
  - {source: later, destination: single}
producers:
  careful: {exchange: both, count: 2, spread: true, rate: 0.2/s, stop: 150s, persistent: true, heartbeat: 5s,
            priority: {uniform: [0, 3]}, confirms: {retries: 2, timeout: 5s}}
  careless: {exchange: later, delay: 3s, nodes: [b, c], rate: 0.2/s, stop: 150s, connection: shared}
  batches: {exchange: both, nodes: [c, a], rate: 0.2/s, stop: 150s, transaction: {batch: 3}}
  direct: {routing_key: calls, rate: 0.1/s, stop: 150s, rpc: {reply_to: direct, timeout: 5s}}
  private: {routing_key: calls, nodes: [b, a], rate: 0.1/s, stop: 150s, rpc: {reply_to: exclusive, timeout: 5s}}
  declaring:
    routing_key: passing
    rate: 0.1/s
    stop: 150s
    declare:
      when: publish
      queues: {passing: {durable: false, auto_delete: true}}
      bindings: [{source: amq.direct, destination: passing}]
consumers:
  workers: {queue: [plain, safe], count: 2, spread: true, prefetch: 4, service: {exponential: 1s},
            failure: {chance: 10%, forget_ack: 2%}, on_failure: reject, publishes: [{routing_key: single}]}
  poller: {queue: dead, poll: 20s, nodes: [c, b]}
  one: {queue: single, count: 2, nodes: [b, c], connection: shared, service: 100ms}
  server: {queue: calls, ack: auto, service: 200ms, heartbeat: 0}
  passer: {queue: passing, nodes: [c, a], declare: {queues: {passing: {durable: false, auto_delete: true}}}}
  listener:
    queue: own
    spread: true
    count: 2
    ack_every: 2
    declare: {queues: {own: {exclusive: true}}, bindings: [{source: both, destination: own}]}
timeline:
  - {at: 40s, crash: consumers.workers, count: 1, for: 5s}
  - {at: 70s, freeze: consumers.workers, count: 1, for: 200s}
  - {at: 90s, delete: queues.passing}
  - {at: 100s, purge: queues.plain}
expect:
  - queues.plain.ready.final == 0
  - queues.safe.ready.final == 0
  - queues.dead.ready.final == 0
  - queues.single.ready.final == 0
  - queues.calls.ready.final == 0
)";

TEST_CASE("The ledger balances and the queues drain, whatever the features and faults") {
  const auto mirrored = [](std::string_view handling, std::string_view definition) {
    return Settings{"broker.version=3.13", fmt::format("cluster.partition_handling={}", handling),
                    fmt::format("policies={{ha: {{pattern: ., definition: {}}}}}", definition)};
  };
  std::vector<Settings> clusters{
      {},
      {"broker.profile={like: rabbitmq-4.2.5, turn: 10ms, connect: 200ms}"},
      mirrored("autoheal", "{ha-mode: exactly, ha-params: 2, ha-sync-mode: automatic}"),
      mirrored("pause_minority", "{ha-mode: all, ha-promote-on-failure: when-synced}"),
      mirrored("ignore", "{ha-mode: all}"),
      {}};
  // The sides of a partition may stay apart for good, and an alarm may block the acks that would
  // end it. So the last two check only the ledger.
  for (Settings& settings : std::span(clusters).last(2)) {
    settings.insert(settings.end(), {"broker.memory_limit=60kB", "expect=[total.completed > 0]"});
  }
  for (const Settings& settings : clusters) {
    CAPTURE(settings);
    const std::string found =
        search(kEveryFeature, settings, schedule_count() / 3 / clusters.size());
    CAPTURE(found);
    CHECK(found.empty());
  }
}

}  // namespace
}  // namespace brokersim::testing
