#pragma once

#include <optional>
#include <vector>

#include "sim/experiment/precision.hpp"
#include "sim/experiment/runner.hpp"

// What a front end calls to run a scenario. It reads no options, prints nothing and writes no file.

namespace brokersim {

/// A scenario file, and the runs to make of it. Making one checks all of them, and runs none.
struct Experiment {
  /// The scenario as it is written. Throws InputError.
  static Experiment as_written(const ScenarioFile& file);
  /// Its variants side by side, or those of `axes`. Throws InputError.
  static Experiment comparison(const ScenarioFile& file, const std::vector<Axis>& axes = {});

  ScenarioFile file;
  std::vector<RunPlan> plans;
  /// Without it, each run has the scenario's number of replications.
  std::optional<Precision> precision;
};

struct ExperimentResult {
  /// Running this again gives the same figures, also where a precision chose the replications.
  ScenarioFile file;
  /// In the order of the plans, and each compared with the first.
  std::vector<RunResult> runs;

  [[nodiscard]] bool meets_expectations() const;
};

/// Throws InputError, LimitExceeded, or whatever `options.on_progress` throws.
ExperimentResult run_experiment(const Experiment& experiment, const RunnerOptions& options = {});

}  // namespace brokersim
