#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "sim/chaos/fault_search.hpp"
#include "sim/cli/command_output.hpp"
#include "sim/cli/commands.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/results/output_file.hpp"
#include "sim/results/tables.hpp"
#include "sim/results/topology_table.hpp"
#include "sim/terminal/progress_bar.hpp"
#include "sim/terminal/results_view.hpp"

namespace brokersim::cli {
namespace {

using chaos::FaultSearch;
using chaos::Finding;

constexpr std::int64_t kLargestBudget = 10'000'000;

struct ChaosOptions : SimulationOptions {
  std::string budget = "200";
  chaos::FaultChoice choice;
};

Finding find_with_progress(const FaultSearch& search, std::size_t budget, unsigned jobs) {
  ProgressBar bar("at most ");
  return search.find(budget, {jobs, bar.callback()});
}

std::vector<std::string> names_of_kinds(const chaos::FaultSpace& space) {
  std::vector<std::string> names;
  std::ranges::transform(space.kinds(), std::back_inserter(names), chaos::name_of);
  return names;
}

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

void print_finding(Page& page, const FaultSearch& search, const ChaosOptions& options,
                   const Finding& finding) {
  const chaos::FaultSpace& space = search.space();
  if (!chaos::is_broken(finding.run)) {
    page.item(
        "Survived:", Tone::good,
        fmt::format("every expectation held under {} of faults ({}) on {}, {} by {}. The "
                    "figures above are without them.",
                    counted(finding.tried, "schedule"), fmt::join(names_of_kinds(space), ", "),
                    fmt::join(options.choice.targets, ", "),
                    options.choice.lasting ? "some lasting and the rest healed" : "all healed",
                    duration_text(space.heal_by())));
    return;
  }
  if (finding.faults.empty()) {
    page.item("No search:", Tone::bad, "the scenario already fails with no fault added.");
    return;
  }
  page.item("Counterexample:", Tone::bad,
            fmt::format("schedule {} broke it with {}. This is enough, in its timeline:",
                        finding.tried, counted(finding.drawn_faults, "fault")));
  for (const std::string& line : search.lines_of(finding.faults)) page.line("  - " + line);
  page.line(options.output ? "To see it again, run counterexample.yaml from the result folder."
                           : "With -o DIR, it is written as DIR/counterexample.yaml.");
}

Json heading_of_search(const FaultSearch& search, const ChaosOptions& options, std::size_t budget,
                       const Finding& finding) {
  Json counterexample;
  if (chaos::is_broken(finding.run)) {
    counterexample = {{"drawn_faults", finding.drawn_faults}, {"faults", Json::array()}};
    for (const std::string& line : search.lines_of(finding.faults)) {
      counterexample["faults"].push_back(Json::parse(value_as_json({.value = line})));
    }
  }
  return {{"search",
           {{"budget", budget},
            {"kinds", fmt::to_string(fmt::join(names_of_kinds(search.space()), ","))},
            {"targets", fmt::to_string(fmt::join(options.choice.targets, ","))},
            {"heal-by", duration_text(search.space().heal_by())},
            {"lasting", options.choice.lasting}}},
          {"schedules", finding.tried},
          {"counterexample", counterexample}};
}

ExitStatus run_chaos(const ChaosOptions& options) {
  YamlNode written_budget = YamlNode::plain(options.budget);
  written_budget.origin = origin_named("--budget");
  const std::size_t budget = integer_in<std::size_t>(1, kLargestBudget)(written_budget);
  const ScenarioFile file = options.read_best_guess();
  const FaultSearch search(file, options.choice);
  CommandOutput output(options, list_of({search.plan_with({})}));
  if (output.folder() != nullptr) output.folder()->require_room_for({"counterexample.yaml"});

  const Finding finding = find_with_progress(search, budget, options.jobs);
  const std::vector<RunResult> runs{finding.run};
  const bool has_ended = finding.run.error.empty();
  Page& page = output.page();
  if (!has_ended) {
    page.item("Cut short:", Tone::bad, finding.run.error);
  } else if (options.json) {
    print_failures(page, runs);
  } else {
    print_results(page, runs);
    page.line();
  }
  const bool is_broken = chaos::is_broken(finding.run);
  if (is_broken || !options.json) print_finding(page, search, options, finding);

  const PlanList shown = list_of({finding.run.plan});
  if (ResultFolder* folder = output.folder()) {
    folder->write_scenario(file.portable());
    if (is_broken) {
      write_file(folder->draft() / "counterexample.yaml",
                 search.file_with(finding.faults).portable().yaml);
    }
    write_curve_tables(folder->draft(), runs);
    write_topology_table(folder->draft(), shown);
  }
  Summary summary = summary_of("chaos", runs);
  summary.heading.update(heading_of_search(search, options, budget, finding));
  output.deliver(summary, shown);
  if (!has_ended) return ExitStatus::failed;
  return is_broken ? ExitStatus::expectation_failed : ExitStatus::done;
}

}  // namespace

void add_chaos_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command =
      app.add_subcommand("chaos", "Search for the fewest faults that break an expectation");
  command->footer(
      "Examples:\n"
      "  brokersim chaos orders.yaml -o results\n"
      "  brokersim chaos orders.yaml --budget 5000 --kinds crash,partition\n"
      "  brokersim chaos orders.yaml --targets 'nodes.*,consumers.workers'");
  auto options = std::make_shared<ChaosOptions>();
  options->add_to(*command);
  command->add_option("--budget", options->budget, "How many schedules to try (default: 200)")
      ->type_name("N");
  const auto add_list = [&](const char* name, std::vector<std::string>& list,
                            const std::string& help) {
    command->add_option(name, list, help)
        ->type_name("A,B")
        ->delimiter(',')
        ->allow_extra_args(false);
  };
  add_list("--kinds", options->choice.kinds,
           fmt::format("Of {} (default: all)", fmt::join(chaos::kKindNames, ", ")));
  add_list("--targets", options->choice.targets,
           "The nodes, clients, shovels and links to strike (default: nodes.*)");
  command
      ->add_option("--heal-by", options->choice.heal_by,
                   "When all faults are over (default: halfway through)")
      ->type_name("TIME");
  command->add_flag("--lasting", options->choice.lasting, "Let some faults never heal");
  command->callback([options, &status] { status = run_chaos(*options); });
}

}  // namespace brokersim::cli
