#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

#include "sim/cli/commands.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/advice/check.hpp"
#include "sim/scenario/advice/route.hpp"

namespace brokersim::cli {

void add_route_command(CLI::App& app, ExitStatus& /*status*/) {
  struct Options {
    std::string file;
    RouteQuestion question;
    std::vector<std::string> settings;
  };
  const auto options = std::make_shared<Options>();
  RouteQuestion& question = options->question;
  CLI::App* command = app.add_subcommand("route", "Say where a message goes, and why");
  command->footer(
      "Examples:\n  brokersim route definitions.json --exchange orders --key order.eu.created\n  "
      "brokersim route orders.yaml --exchange reports --header format=pdf");
  command->add_option("FILE", options->file, "A scenario, or whatever `import` reads")->required();
  command->add_option("--exchange", question.exchange,
                      "Where it is published; else the default exchange");
  command->add_option("--key", question.key, "Its routing key");
  command->add_option("--header", question.headers, "One of its headers")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command->add_option_function<std::string>(
      "--vhost", [&question](const std::string& name) { question.vhost = name; },
      "The virtual host, if the exchange does not tell");
  command->add_option("--set", options->settings, "Override a value of the scenario")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  command->callback([options] {
    const Scenario scenario = load_scenario_or_definitions(
        options->file, parse_overrides(options->settings, "--set"), options->question.vhost);
    fmt::print("{}", printable_lines(describe_route(scenario, options->question)));
  });
}

}  // namespace brokersim::cli
