#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "sim/cli/dask.hpp"
#include "sim/cli/stored_sweep.hpp"
#include "sim/experiment/runner.hpp"
#include "sim/terminal/progress_bar.hpp"

namespace brokersim::cli {
namespace {

struct SweepOptions : SimulationOptions {
  std::vector<std::string> vary;
  bool list = false;
  std::string shard = "1/1";
  bool resume = false;
  std::optional<std::string> scheduler;
};

ScenarioFile with_grid_to_sweep(const SweepOptions& options) {
  ScenarioFile file = options.read_scenario();
  if (!options.vary.empty()) return file.with_sweep(Grid(parse_axes(options.vary)).axes());
  if (!file.sweep().empty()) return file;
  throw InputError(origin_named(options.scenario), "there is nothing to sweep",
                   "add --vary PATH=1,2,4, or a `sweep` section to the scenario");
}

/// A mistake in the last point must not wait until all the others have run.
void require_sound(const PlanList& plans) {
  for (std::size_t index = 0; index < plans.count; ++index) plans.at(index);
}

void list_points(const Grid& grid, const std::vector<std::size_t>& points, bool as_json) {
  Page page(stdout);
  Json list = Json::array();
  for (const std::size_t index : points) {
    const Variant point = grid.point(index);
    if (as_json) {
      list.push_back({{"name", point.name}, {"parameters", parameters_of(point.overrides)}});
    } else {
      page.line(point.name);
    }
  }
  if (as_json) fmt::print("{}\n", on_one_line(list));
}

/// Nothing needs tidying, since a point is stored whole or not at all.
extern "C" void say_how_to_resume(int number) {
  constexpr std::string_view kAdvice =
      "\nThe finished points are stored; --resume does the rest.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kAdvice.data(), kAdvice.size());
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void run_here(StoredSweep& sweep, const std::vector<std::size_t>& points, unsigned jobs) {
  ProgressBar bar;
  run_each(plan_points(sweep.file(), sweep.grid(), points),
           [&](std::size_t index, const RunResult& run) {
             sweep.store().put(points[index], summary_entry(run));
           },
           {jobs, bar.callback(), true});
}

ExitStatus run_sweep(const SweepOptions& options) {
  const ScenarioFile file = with_grid_to_sweep(options);
  const Shard shard = Shard::parse(options.shard);
  StoredSweep sweep(file, shard, options);
  require_sound(plan_points(file, sweep.grid(), sweep.points()));
  if (options.list) {
    list_points(sweep.grid(), sweep.points(), options.json);
    return ExitStatus::done;
  }

  const PortableScenario portable = file.portable();
  const SweepLabel label = SweepLabel::of(portable, shard);
  if (sweep.folder() != nullptr) {
    sweep.resume_or_start_folder(label, options.resume);
    static_cast<void>(std::signal(SIGINT, say_how_to_resume));
  }
  std::vector<std::size_t> left = sweep.points();
  if (std::erase_if(left, [&](std::size_t index) { return sweep.store().has(index); }) > 0) {
    fmt::print(stderr, "Resuming: {} of {} points are already done.\n",
               sweep.points().size() - left.size(), sweep.points().size());
  }
  if (options.scheduler && !left.empty()) {
    run_on_dask({*options.scheduler, portable, label, sweep.grid().size(), left,
                 std::max(options.jobs, 1U)},
                sweep.store());
  } else {
    run_here(sweep, left, options.jobs);
  }
  return sweep.finish();
}

}  // namespace

void add_sweep_command(CLI::App& app, ExitStatus& status) {
  CLI::App* command = app.add_subcommand("sweep", "Run every combination of some values");
  command->footer(
      "Examples:\n"
      "  brokersim sweep orders.yaml --vary consumers.workers.count=1..16 -o results\n"
      "  brokersim sweep orders.yaml --vary consumers.workers.prefetch=1..64:x2 \\\n"
      "      --vary network.latency=1ms,10ms -o results --resume");
  auto options = std::make_shared<SweepOptions>();
  options->add_to(*command);
  command
      ->add_option(
          "--vary", options->vary,
          "In place of the scenario's `sweep`; 1..16 and 1..64:x2 are ranges; may be repeated")
      ->type_name("PATH=A,B")
      ->allow_extra_args(false);
  command->add_flag("--list", options->list, "Check and print the points, and run none");
  command->add_option("--shard", options->shard, "Run only every N-th point, from the I-th")
      ->type_name("I/N");
  command->add_flag("--resume", options->resume, "Run only the points that DIR lacks")
      ->needs("--output");
  command->add_option("--scheduler", options->scheduler, "Hand the points to this Dask cluster")
      ->type_name("ADDRESS");
  command->callback([options, &status] { status = run_sweep(*options); });
}

}  // namespace brokersim::cli
