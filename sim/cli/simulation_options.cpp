#include "sim/cli/simulation_options.hpp"

#include <fmt/format.h>

#include "sim/scenario/limits.hpp"
#include "sim/terminal/text.hpp"

namespace brokersim::cli {

void OutputOptions::add_output_to(CLI::App& command) {
  command.add_flag("--json", json, "Print the summary as JSON, and nothing else");
  command.add_option("-o,--output", output, "Write results, plots and a report here")
      ->type_name("DIR");
  command.add_flag("--no-plots", no_plots, "Write the result folder without plots and report");
  review.add_to(command);
}

void add_jobs_to(CLI::App& command, unsigned& jobs) {
  command
      .add_option("-j,--jobs", jobs, "Threads (default: one for each core); results are the same")
      ->type_name("N")
      ->check(CLI::Range(1U, 1024U).description(""));
}

void SimulationOptions::add_overrides_to(CLI::App& command) {
  command.add_option("--set", settings, "Change one value of the scenario; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  command.add_option("--seed", seed, "In place of the scenario's seed")->type_name("N");
  command.add_option("--replications", replications, "In place of the scenario's")->type_name("N");
  add_jobs_to(command, jobs);
}

void SimulationOptions::add_to(CLI::App& command) {
  command.add_option("SCENARIO", scenario, "A scenario file, or - for standard input")
      ->required()
      ->type_name("");
  add_overrides_to(command);
  add_output_to(command);
  command.add_flag("--events", events, "Log each step of each message in DIR/events.jsonl")
      ->needs("--output");
  command.add_option("--follow", follow, "Show each step of one message, and log only that one")
      ->type_name("PRODUCER[:INSTANCE]:NUMBER");
}

ScenarioFile SimulationOptions::read_scenario() const {
  std::vector<Override> overrides = parse_overrides(settings, "--set");
  if (seed) overrides.push_back(parse_override("seed=" + *seed, "--seed"));
  if (replications) {
    overrides.push_back(parse_override("replications=" + *replications, "--replications"));
  }
  return ScenarioFile::read(scenario).with(overrides);
}

ScenarioFile SimulationOptions::read_best_guess() const {
  const ScenarioFile file = read_scenario();
  if (file.states("ranges")) {
    Page(stderr).item("Note:", Tone::caution,
                      "this command takes the scenario's best guess, and leaves out its `ranges`.");
  }
  return file.without_ranges();
}

void PrecisionOptions::add_precision_to(CLI::App& command) {
  CLI::Option* share =
      command
          .add_option("--precision", precision,
                      "Add replications until the main figures are known to this share")
          ->type_name("2%");
  command
      .add_option("--max-replications", most_replications,
                  fmt::format("Where --precision gives up (default: {})", most_replications))
      ->type_name("N")
      ->check(CLI::Range(2U, kMostReplications).description(""))
      ->needs(share);
}

std::optional<Precision> PrecisionOptions::read_precision() const {
  if (!precision) return std::nullopt;
  return Precision{parse_precision(*precision, "--precision"), most_replications};
}

std::vector<Axis> parse_axes(const std::vector<std::string>& texts) {
  std::vector<Axis> axes;
  axes.reserve(texts.size());
  for (const std::string& text : texts) axes.push_back(parse_axis(text, "--vary"));
  return axes;
}

}  // namespace brokersim::cli
