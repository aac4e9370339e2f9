#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "sim/results/file_list.hpp"
#include "sim/results/folder_lock.hpp"
#include "sim/results/summary.hpp"
#include "sim/scenario/scenario_file.hpp"

namespace brokersim {

struct SweepLabel;

/// The folder of `-o`, which no other command can write in while this lives. Files are written to
/// a draft inside it, and replace earlier results only once all are whole. Files that brokersim did
/// not write are never touched.
class ResultFolder {
 public:
  /// Makes the folder if need be, and tidies up after any command that was killed in it. Throws
  /// InputError, at `origin`, if it cannot be written or another command is at work there.
  ResultFolder(std::filesystem::path path, Origin origin);
  ~ResultFolder();
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // These throw InputError if a user's file would be replaced, or be taken for a result.
  /// For the files that any result may have.
  void require_room_for_results() const;
  void require_room_for_plots() const;
  void require_room_for(const FileNames& names) const;

  /// Where to write. It is created on first use, and anew after it is published.
  const std::filesystem::path& draft();

  /// A sweep's draft outlives a command that is interrupted, and holds the finished points.
  /// That of another sweep is set aside.
  void begin_sweep_draft();
  /// False if the folder has no draft of that sweep.
  bool resume_sweep_draft(const SweepLabel& label);
  /// The drafts of interrupted sweeps.
  [[nodiscard]] std::vector<std::filesystem::path> unfinished_sweeps() const;

  void write_summary(const Summary& summary);
  void write_scenario(const PortableScenario& scenario);
  /// The draft takes the place of all earlier results.
  void publish();
  /// The draft takes the place of the earlier plots.
  void publish_plots();

  /// From now on, publishing adds to the sweep that is there.
  void keep_results() { keeps_results_ = true; }
  /// For `plot`: where no list says otherwise, a file with a plot's name is an earlier plot.
  void adopt_unlisted_plots() { adopts_plots_ = true; }

 private:
  [[nodiscard]] FileNames own() const;
  void set_sweep_draft_aside();
  void publish_keeping(const FileNames& own, const FileNames& kept);

  std::filesystem::path path_;
  Origin origin_;
  /// The folders that did not exist before, innermost first.
  std::vector<std::filesystem::path> created_;
  std::optional<FolderLock> lock_;
  std::filesystem::path draft_;
  bool keeps_results_ = false;
  bool adopts_plots_ = false;
};

}  // namespace brokersim
