#pragma once

#include <cstddef>
#include <vector>

#include "sim/cli/command_output.hpp"
#include "sim/cli/commands.hpp"
#include "sim/results/point_store.hpp"
#include "sim/results/sweep_label.hpp"

namespace brokersim::cli {

/// What `sweep` and `merge` share: a grid, or a shard of one, on its way to a summary.
class StoredSweep {
 public:
  /// The grid is the file's `sweep`.
  StoredSweep(const ScenarioFile& file, Shard shard, const OutputOptions& options);

  [[nodiscard]] const ScenarioFile& file() const { return file_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const std::vector<std::size_t>& points() const { return points_; }
  /// Null without -o.
  ResultFolder* folder() { return output_.folder(); }
  PointStore& store() { return store_; }

  /// Drafts all that describes the sweep, and no points yet. Earlier results stay until finish().
  void start_folder(const SweepLabel& label);
  /// Takes over the points that the folder has of this sweep. Throws InputError if it has another
  /// shard's or, with `must_resume`, any other results.
  void resume_or_start_folder(const SweepLabel& label, bool must_resume);
  /// Every point must be in the store.
  ExitStatus finish();

 private:
  const OutputOptions& options_;
  ScenarioFile file_;
  Grid grid_;
  Shard shard_;
  std::vector<std::size_t> points_;
  PlanList plans_;
  CommandOutput output_;
  PointStore store_;
};

}  // namespace brokersim::cli
