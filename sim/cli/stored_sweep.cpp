#include "sim/cli/stored_sweep.hpp"

#include <algorithm>

#include "sim/results/topology_table.hpp"
#include "sim/terminal/points_view.hpp"
#include "sim/terminal/results_view.hpp"

namespace brokersim::cli {

StoredSweep::StoredSweep(const ScenarioFile& file, Shard shard, const OutputOptions& options)
    : options_(options),
      file_(file),
      grid_(file.sweep()),
      shard_(shard),
      points_(shard.points(grid_.size())),
      plans_(plan_points(file, grid_, points_)),
      output_(options, plans_) {}

void StoredSweep::start_folder(const SweepLabel& label) {
  ResultFolder& results = *folder();
  results.begin_sweep_draft();
  results.write_scenario(file_.portable());
  write_topology_table(results.draft(), {std::min<std::size_t>(plans_.count, 1), plans_.at});
  label.write(results.draft());
  store_ = PointStore(results.draft() / "points");
}

void StoredSweep::resume_or_start_folder(const SweepLabel& label, bool must_resume) {
  ResultFolder& results = *folder();
  // Forgetting --resume must not cost the points that an interrupted sweep has stored.
  if (results.resume_sweep_draft(label)) {
    store_ = PointStore(results.draft() / "points");
    return;
  }
  const std::optional<SweepLabel> finished = SweepLabel::read(results.path());
  if (finished == label && must_resume && exists(results.path() / "points")) {
    results.keep_results();
    store_ = PointStore(results.path() / "points");
    return;
  }

  const Origin origin = origin_named("-o " + results.path().string());
  const std::optional<SweepLabel> unfinished = SweepLabel::read(sweep_draft_in(results.path()));
  for (const std::optional<SweepLabel>& other : {unfinished, finished}) {
    if (!other || other == label || !label.mismatch(*other).empty()) continue;
    throw InputError(origin, "it holds shard " + other->shard.text() + " of this sweep",
                     "give each shard a folder of its own");
  }
  const std::optional<SweepLabel>& earlier = unfinished ? unfinished : finished;
  const std::string mismatch = earlier ? label.mismatch(*earlier) : "another command";
  if (must_resume && !mismatch.empty() && (earlier || exists(results.path() / "summary.json"))) {
    throw InputError(origin, "cannot resume: its results are from " + mismatch,
                     "repeat the command that began it, or leave out --resume to begin anew");
  }
  start_folder(label);
}

ExitStatus StoredSweep::finish() {
  const Scenario scenario = file_.load();
  Summary summary{summary_heading("sweep", scenario), points_.size(),
                  [this](std::size_t index) { return store_.entry(points_[index]); }};
  for (const Axis& axis : grid_.axes()) summary.heading["axes"].push_back(axis.path);
  if (shard_.count > 1) summary.heading["shard"] = shard_.text();

  const PointsView view(scenario, grid_.axes(), summary);
  Page& page = output_.page();
  if (!options_.json) {
    print_heading(page, scenario);
    view.print_table(page);
    view.print_verdict(page);
    view.print_warnings(page);
  } else if (!view.all_pass()) {
    view.print_verdict(page);
  }
  output_.deliver(summary, plans_);
  if (view.hit_limit()) return ExitStatus::failed;
  return view.all_pass() ? ExitStatus::done : ExitStatus::expectation_failed;
}

}  // namespace brokersim::cli
