#include "sim/experiment/experiment.hpp"

#include <algorithm>
#include <string>

#include "sim/experiment/plans.hpp"

namespace brokersim {

Experiment Experiment::as_written(const ScenarioFile& file) { return {file, {plan_run(file)}}; }

Experiment Experiment::comparison(const ScenarioFile& file, const std::vector<Axis>& axes) {
  const ScenarioFile compared = with_variants_to_compare(file, axes);
  return {compared, plan_variants(compared)};
}

bool ExperimentResult::meets_expectations() const {
  return std::ranges::all_of(runs, &RunResult::meets_expectations);
}

ExperimentResult run_experiment(const Experiment& experiment, const RunnerOptions& options) {
  ExperimentResult result{experiment.file};
  if (experiment.precision) {
    result.runs = run_to_precision(experiment.plans, *experiment.precision, options);
    const std::string count = std::to_string(result.runs.front().plan.scenario.replications);
    result.file = result.file.with({parse_override("replications=" + count, "--precision")});
  } else {
    result.runs = run_all(experiment.plans, options);
  }
  compare_with_first(result.runs);
  return result;
}

}  // namespace brokersim
