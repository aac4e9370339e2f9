#include "sim/capture/fit/comparison.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "sim/capture/fit/parallel.hpp"
#include "sim/capture/fit/parts.hpp"
#include "sim/experiment/math_policy.hpp"

namespace brokersim::capture {
namespace {

using Normal = boost::math::normal_distribution<double, InDoubles>;

/// In simulated messages.
constexpr double kBudgetOfComparison = 20e6;
constexpr double kFewestRuns = 4;
constexpr double kMostRuns = 20;
/// With fewer readings, hardly any scenario could be told from the right one.
constexpr std::size_t kFewestReadings = 4;
constexpr std::size_t kQuarters = 4;
/// How often chance alone may make a true scenario fail, however many queues it has.
constexpr double kChanceOfFalseAlarm = 0.02;
/// Differences too small to matter, in the logarithms of a rate and of one more than a level.
constexpr double kToleranceOfRate = 0.03;
constexpr double kToleranceOfLevel = 0.04;

using Statistic = std::function<double(const Readings&)>;

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double deviation_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return std::sqrt(sum / std::max(static_cast<double>(values.size()) - 1, 1.0));
}

std::vector<double> logarithms_of(std::vector<double> levels) {
  for (double& level : levels) level = std::log1p(level);
  return levels;
}

/// Decides whether an observed statistic could be one more replication's.
class Judge {
 public:
  Judge(const ReadingTimes& times, std::size_t queues, double replications) : times_(times) {
    const auto tests = static_cast<double>((3 + kQuarters) * std::max<std::size_t>(queues, 1));
    const double normal =
        boost::math::quantile(boost::math::complement(Normal(), kChanceOfFalseAlarm / (2 * tests)));
    // A deviation from few replications is often too small.
    reach_ = normal * (1 + 2 / replications);
  }

  void judge(ComparedQueue& queue) const {
    const double span = times_.span();
    if (span > 0) {
      queue.acks = figure_of(queue, [span](const Readings& readings) {
        return readings.acked.empty() ? kNull : readings.acks() / span;
      });
    }
    queue.ready = figure_of(queue, [](const Readings& one) { return mean_of(one.ready); });
    queue.unacked = figure_of(queue, [](const Readings& one) { return mean_of(one.unacked); });
    if (times_.at.size() < kFewestReadings) return;

    if (!queue.observed.acked.empty()) {
      // Either end of a counter can be late, and a count of a few varies by its root.
      const double noise =
          std::hypot(0.4 * times_.age / span, 0.5 / std::sqrt(queue.observed.acks() + 1));
      queue.acks.fits = agrees(
          queue, [](const Readings& one) { return std::log1p(one.acks()); }, noise,
          kToleranceOfRate);
    }
    queue.ready.fits = level_agrees(queue, [](const Readings& one) { return one.ready; });
    queue.unacked.fits = level_agrees(queue, [](const Readings& one) { return one.unacked; });
    for (std::size_t quarter = 0; quarter < kQuarters; ++quarter) {
      if (times_.at.size() < kQuarters * kFewestReadings) break;
      const auto held = [quarter](const Readings& one) {
        std::vector<double> levels;
        const std::size_t count = one.ready.size();
        for (std::size_t i = quarter * count / kQuarters; i < (quarter + 1) * count / kQuarters;
             ++i)
          levels.push_back(one.ready[i] + one.unacked[i]);
        return levels;
      };
      queue.fits_over_time = queue.fits_over_time && level_agrees(queue, held, kQuarters);
    }
  }

 private:
  static std::vector<double> simulated_values(const ComparedQueue& queue,
                                              const Statistic& statistic) {
    std::vector<double> values(queue.simulated.size());
    std::ranges::transform(queue.simulated, values.begin(), statistic);
    return values;
  }

  static ComparedFigure figure_of(const ComparedQueue& queue, const Statistic& statistic) {
    const std::vector<double> values = simulated_values(queue, statistic);
    const auto [low, high] = std::ranges::minmax(values);
    return {statistic(queue.observed), mean_of(values), {low, high}};
  }

  /// `noise` is the least that the statistic can be taken to vary by chance.
  [[nodiscard]] bool agrees(const ComparedQueue& queue, const Statistic& statistic, double noise,
                            double tolerance) const {
    const std::vector<double> values = simulated_values(queue, statistic);
    return std::abs(statistic(queue.observed) - mean_of(values)) <=
           reach_ * std::max(deviation_of(values), noise) + tolerance;
  }

  [[nodiscard]] bool level_agrees(const ComparedQueue& queue,
                                  const std::function<std::vector<double>(const Readings&)>& levels,
                                  double leeway = 1) const {
    const std::vector<double> observed = logarithms_of(levels(queue.observed));
    const double noise = deviation_of(observed) / std::sqrt(static_cast<double>(observed.size()));
    return agrees(
        queue, [&](const Readings& one) { return mean_of(logarithms_of(levels(one))); }, noise,
        leeway * kToleranceOfLevel);
  }

  const ReadingTimes& times_;
  double reach_ = 0;
};

bool is_idle(const Readings& readings) {
  return readings.acks() == 0 && mean_of(readings.ready) + mean_of(readings.unacked) == 0;
}

std::vector<std::string> missing_from(const std::vector<const ObservedQueue*>& compared,
                                      const Observations& observations) {
  const std::set<const ObservedQueue*> present(compared.begin(), compared.end());
  std::vector<std::string> names;
  for (const ObservedQueue& queue : observations.queues) {
    if (!present.contains(&queue) && queue.delivered.increase() + queue.got.increase() > 0)
      names.push_back(queue.id.name);
  }
  return names;
}

/// Chooses the replications, and cuts the period short if even the fewest would cost too much.
void keep_to_budget(Comparison& comparison, Scenario& scenario,
                    const std::vector<const ObservedQueue*>& queues) {
  std::vector<double>& times = comparison.times.at;
  double deliveries = 0;
  for (const ObservedQueue* queue : queues) deliveries += queue->delivered.increase();
  scenario.duration = to_duration(times.back() * kSecond);
  const Cost cost = cost_of(scenario, deliveries);
  const auto readings = static_cast<double>(times.size() * queues.size());
  const double runs = kBudgetOfComparison / (cost.of_messages + cost.of_setting_up + readings);
  comparison.replications = static_cast<std::uint32_t>(std::clamp(runs, kFewestRuns, kMostRuns));
  const double end = times.back() * runs / kFewestRuns;
  for (; times.size() > kFewestReadings && times.back() > end; times.pop_back())
    comparison.is_cut_short = true;
  prepare_for_readings(scenario, to_duration(times.back() * kSecond));
}

}  // namespace

std::vector<std::string> ComparedQueue::misfits() const {
  std::vector<std::string> names;
  if (!acks.fits) names.emplace_back("acks");
  if (!ready.fits) names.emplace_back("ready");
  if (!unacked.fits) names.emplace_back("unacked");
  if (names.empty() && !fits_over_time) names.emplace_back("timing");
  return names;
}

std::size_t Comparison::misfit_count() const {
  return std::ranges::count_if(queues,
                               [](const ComparedQueue& queue) { return !queue.misfits().empty(); });
}

Comparison::Verdict Comparison::verdict() const {
  if (times.at.size() < kFewestReadings || queues.empty()) return Verdict::cannot_tell;
  return misfit_count() == 0 ? Verdict::fits : Verdict::does_not_fit;
}

Comparison compare_with_observations(Scenario scenario, const Observations& observations,
                                     const RunnerOptions& options) {
  std::vector<std::string> ids;
  std::vector<const ObservedQueue*> observed;
  for (const auto& [id, queue] : observed_by_id(scenario, observations)) {
    ids.push_back(id);
    observed.push_back(queue);
  }
  Comparison comparison{.times = reading_times(observed, observations),
                        .missing_queues = missing_from(observed, observations)};
  if (comparison.times.at.empty()) return comparison;
  keep_to_budget(comparison, scenario, observed);

  std::vector<std::vector<Readings>> replications(comparison.replications);
  for_each_index(replications.size(), options, [&](std::size_t index) {
    replications[index] =
        simulated_readings(scenario, static_cast<std::uint32_t>(index), ids, comparison.times);
  });
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ComparedQueue queue{.id = ids[i],
                        .observed = observed_readings(*observed[i], comparison.times)};
    for (std::vector<Readings>& readings : replications)
      queue.simulated.push_back(std::move(readings[i]));
    if (is_idle(queue.observed) && std::ranges::all_of(queue.simulated, is_idle)) {
      ++comparison.idle_queues;
    } else {
      comparison.queues.push_back(std::move(queue));
    }
  }

  const Judge judge(comparison.times, comparison.queues.size(), comparison.replications);
  for (ComparedQueue& queue : comparison.queues) judge.judge(queue);
  std::ranges::stable_sort(comparison.queues, std::greater(), [](const ComparedQueue& queue) {
    return std::pair(!queue.misfits().empty(), queue.ready.observed + queue.unacked.observed);
  });
  return comparison;
}

}  // namespace brokersim::capture
