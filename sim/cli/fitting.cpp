#include "sim/cli/fitting.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>

#include "sim/capture/describe/scenario_text.hpp"
#include "sim/capture/fit/comparison_view.hpp"
#include "sim/capture/fit/fit_wording.hpp"
#include "sim/capture/fit/inference.hpp"
#include "sim/cli/plotter.hpp"
#include "sim/cli/simulation_options.hpp"
#include "sim/results/replace_file.hpp"
#include "sim/terminal/progress_bar.hpp"

namespace brokersim::cli {
namespace {

template <typename Work>
auto with_progress(const FitOptions& options, const Work& work) {
  static_cast<void>(std::fflush(stdout));
  ProgressBar bar;
  return work(RunnerOptions{options.jobs, bar.callback()});
}

/// An earlier plot goes first, so that it is never taken for this fit's.
void write_fit(const std::filesystem::path& folder, const std::string& json) {
  write_by_draft(folder / "fit.json", folder / ".brokersim-fit", json, [&] {
    for (const char* plot : {"fit.png", "fit.svg"}) std::filesystem::remove(folder / plot);
  });
}

}  // namespace

void FitOptions::add_to(CLI::App& command) {
  add_jobs_to(command, jobs);
  command.add_flag("--no-plots", no_plots, "Do not draw fit.png and fit.svg");
}

void write_fitted_scenario(capture::CaptureFolder& folder,
                           const capture::Observations& observations,
                           const std::vector<Override>& given, const FitOptions& options,
                           Page& page) {
  const capture::Description description = capture::describe(observations);
  const std::vector<capture::Unknown> unknowns =
      capture::agreeing_with(given, capture::unknowns(description));
  for (const auto& [name, text] : capture::side_files(description)) folder.write(name, text);
  const ScenarioFile draft = ScenarioFile::from_text(capture::scenario_text(description),
                                                     folder.path() / kCapturedScenario);
  const capture::Inference inference = with_progress(options, [&](const RunnerOptions& runner) {
    return capture::infer(draft, observations, unknowns, runner);
  });
  folder.write(kCapturedScenario,
               capture::scenario_text(description, inference.findings) + inference.ranges);
  capture::print_pool_fits(page, inference.pools, unknowns);
}

capture::Comparison::Verdict show_fit(const std::filesystem::path& folder, const ScenarioFile& file,
                                      const capture::Observations& observations,
                                      const FitOptions& options, Page& page) {
  const Scenario scenario = file.load();
  const capture::Comparison comparison = with_progress(options, [&](const RunnerOptions& runner) {
    return capture::compare_with_observations(scenario, observations, runner);
  });
  const std::string json = capture::comparison_json(comparison, scenario.name);
  write_fit(folder, json);
  if (options.json) {
    fmt::print("{}", json);
  } else {
    capture::print_comparison(page, comparison);
  }
  if (options.no_plots || comparison.queues.empty()) return comparison.verdict();
  static_cast<void>(std::fflush(stdout));
  try {
    draw_fit(folder);
    if (!options.json) page.line("The plot is " + (folder / "fit.png").string());
  } catch (const std::runtime_error& error) {
    Page(stderr).item("No plot:", Tone::caution, error.what());
  }
  return comparison.verdict();
}

}  // namespace brokersim::cli
