#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "sim/experiment/plans.hpp"
#include "sim/experiment/run_tally.hpp"

namespace brokersim {

struct RunnerOptions {
  /// Threads; 0 for one on each core. Results do not depend on it.
  unsigned jobs = 0;
  /// Called often, by one thread at a time, with the share that is done. It may throw, to end the
  /// experiment.
  std::function<void(double share)> on_progress;
  /// A run that hits a limit gets an `error` and the others go on. Else LimitExceeded is thrown.
  bool outlasts_limits = false;
  /// Only plots use time series, and those of thousands of queues cost more than their metrics.
  bool wants_series = true;
};

/// Spreads the replications of the plans and of their alternatives over threads. Only the plans
/// under way take memory. Each function is called by one thread at a time: `plans.at` in order, and
/// `finished` as each run ends. The first exception ends the experiment, and is thrown again here.
void run_each(const PlanList& plans,
              const std::function<void(std::size_t index, RunResult result)>& finished,
              const RunnerOptions& options = {});

/// The results are in the order of the plans.
std::vector<RunResult> run_all(const std::vector<RunPlan>& plans,
                               const RunnerOptions& options = {});

/// The same, but each plan goes on from the replications in its tally, and adds at least one.
std::vector<RunResult> run_further(const std::vector<RunPlan>& plans,
                                   std::vector<RunTally>& tallies, const RunnerOptions& options);

}  // namespace brokersim
