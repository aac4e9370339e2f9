#include <memory>

#include "sim/cli/simulate.hpp"
#include "sim/terminal/text.hpp"

namespace brokersim::cli {
namespace {

struct RunOptions : SimulationOptions, PrecisionOptions {};

}  // namespace

void add_run_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command = app.add_subcommand("run", "Run a scenario as it is written");
  command->footer(
      "Examples:\n"
      "  brokersim run orders.yaml -o results\n"
      "  brokersim run orders.yaml --set consumers.workers.count=8 --json\n"
      "  brokersim run orders.yaml --precision 5%\n"
      "  brokersim run orders.yaml --follow shop:17");
  auto options = std::make_shared<RunOptions>();
  options->add_to(*command);
  options->add_precision_to(*command);
  command->callback([options, &status] {
    Experiment experiment = Experiment::as_written(options->read_scenario());
    experiment.precision = options->read_precision();
    status = simulate("run", experiment, *options);
    if (options->json || experiment.file.variants().empty()) return;
    Page(stdout).line("This scenario has variants: `brokersim compare` runs and checks them.",
                      Tone::faint);
  });
}

}  // namespace brokersim::cli
