#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

#include "sim/cli/commands.hpp"
#include "sim/experiment/plans.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/advice/check.hpp"

namespace brokersim::cli {

void add_check_command(CLI::App& app, ExitStatus& /*status*/) {
  struct Options {
    std::string file;
    std::vector<std::string> settings;
  };
  const auto options = std::make_shared<Options>();
  CLI::App* command =
      app.add_subcommand("check", "Validate a scenario or a topology, and warn of known traps");
  command->footer("Examples:\n  brokersim check orders.yaml\n  brokersim check definitions.json");
  command->add_option("FILE", options->file, "A scenario, or whatever `import` reads")->required();
  command->add_option("--set", options->settings, "Override a value of the scenario")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  command->callback([options] {
    // A plan also knows which metrics exist.
    const auto load = [](const ScenarioFile& file, const Variant* variant) {
      return (variant != nullptr ? plan_variant(file, *variant) : plan_run(file)).scenario;
    };
    fmt::print("{}", printable_lines(check_file(
                         options->file, parse_overrides(options->settings, "--set"), load)));
  });
}

}  // namespace brokersim::cli
