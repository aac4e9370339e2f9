#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "sim/cli/command_output.hpp"
#include "sim/cli/commands.hpp"
#include "sim/cli/shipped_files.hpp"
#include "sim/experiment/run_tally.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/results/tables.hpp"
#include "sim/scenario/load/readers.hpp"
#include "sim/serve/broker/served_file.hpp"
#include "sim/serve/server/server.hpp"
#include "sim/terminal/results_view.hpp"

namespace brokersim::cli {
namespace {

constexpr std::uint16_t kAmqpPort = 5672;
constexpr std::uint16_t kManagementPort = 15672;
/// More could fill a pipe that nobody reads before the URLs have come.
constexpr std::size_t kMostNotes = 20;

struct ServeOptions : OutputOptions {
  std::optional<std::string> file;
  std::vector<std::string> settings;
  std::optional<std::string> seed;
  std::optional<std::string> variant;
  std::string host = serve::ServerOptions().address;
  std::uint16_t port = kAmqpPort;
  std::optional<std::uint16_t> http_port;
  std::optional<std::string> memory_limit;
  std::optional<std::string> until;
  bool has_delay_plugin = false;

  [[nodiscard]] serve::ServedFile read_file() const {
    std::vector<Override> overrides = parse_overrides(settings, "--set");
    if (seed) overrides.push_back(parse_override("seed=" + *seed, "--seed"));
    return serve::read_served_file(file, variant, overrides);
  }

  [[nodiscard]] serve::ServerOptions for_server(const serve::ServedFile& served) const {
    serve::ServerOptions server{host, port, http_port.value_or(port == 0 ? 0 : kManagementPort)};
    server.page = shipped_page();
    if (until)
      server.until = as_positive_duration(parse_yaml_value(*until, origin_named("--until")));
    server.broker.memory_limit = served.memory_limit;
    if (memory_limit) {
      server.broker.memory_limit =
          as_byte_limit(parse_yaml_value(*memory_limit, origin_named("--memory-limit")));
    }
    server.broker.has_delay_plugin = has_delay_plugin;
    server.broker.keeps_results = output.has_value();
    return server;
  }
};

/// The others judge a run's trend or its plan, and a served run has neither.
bool applies_to_served_run(const Warning& warning) {
  constexpr std::array kCodes{"losing",  "unroutable", "discarding",   "channel-closed",
                              "missing", "skipping",   "flow-control", "slow-poll"};
  return std::ranges::count(kCodes, warning.code) > 0;
}

void write_served_results(const ScenarioFile& file, const serve::ServedResults& results,
                          CommandOutput& output) {
  RunTally tally(results.scenario);
  tally.add(results.replication);
  std::vector runs{tally.finish({.name = plan_run(file).name, .scenario = results.scenario})};
  std::erase_if(runs.front().warnings, std::not_fn(applies_to_served_run));
  const PlanList plans = list_of({runs.front().plan});

  print_results(output.page(), runs);
  ResultFolder& folder = *output.folder();
  folder.write_scenario(file.portable());
  write_curve_tables(folder.draft(), runs);
  write_topology_table(folder.draft(), plans, results.links);
  // What real clients did cannot be played again, so there is no plan to trace.
  output.deliver(summary_of("serve", runs), {});
}

void serve_until_stopped(const ServeOptions& options) {
  const serve::ServedFile served = options.read_file();
  CommandOutput output(options, {});
  // Standard output has only the line of URLs, for the program that has started this one.
  output.page() = Page(stderr);
  const auto note = [&](const std::string& text) {
    output.page().item("Note:", Tone::caution, text);
  };
  const auto announce = [&](const std::string& urls, const std::vector<std::string>& notes) {
    for (std::size_t i = 0; i < std::min(notes.size(), kMostNotes); ++i) note(notes[i]);
    if (notes.size() > kMostNotes) note(fmt::format("and {} more.", notes.size() - kMostNotes));
    if (!served.unused_keys.empty()) {
      note(fmt::format("serve plays one run, until Ctrl-C or --until, and has no use for `{}`.",
                       fmt::join(served.unused_keys, "`, `")));
    }
    fmt::print("{}\n", urls);
    static_cast<void>(std::fflush(stdout));
  };
  serve::ServerOptions server = options.for_server(served);
  server.on_warning = note;
  if (const auto results = serve::run_server(served.file, server, announce)) {
    write_served_results(served.file, *results, output);
  }
}

}  // namespace

void add_serve_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command = app.add_subcommand(
      "serve", "Be a RabbitMQ for tests, in memory, whose clock and nodes obey commands");
  command->footer(
      "Examples:\n"
      "  brokersim serve\n"
      "  brokersim serve definitions.json --port 0\n"
      "  brokersim serve outage.yaml -o results\n"
      "  curl -u guest:guest -X POST localhost:15672/sim/advance -d '{\"by\": \"30min\"}'");
  auto options = std::make_shared<ServeOptions>();
  command->add_option("FILE", options->file, "A scenario or definitions (default: an empty broker)")
      ->type_name("");
  command
      ->add_option("--port", options->port,
                   "For AMQP, and each further node has the next (default: 5672; 0 for free ones)")
      ->type_name("N");
  command
      ->add_option("--http-port", options->http_port,
                   "For HTTP (default: 15672, or a free one with --port 0)")
      ->type_name("N");
  command->add_option("--host", options->host, "The address to listen on (default: 127.0.0.1)")
      ->type_name("IP");
  command
      ->add_option("--set", options->settings, "Change one value of the scenario; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  command->add_option("--variant", options->variant, "Play this variant of the scenario")
      ->type_name("NAME");
  command->add_option("--seed", options->seed, "In place of the scenario's seed")->type_name("N");
  command
      ->add_option("--memory-limit", options->memory_limit,
                   "Block publishers above this much in messages (default: 1GB)")
      ->type_name("SIZE");
  command->add_flag("--delay-plugin", options->has_delay_plugin,
                    "Let clients declare x-delayed-message exchanges, even if FILE has none");
  command->add_option("--until", options->until, "End when the simulation's clock shows this")
      ->type_name("TIME");
  command->add_option("-o,--output", options->output, "On exit, write results, plots and a report")
      ->type_name("DIR");
  command->add_flag("--no-plots", options->no_plots, "Write the results without plots and report")
      ->needs("--output");
  command->callback([options] { serve_until_stopped(*options); });
}

}  // namespace brokersim::cli
