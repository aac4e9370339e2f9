#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "sim/cli/simulate.hpp"
#include "sim/experiment/plans.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/results/stored_summary.hpp"
#include "sim/review/difference_view.hpp"
#include "sim/review/junit.hpp"
#include "sim/review/markdown.hpp"
#include "sim/review/verdicts.hpp"

namespace brokersim::cli {
namespace {

struct DiffOptions : SimulationOptions {
  std::string older;
  std::string newer;
  bool fails_if_worse = false;
};

/// A result folder, a summary, or a scenario that is still to be run.
class DiffSide {
 public:
  DiffSide(const std::filesystem::path& path, SimulationOptions options) {
    const bool is_folder = is_directory(path);
    const std::filesystem::path summary = is_folder ? path / "summary.json" : path;
    const std::filesystem::path scenario = is_folder ? path / "scenario.yaml" : path;
    if (is_folder && !exists(summary) && !exists(scenario)) {
      throw InputError(origin_named(path.string()), "this folder has no results and no scenario",
                       "name a scenario, or a folder that -o wrote");
    }
    if (is_folder ? exists(summary) : lower_case(path.extension().string()) == ".json") {
      summary_ = read_summary(summary);
      if (is_folder && exists(scenario)) stored_scenario_ = scenario;
    } else {
      options.scenario = scenario.string();
      file_ = options.read_best_guess();
    }
  }

  [[nodiscard]] bool is_stored() const { return !file_; }

  /// Beside a stored comparison, a scenario runs its variants, or else those of the other.
  void plan_beside(const DiffSide& other) {
    if (!file_) return;
    if (!other.is_stored()) return plan_with_variants(*other.file_);
    if (other.summary_.heading.at("command") != "compare") {
      experiment_ = Experiment::as_written(*file_);
      return;
    }
    if (file_->variants().empty() && other.stored_scenario_)
      file_ = file_->with_variants(ScenarioFile::read(*other.stored_scenario_).variants());
    experiment_ = Experiment::comparison(*file_);
  }

  const Summary& summary(unsigned jobs) {
    if (!experiment_) return summary_;
    runs_ = run_with_progress(*experiment_, jobs, false).runs;
    return summary_ = summary_of("diff", runs_);
  }

  [[nodiscard]] std::optional<YamlNode> settings() const {
    if (file_) return parse_yaml(file_->portable().yaml, "scenario");
    return stored_scenario_ ? std::optional(read_yaml(*stored_scenario_)) : std::nullopt;
  }

 private:
  /// An outage is often a variant, so a change may do its harm only there.
  void plan_with_variants(const ScenarioFile& other) {
    experiment_ = Experiment{*file_, plan_variants(*file_)};
    const std::vector<Variant> theirs = other.variants();
    const auto is_as_written = [&](const Variant& own) {
      return own.overrides.empty() && std::ranges::any_of(theirs, [&](const Variant& variant) {
               return variant.name == own.name && variant.overrides.empty();
             });
    };
    if (std::ranges::any_of(file_->variants(), is_as_written)) return;
    std::vector<RunPlan>& plans = experiment_->plans;
    RunPlan plain = plan_run(*file_);
    if (!plans.empty() || !theirs.empty()) plain.name = "as written";
    plans.insert(plans.begin(), std::move(plain));
  }

  std::optional<ScenarioFile> file_;
  std::optional<std::filesystem::path> stored_scenario_;
  std::optional<Experiment> experiment_;
  std::vector<RunResult> runs_;
  Summary summary_;
};

/// Returns whether there were any.
bool print_new_failures(Page& page, const Summary& newer) {
  bool has_failed = false;
  for (const std::size_t index : review::judged_runs(newer)) {
    const auto [run, verdicts] = review::verdicts_in(newer.entry(index));
    for (const auto& [kind, expectation, finding] : verdicts) {
      if (kind == review::Verdict::Kind::holds) continue;
      page.item(
          "Failed:", Tone::bad,
          fmt::format("{}{}; {}", newer.runs > 1 ? "[" + run + "] " : "", expectation, finding));
      has_failed = true;
    }
  }
  return has_failed;
}

ExitStatus diff(const DiffOptions& options) {
  const Origin origin = origin_named("diff");
  DiffSide older(options.older, options);
  DiffSide newer(options.newer, options);
  const bool changes_scenario = !options.settings.empty() || options.seed || options.replications;
  if (older.is_stored() && newer.is_stored() && changes_scenario) {
    throw InputError(origin, "--set, --seed and --replications cannot change stored results",
                     "leave them out, or name each folder's scenario.yaml");
  }
  older.plan_beside(newer);
  newer.plan_beside(older);
  options.review.prepare();

  const Summary& before = older.summary(options.jobs);
  const Summary& after = newer.summary(options.jobs);
  review::Difference difference = review::difference_between(before, after);
  if (difference.runs.empty()) {
    throw InputError(origin, "the two sides have no run of the same name",
                     "name results of the same command, with the same variants or values");
  }
  if (const auto old = older.settings(), changed = newer.settings(); old && changed)
    difference.settings = review::changed_settings(*old, *changed);
  if (options.fails_if_worse && difference.has(review::FigureChange::Finding::untested) &&
      (before.heading.at("replications") == 1 || after.heading.at("replications") == 1)) {
    throw InputError(origin_named("--fail-if-worse"),
                     "one replication cannot tell worse from chance",
                     "give both sides --replications 10");
  }

  Page page(options.json ? stderr : stdout);
  if (options.json) {
    fmt::print("{}\n", on_one_line(review::json_of(difference)));
  } else {
    review::print_difference(page, difference);
  }
  const bool has_failed = print_new_failures(page, after);
  const bool is_worse =
      options.fails_if_worse && difference.has(review::FigureChange::Finding::worse);
  std::vector<review::RunVerdicts> guards;
  if (options.fails_if_worse) {
    guards.push_back({"diff",
                      {{is_worse ? review::Verdict::Kind::fails : review::Verdict::Kind::holds,
                        "no figure is worse", review::answer_of(difference).front()}}});
  }
  options.review.write([&] { return review::junit_of(after, guards); },
                       [&] { return review::markdown_of(difference, after); });
  return has_failed || is_worse ? ExitStatus::expectation_failed : ExitStatus::done;
}

}  // namespace

void add_diff_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command = app.add_subcommand(
      "diff", "Set two scenarios or result folders side by side, and say what changed");
  command->footer(
      "Examples:\n"
      "  brokersim diff before.yaml after.yaml\n"
      "  brokersim diff results/main orders.yaml --fail-if-worse --markdown comment.md");
  auto options = std::make_shared<DiffOptions>();
  command->add_option("OLD", options->older, "A scenario, a result folder or a summary.json")
      ->required()
      ->type_name("");
  command->add_option("NEW", options->newer, "The same; its expectations are checked")
      ->required()
      ->type_name("");
  options->add_overrides_to(*command);
  command->add_flag("--fail-if-worse", options->fails_if_worse,
                    "End with status 1 if a figure is worse by more than chance");
  command->add_flag("--json", options->json, "Print the differences as JSON, and nothing else");
  options->review.add_to(*command);
  command->callback([options, &status] {
    try {
      status = diff(*options);
    } catch (const Json::exception& error) {
      throw InputError(origin_named("diff"), fmt::format("a summary is damaged: {}", error.what()),
                       "run its command again");
    }
  });
}

}  // namespace brokersim::cli
