#include "sim/cli/simulate.hpp"

#include <algorithm>

#include "sim/cli/command_output.hpp"
#include "sim/experiment/runner.hpp"
#include "sim/results/tables.hpp"
#include "sim/results/topology_table.hpp"
#include "sim/terminal/progress_bar.hpp"

namespace brokersim::cli {
namespace {

std::vector<RunResult> run_with_progress(const std::vector<RunPlan>& plans, unsigned jobs) {
  ProgressBar bar;
  return run_all(plans, {jobs, [&bar](double share) { bar.show(share); }});
}

}  // namespace

ExitStatus simulate(std::string_view command, const ScenarioFile& file,
                    const std::vector<RunPlan>& plans, const SimulationOptions& options,
                    const Presentation& presentation) {
  const PlanList list = list_of(plans);
  CommandOutput output(options, list);
  std::vector<RunResult> runs = run_with_progress(plans, options.jobs);
  compare_with_first(runs);

  if (options.json) {
    print_failures(output.page(), runs);
  } else {
    presentation.print(output.page(), runs);
  }
  if (ResultFolder* folder = output.folder()) {
    folder->write_scenario(file.portable());
    write_curve_tables(folder->draft(), runs);
    write_topology_table(folder->draft(), list);
  }
  Summary summary = summary_of(command, runs);
  summary.heading.update(presentation.heading);
  output.deliver(summary, list);
  const bool all_hold = std::ranges::all_of(runs, &RunResult::meets_expectations);
  return all_hold ? ExitStatus::done : ExitStatus::expectation_failed;
}

}  // namespace brokersim::cli
