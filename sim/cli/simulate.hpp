#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "sim/cli/commands.hpp"
#include "sim/cli/simulation_options.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/results/summary.hpp"
#include "sim/terminal/results_view.hpp"

namespace brokersim::cli {

/// How a command shows its runs.
struct Presentation {
  std::function<void(Page&, const std::vector<RunResult>&)> print = print_results;
  /// Further keys for the summary's top level.
  Json heading = Json::object();
};

/// Runs the experiment, and prints and writes what the options ask for.
ExitStatus simulate(std::string_view command, const Experiment& experiment,
                    const SimulationOptions& options, const Presentation& presentation = {});

/// Shows a progress bar on a terminal.
ExperimentResult run_with_progress(const Experiment& experiment, unsigned jobs, bool wants_series);

}  // namespace brokersim::cli
