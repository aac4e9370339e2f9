#include <fmt/format.h>
#include <cmath>

#include <algorithm>
#include <utility>

#include "bench/live/amqp/blocking_channel.hpp"
#include "bench/live/live.hpp"
#include "bench/live/run/cluster_target.hpp"
#include "bench/live/run/real_broker.hpp"
#include "bench/live/run/unobservable_metrics.hpp"
#include "sim/experiment/run_tally.hpp"
#include "sim/terminal/interruption.hpp"

namespace brokersim::live {
namespace {

/// Bytes a second.
constexpr double kFastestLink = 1e10;
constexpr double kMostShareBehind = 0.01;
constexpr double kLeastShareIdle = 0.1;

/// Without some limit, a producer would send all that it has before it saw that the socket was
/// full.
Scenario with_finite_links(Scenario scenario) {
  const auto limit = [](ClientSpec& client) {
    if (!client.network.bytes_per_second) client.network.bytes_per_second = kFastestLink;
  };
  for (ProducerSpec& producer : scenario.producers) limit(producer.client);
  for (ConsumerSpec& consumer : scenario.consumers) limit(consumer.client);
  return scenario;
}

std::optional<Warning> lag_warning(const GeneratorLag& generator_lag, Duration duration) {
  const auto share = [&](Duration part) { return to_seconds(part) / to_seconds(duration); };
  if (share(generator_lag.behind) > kMostShareBehind) {
    return Warning{
        "generator-behind", "live",
        fmt::format("The load generator was over 1 ms late for {:.1f}% of the run, and "
                    "by up to {:.1f} ms. Latency includes that, so it overstates the "
                    "broker's. Give the generator an idle core.",
                    100 * share(generator_lag.behind), to_milliseconds(generator_lag.most_behind))};
  }
  if (share(generator_lag.idle) >= kLeastShareIdle) return std::nullopt;
  return Warning{"generator-behind", "live",
                 fmt::format("The load generator was busy for {:.0f}% of the run, so it may have "
                             "been the limit, and not the broker.",
                             100 * (1 - share(generator_lag.idle)))};
}

std::optional<Warning> version_warning(const std::string& product, engine::Version version) {
  const char* modelled = version == engine::Version::v3_13 ? "3.13" : "4.2";
  if (product.starts_with(fmt::format("RabbitMQ {}.", modelled))) return std::nullopt;
  return Warning{
      "other-version", "broker.version",
      fmt::format("The broker is {}, and the simulation is of RabbitMQ {}.", product, modelled)};
}

Replication play_and_clean_up(RealBroker& broker, const Scenario& scenario, std::uint32_t number,
                              const std::function<void(double)>& on_progress) {
  Replication replication;
  try {
    replication =
        replicate(scenario, number, {.on_progress = on_progress, .external_broker = &broker});
  } catch (const std::exception& error) {
    const std::optional<std::string> leftovers = broker.clean_up();
    throw std::runtime_error(fmt::format(
        "{}. {}", error.what(), leftovers.value_or("All that the run declared is deleted.")));
  }
  if (const auto leftovers = broker.clean_up()) {
    replication.warnings.push_back({"not-cleaned-up", "live", *leftovers});
  }
  return replication;
}

}  // namespace

Duration negotiate_heartbeat(const Target& target, Duration wanted) {
  const BrokerAddress address(target);
  EventLoop loop;
  BlockingChannel channel(address, loop, "brokersim", wanted);
  const Duration agreed = channel.amqp->heartbeat();
  channel.close();
  return agreed;
}

LiveResult play(RunPlan plan, const Target& target,
                const std::function<void(double share)>& on_progress) {
  const BrokerAddress address(target);
  const Interruption interruption;
  const UnobservableMetrics unobservable(plan.scenario);
  unobservable.drop_expectations(plan.scenario);
  const Scenario scenario = with_finite_links(plan.scenario);

  LiveResult result;
  RunTally tally(scenario);
  double done = 0;
  for (std::uint32_t number = 0; number < scenario.replications; ++number) {
    RealBroker broker(scenario, address);
    Replication replication = play_and_clean_up(broker, scenario, number, [&](double share) {
      on_progress(done += share / scenario.replications);
    });
    Interruption::throw_if_asked();
    result.broker = broker.product();
    for (const auto& warning : {lag_warning(broker.generator_lag(), scenario.duration),
                                version_warning(result.broker, scenario.broker.version)}) {
      if (warning) replication.warnings.push_back(*warning);
    }
    for (const Warning& warning : broker.warnings()) replication.warnings.push_back(warning);
    tally.add(replication);
  }
  result.run = tally.finish(std::move(plan));
  result.run.metrics = unobservable.with_nulls(result.run.metrics);
  if (std::isnan(result.run.metrics.value("total.unfinished"))) {
    // These rest on the ledger, which still holds the messages that the broker dropped unseen.
    std::erase_if(result.run.warnings, [](const Warning& warning) {
      return warning.subject == "total" &&
             (warning.code == "unstable" || warning.code == "unfinished");
    });
  }
  return result;
}

ClusterResult play_on_cluster(RunPlan plan, const ClusterTarget& cluster) {
  plan.scenario.simulates_nodes = true;
  const UnobservableMetrics unobservable(plan.scenario);
  unobservable.drop_expectations(plan.scenario);
  Scenario scenario = with_finite_links(plan.scenario);
  // These keep their places, since an entry's number is the key of its random draws.
  for (TimelineEntry& entry : scenario.timeline) {
    if (acts_on_nodes(entry)) entry.at = kNever;
  }
  const BrokerAddress first(cluster.nodes.front());
  RealBroker broker(scenario, first, &cluster);
  RunTally tally(scenario);
  tally.add(replicate(scenario, 0, {.external_broker = &broker}));
  ClusterResult result{tally.finish(std::move(plan)), broker.generator_lag().most_behind};
  result.run.metrics = unobservable.with_nulls(result.run.metrics);
  return result;
}

}  // namespace brokersim::live
