#include "sim/experiment/run_length.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sim/experiment/warm_up.hpp"
#include "sim/experiment/wording.hpp"
#include "sim/metrics/report.hpp"

// An interval over replications assumes that each one's figure is unbiased and about normal. That
// holds once a replication is far longer than the time for which latency stays high or low. Five
// figures cannot show whether it is, but the slices within them can: they are batch means.

namespace brokersim {
namespace {

/// Below this, M/M/1's p99 is covered less often than it should be; docs/accuracy.md has the table.
constexpr double kLeastEffectiveSamples = 250;
/// A bias of this many standard errors lowers the coverage of an interval from 95% to about 91%.
constexpr double kMostBias = 0.6;
/// A replication whose mean is this steady has no rare long stretches that could skew it.
constexpr double kSteadyShare = 0.01;
/// An error of less than this share of the mean misleads nobody.
constexpr double kNegligibleShare = 0.001;
/// The slices that hold the effect of the empty start, in a run that is otherwise long enough.
constexpr std::size_t kEarlySlices = 2;

struct BatchMeans {
  /// Of one replication's mean latency, in milliseconds.
  double standard_error = 0;
  /// Between one slice and the next.
  double correlation = 0;
  /// What the early slices add to the mean latency, in milliseconds.
  double early_bias = 0;
};

/// A slice counts by its latency in excess of the mean, so a slice with few messages counts little.
BatchMeans batch_means_of(const std::vector<LatencySlices>& replications,
                          const Histogram& latency) {
  const double mean = latency.mean_ms();
  double squares = 0;
  double products = 0;
  double early = 0;
  for (const LatencySlices& slices : replications) {
    double previous = 0;
    for (std::size_t i = 0; i < slices.count.size(); ++i) {
      const double excess = slices.sum_ms.at(i) - mean * slices.count.at(i);
      squares += excess * excess;
      products += excess * std::exchange(previous, excess);
      if (i < kEarlySlices) early += excess;
    }
  }
  const auto samples = static_cast<double>(latency.count());
  return {std::sqrt(squares * static_cast<double>(replications.size())) / samples,
          products / squares, early / samples};
}

/// The correlation of slices falls about as the run grows; the aim is 400 effective samples.
std::string longer_duration(const Scenario& scenario, double correlation) {
  const double factor = std::clamp(12.5 * correlation / (1 - correlation), 3.0, 100.0);
  const double length = factor * static_cast<double>(scenario.duration - scenario.warmup);
  return round_duration_text(scenario.warmup + static_cast<Duration>(std::min(
                                                   length, static_cast<double>(kLongestDuration))));
}

/// Empty if the replications are long enough.
std::string fault_of(const Scenario& scenario, const std::vector<LatencySlices>& slices,
                     const Histogram& latency) {
  const BatchMeans batches = batch_means_of(slices, latency);
  const double negligible = kNegligibleShare * latency.mean_ms();
  if (!(batches.standard_error > negligible)) return "";

  const auto replications = static_cast<double>(slices.size());
  const double samples = static_cast<double>(latency.count()) / replications;
  const double effective_samples = std::pow(latency.deviation_ms() / batches.standard_error, 2);
  // If the messages are merely few, and hardly correlated, `few-samples` says so.
  const bool holds_little = effective_samples < std::min(kLeastEffectiveSamples, samples / 2);
  // Widely spread handling times can hide a slow drift from that count, but not from this test.
  const bool drifts = batches.correlation > 0.15 + 2 / std::sqrt(kTrendSamples * replications);
  if ((holds_little || drifts) && batches.standard_error > kSteadyShare * latency.mean_ms()) {
    return fmt::format(
        "latency stays high or low for long stretches, and a replication sees too few of them. The "
        "true figures, above all p99, may well be higher. Set duration to {} or more; more "
        "replications do not cure this.",
        longer_duration(scenario, batches.correlation));
  }

  // More replications narrow the interval, until even a small bias lies outside it.
  const double error_of_all = batches.standard_error / std::sqrt(replications);
  if (-batches.early_bias <= std::max(kMostBias * error_of_all, negligible)) return "";
  const Duration slice = (scenario.duration - scenario.warmup) / kTrendSamples;
  return fmt::format(
      "its empty start makes the mean latency {:.2g}% too low, which intervals this narrow do not "
      "allow for. Set warmup to {} or more.",
      -100 * batches.early_bias / latency.mean_ms(),
      round_duration_text(scenario.warmup + 2 * Duration{kEarlySlices} * slice));
}

/// Producers that send only as fast as the broker lets them cannot build a backlog by chance.
bool is_closed_loop(const Scenario& scenario) {
  return std::ranges::all_of(scenario.producers, [](const ProducerSpec& producer) {
    return std::holds_alternative<Unlimited>(producer.schedule);
  });
}

/// Nothing is left to chance, so there is no interval that could miss.
bool are_all_alike(const std::vector<LatencySlices>& replications) {
  return replications.size() > 1 && std::ranges::all_of(replications, [&](const auto& slices) {
           return slices.sum_ms == replications.front().sum_ms;
         });
}

}  // namespace

std::optional<Warning> judge_run_length(const Scenario& scenario, const TrendTally& trend,
                                        const Meters& merged) {
  if (!is_meant_to_be_steady(scenario) || is_closed_loop(scenario)) return std::nullopt;
  for (const auto& [path, producer, replications] : trend.latencies()) {
    if (are_all_alike(replications)) continue;
    const std::string fault =
        fault_of(scenario, replications,
                 producer ? merged.producers[*producer].latency : total_latency(merged));
    if (!fault.empty()) return Warning{"short-run", path, "The run is too short: " + fault};
  }
  return std::nullopt;
}

}  // namespace brokersim
