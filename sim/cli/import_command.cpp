#include <fmt/format.h>

#include <memory>
#include <string>

#include "sim/cli/commands.hpp"
#include "sim/scenario/advice/starter.hpp"

namespace brokersim::cli {

void add_import_command(CLI::App& app, ExitStatus& /*status*/) {
  const auto file = std::make_shared<std::string>();
  CLI::App* command =
      app.add_subcommand("import", "Print a starter scenario for a RabbitMQ topology");
  command->footer(
      "Example:\n  rabbitmqctl export_definitions definitions.json\n  brokersim import "
      "definitions.json > orders.yaml\n  brokersim run orders.yaml");
  command
      ->add_option("DEFINITIONS", *file,
                   "A definitions.json, Kubernetes manifests, Helm values, or a folder of them")
      ->required();
  command->callback([file] {
    const Starter starter = starter_scenario(*file);
    fmt::print("{}", starter.yaml);
    if (starter.left_out == 0) return;
    fmt::print(stderr,
               "Items that were ignored or invalid: {}. The starter's first lines say why.\n",
               starter.left_out);
  });
}

}  // namespace brokersim::cli
