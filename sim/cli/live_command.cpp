#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "sim/cli/command_output.hpp"
#include "sim/cli/commands.hpp"
#include "sim/cli/target_options.hpp"
#include "sim/experiment/runner.hpp"
#include "sim/results/tables.hpp"
#include "sim/results/topology_table.hpp"
#include "sim/terminal/live_view.hpp"
#include "sim/terminal/progress_bar.hpp"
#include "sim/terminal/results_view.hpp"

namespace brokersim::cli {
namespace {

struct LiveOptions : SimulationOptions {
  TargetOptions target;
};

RunPlan named(RunPlan plan, std::string name) {
  plan.name = std::move(name);
  return plan;
}

/// Overrides for the clients that ask for a longer heartbeat than the broker agrees to.
std::vector<Override> lowered_heartbeats(const Scenario& scenario, const live::Target& target) {
  std::map<std::string, Duration> wanted;
  Duration longest = 0;
  const auto add = [&](const std::string& section, const ClientSpec& client) {
    wanted[section + client.id] = client.heartbeat;
    longest = std::max(longest, client.heartbeat);
  };
  for (const ProducerSpec& producer : scenario.producers) add("producers.", producer.client);
  for (const ConsumerSpec& consumer : scenario.consumers) add("consumers.", consumer.client);
  const Duration agreed = live::negotiate_heartbeat(target, longest);
  std::vector<Override> overrides;
  for (const auto& [client, heartbeat] : wanted) {
    if (heartbeat <= agreed) continue;
    overrides.push_back(
        {client + ".heartbeat", fmt::format("{}s", agreed / kSecond), origin_named("live")});
  }
  return overrides;
}

live::LiveResult play_with_progress(const RunPlan& plan, const live::Target& target) {
  ProgressBar bar;
  return live::play(plan, target, bar.callback());
}

ExitStatus run_live(const LiveOptions& options) {
  ScenarioFile file = options.read_best_guess().without_imported_limits();
  // A live replication runs in real time, so the default is one and not five.
  if (!file.states("replications")) file = file.with({parse_override("replications=1", "live")});
  RunPlan plan = plan_run(file);
  live::check_playable(plan.scenario, origin_named(options.scenario));
  const live::Target target = options.target.read();
  CommandOutput output(options, list_of({plan}));

  // The file is changed, so that the scenario in the result folder repeats the simulated run.
  if (const auto overrides = lowered_heartbeats(plan.scenario, target); !overrides.empty()) {
    file = file.with(overrides);
    plan = plan_run(file);
    plan.scenario.warnings.push_back(
        {"lower-heartbeat", "live",
         fmt::format("The broker allows a heartbeat of at most {}, so both runs use that for the "
                     "clients that ask for more.",
                     overrides.front().value)});
  }
  const RunPlan real = named(plan, "real");
  const RunPlan simulated = named(plan, "simulated");

  // First, so that a scenario which runs away does so here and not on the broker.
  std::vector<RunResult> runs = run_all({simulated}, {options.jobs});
  live::LiveResult played = play_with_progress(real, target);
  runs.insert(runs.begin(), std::move(played.run));
  compare_with_first(runs);

  if (options.json) {
    print_failures(output.page(), runs);
  } else {
    print_live_results(output.page(), runs, played.broker);
    output.page().line();
    output.page().line(
        "A client cannot see policies that change only speed, such as ha-mode; none was checked.",
        Tone::faint);
  }
  if (ResultFolder* folder = output.folder()) {
    folder->write_scenario(file.portable());
    write_curve_tables(folder->draft(), runs);
    write_topology_table(folder->draft(), list_of({real, simulated}));
  }
  Summary summary = summary_of("live", runs);
  summary.heading["broker"] = played.broker;
  output.deliver(summary, list_of({simulated}));
  const bool all_hold = std::ranges::all_of(runs, &RunResult::meets_expectations);
  return all_hold ? ExitStatus::done : ExitStatus::expectation_failed;
}

}  // namespace

void add_live_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command =
      app.add_subcommand("live", "Play a scenario on a real broker, beside its simulation");
  command->footer(
      "Examples:\n"
      "  brokersim live orders.yaml --url amqp://localhost -o results\n"
      "  brokersim live orders.yaml --set duration=30s --set broker.profile=ours.yaml");
  auto options = std::make_shared<LiveOptions>();
  options->add_to(*command);
  options->target.add_to(*command);
  command->callback([options, &status] { status = run_live(*options); });
}

}  // namespace brokersim::cli
