#include <fmt/format.h>

#include <memory>

#include "sim/cli/command_output.hpp"
#include "sim/cli/commands.hpp"
#include "sim/experiment/tuning.hpp"
#include "sim/results/topology_table.hpp"
#include "sim/terminal/points_view.hpp"
#include "sim/terminal/progress_bar.hpp"
#include "sim/terminal/results_view.hpp"

namespace brokersim::cli {
namespace {

struct TuneOptions : SimulationOptions {
  std::optional<std::string> minimize;
  std::optional<std::string> maximize;
  bool bisect = false;

  [[nodiscard]] std::string goal() const { return minimize ? "minimize" : "maximize"; }
  [[nodiscard]] const std::string& values() const { return minimize ? *minimize : *maximize; }
};

Tuning tune_with_progress(const ScenarioFile& file, const Search& search, unsigned jobs) {
  ProgressBar bar("at most ");
  return tune(file, search, {jobs, bar.callback()});
}

Summary summary_of_tuning(const Scenario& scenario, const TuneOptions& options,
                          const Search& search, const Tuning& tuning) {
  Summary summary{summary_heading("tune", scenario), tuning.trials.size(), [&](std::size_t index) {
                    const auto& [run, confirms] = tuning.trials[index];
                    Json entry = summary_entry(run);
                    if (confirms) entry["seed"] = run.plan.scenario.seed;
                    return entry;
                  }};
  summary.heading["axes"] = Json::array({search.axis.path});
  summary.heading["search"] = {{options.goal(), options.values()}, {"bisect", search.bisect}};
  const auto value_of = [&](std::optional<std::size_t> trial) {
    return trial ? parameters_of(tuning.trials[*trial].run.plan.parameters) : Json();
  };
  summary.heading["best"] = value_of(tuning.best);
  if (tuning.has_range) {
    summary.heading["best_in_some"] = value_of(tuning.best_in_some);
    summary.heading["best_in_all"] = value_of(tuning.best_in_all);
  }
  return summary;
}

void print_range_of_answer(Page& page, const Tuning& tuning) {
  if (!tuning.best_in_some) return;
  const auto value_of = [&](std::size_t trial) {
    return tuning.trials[trial].run.plan.parameters.front().value;
  };
  if (tuning.best_in_all == tuning.best_in_some) {
    page.item("Range:", Tone::good, "the answer is the same in every alternative.");
    return;
  }
  page.item("Range:", Tone::caution,
            fmt::format("{} holds in the most favourable alternative, and {} in all of them.",
                        value_of(*tuning.best_in_some),
                        tuning.best_in_all ? value_of(*tuning.best_in_all) : "no value tried"));
}

void print_answer(Page& page, const Search& search, const Tuning& tuning) {
  if (!tuning.best) {
    page.item("No answer:", Tone::bad,
              fmt::format("no value of {} that was tried meets every expectation twice{}.",
                          search.axis.path, tuning.has_range ? " at the best guess" : ""));
    print_range_of_answer(page, tuning);
    print_failures(page, {tuning.trials.back().run});
    return;
  }
  const bool minimizes = search.goal == Search::Goal::minimize;
  const std::string& value = tuning.trials[*tuning.best].run.plan.parameters.front().value;
  const bool is_at_edge =
      value == (minimizes ? search.axis.values.front() : search.axis.values.back()).value;
  page.item(
      tuning.has_range ? "Best guess:" : "Best:", Tone::good,
      fmt::format("{}={} is the {} value at which every expectation holds, and holds again on "
                  "fresh seeds.{}",
                  search.axis.path, value, minimizes ? "least" : "greatest",
                  is_at_edge ? " The range ends there, so one beyond it may do too." : ""));
  print_range_of_answer(page, tuning);
  print_warnings(page, {tuning.trials[*tuning.best].run});
}

/// Whole steps would say little about headroom, so a range of `load` gets finer ones by default.
std::string with_default_step(const TuneOptions& options) {
  const std::string& values = options.values();
  const bool is_bare_range = values.starts_with("load=") &&
                             values.find("..") != std::string::npos &&
                             values.find_first_of(":,%") == std::string::npos;
  if (!is_bare_range) return values;
  return values + (options.bisect ? ":0.01" : ":0.1");
}

ExitStatus run_tune(const TuneOptions& options) {
  const Search search{options.minimize ? Search::Goal::minimize : Search::Goal::maximize,
                      parse_axis(with_default_step(options), "--" + options.goal()),
                      options.bisect};
  const ScenarioFile file = options.read_scenario();
  const Scenario scenario = file.load();
  CommandOutput output(options, plan_points(file, Grid({search.axis}), {0}));
  const Tuning tuning = tune_with_progress(file, search, options.jobs);
  const Summary summary = summary_of_tuning(scenario, options, search, tuning);

  Page& page = output.page();
  if (!options.json) {
    const PointsView view(scenario, {search.axis}, summary);
    print_heading(page, scenario);
    view.print_table(page);
    page.line();
    view.print_limits(page);
  }
  if (!options.json || !tuning.best) print_answer(page, search, tuning);

  const PlanList answer =
      list_of({tuning.trials[tuning.best.value_or(tuning.trials.size() - 1)].run.plan});
  if (ResultFolder* folder = output.folder()) {
    folder->write_scenario(file.portable());
    write_topology_table(folder->draft(), answer);
  }
  output.deliver(summary, answer);
  return tuning.best ? ExitStatus::done : ExitStatus::expectation_failed;
}

}  // namespace

void add_tune_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command = app.add_subcommand(
      "tune", "Find the least or greatest value at which every expectation holds");
  command->footer(
      "Examples:\n"
      "  brokersim tune orders.yaml --minimize consumers.workers.count=1..32\n"
      "  brokersim tune orders.yaml --maximize load=1..5\n"
      "  brokersim tune orders.yaml --maximize producers.shop.rate=100/s..5000/s:50 --bisect");
  auto options = std::make_shared<TuneOptions>();
  options->add_to(*command);
  CLI::Option_group* goal = command->add_option_group("Goal");
  goal->add_option("--minimize", options->minimize, "Try these values from the least")
      ->type_name("PATH=LOW..HIGH");
  goal->add_option("--maximize", options->maximize, "Try these values from the greatest")
      ->type_name("PATH=LOW..HIGH");
  goal->require_option(1);
  command->add_flag("--bisect", options->bisect,
                    "Halve the range; assumes that the values which hold are all at one end");
  command->callback([options, &status] { status = run_tune(*options); });
}

}  // namespace brokersim::cli
