#include "sim/cli/simulate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/cli/command_output.hpp"
#include "sim/results/tables.hpp"
#include "sim/results/topology_table.hpp"
#include "sim/terminal/progress_bar.hpp"

namespace brokersim::cli {
namespace {

/// A run that fell short has a warning instead.
void print_precision(Page& page, const Precision& precision, const std::vector<RunResult>& runs) {
  const auto falls_short = [](const RunResult& run) {
    return std::ranges::count(run.warnings, "imprecise", &Warning::code) > 0;
  };
  if (std::ranges::any_of(runs, falls_short)) return;
  page.line();
  page.line(fmt::format("The precision of {:g}% was reached with {} replications.",
                        100 * precision.share, runs.front().plan.scenario.replications),
            Tone::good);
}

}  // namespace

ExperimentResult run_with_progress(const Experiment& experiment, unsigned jobs, bool wants_series) {
  // How many rounds a precision takes is not known beforehand, so the bar shows the current one.
  ProgressBar bar(experiment.precision ? "at least " : "");
  return run_experiment(
      experiment, {.jobs = jobs, .on_progress = bar.callback(), .wants_series = wants_series});
}

ExitStatus simulate(std::string_view command, const Experiment& experiment,
                    const SimulationOptions& options, const Presentation& presentation) {
  const PlanList list{experiment.plans.size(),
                      [&](std::size_t at) { return experiment.plans[at]; }};
  CommandOutput output(options, list);
  const ExperimentResult result =
      run_with_progress(experiment, options.jobs, output.folder() != nullptr);
  const std::vector<RunResult>& runs = result.runs;

  if (options.json) {
    print_failures(output.page(), runs);
  } else {
    presentation.print(output.page(), runs);
    if (experiment.precision) print_precision(output.page(), *experiment.precision, runs);
  }
  if (ResultFolder* folder = output.folder()) {
    folder->write_scenario(result.file.portable());
    write_curve_tables(folder->draft(), runs);
    write_topology_table(folder->draft(), list);
  }
  Summary summary = summary_of(command, runs);
  summary.heading.update(presentation.heading);
  output.deliver(summary, list);
  return result.meets_expectations() ? ExitStatus::done : ExitStatus::expectation_failed;
}

}  // namespace brokersim::cli
