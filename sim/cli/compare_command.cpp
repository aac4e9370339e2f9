#include <memory>

#include "sim/cli/simulate.hpp"

namespace brokersim::cli {
namespace {

struct CompareOptions : SimulationOptions, PrecisionOptions {
  std::vector<std::string> vary;
};

ExitStatus compare(const CompareOptions& options) {
  Experiment experiment = Experiment::comparison(options.read_scenario(), parse_axes(options.vary));
  experiment.precision = options.read_precision();
  return simulate("compare", experiment, options);
}

}  // namespace

void add_compare_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command = app.add_subcommand(
      "compare", "Run a scenario's variants, or else the usual alternatives, side by side");
  command->footer(
      "Examples:\n"
      "  brokersim compare orders.yaml -o results\n"
      "  brokersim compare orders.yaml --vary consumers.workers.prefetch=1,10,100");
  auto options = std::make_shared<CompareOptions>();
  options->add_to(*command);
  options->add_precision_to(*command);
  command->add_option("--vary", options->vary, "Compare these values instead; may be repeated")
      ->type_name("PATH=A,B")
      ->allow_extra_args(false);
  command->callback([options, &status] { status = compare(*options); });
}

}  // namespace brokersim::cli
