#include "sim/results/result_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "sim/results/output_file.hpp"
#include "sim/results/publishing.hpp"
#include "sim/results/sweep_label.hpp"
#include "sim/results/tables.hpp"

namespace brokersim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".brokersim-draft";

bool holds_only(const fs::path& folder, const FileNames& names) {
  return fs::is_directory(fs::symlink_status(folder)) &&
         std::ranges::all_of(entries_in(folder), [&](const fs::path& entry) {
           return names.contains(entry.filename().string());
         });
}

/// Earlier builds drew in `.plots-*` and `.report-*`.
void remove_abandoned_drafts(const fs::path& folder) {
  const bool holds_results = fs::exists(folder / "summary.json");
  for (const fs::path& entry : entries_in(folder)) {
    const std::string name = entry.filename().string();
    const bool is_of_plots =
        holds_results && name.starts_with(".plots-") && holds_only(entry, {"new", "old"});
    const bool is_of_report =
        holds_results && name.starts_with(".report-") && holds_only(entry, {"report.html"});
    // `old` is the earlier `plots`, with any files of the user's.
    if (is_of_plots && fs::exists(entry / "old") && !fs::exists(folder / "plots"))
      fs::rename(entry / "old", folder / "plots");
    std::error_code left_for_next_time;
    if (is_of_plots || is_of_report || name.starts_with(kDraftPrefix))
      fs::remove_all(entry, left_for_next_time);
  }
}

/// No two drafts have one name, so a process that outlives its command cannot write in a later one.
fs::path unused_name(const fs::path& stem) {
  return fmt::format("{}-{:08x}", stem.string(), std::random_device()());
}

}  // namespace

ResultFolder::ResultFolder(fs::path path, Origin origin)
    : path_(std::move(path)), origin_(std::move(origin)) {
  if (path_.empty())
    throw InputError(origin_, "the name is empty", "name a folder for the results");
  fs::path nearest = fs::absolute(path_);
  for (; !fs::exists(nearest); nearest = nearest.parent_path()) created_.push_back(nearest);
  if (!fs::is_directory(nearest)) {
    throw InputError(origin_, nearest.string() + " is a file", "name a folder for the results");
  }
  if (access(nearest.c_str(), W_OK) != 0) {
    throw InputError(origin_, "you may not write in " + nearest.string(), "choose another folder");
  }
  fs::create_directories(path_);
  lock_.emplace(path_, FolderLock::Purpose::write, origin_);
  finish_publishing(path_);
  remove_abandoned_drafts(path_);
}

ResultFolder::~ResultFolder() {
  std::error_code ignored;
  if (draft_.filename().string().starts_with(kDraftPrefix)) fs::remove_all(draft_, ignored);
  // This removes only empty ones.
  for (const fs::path& folder : created_) rmdir(folder.c_str());
}

FileNames ResultFolder::own() const {
  FileNames names = own_files(path_);
  if (!adopts_plots_ || names.contains(std::string(kFileListName))) return names;
  for (const std::string& name : plot_files()) {
    if (fs::is_regular_file(path_ / name)) names.insert(name);
  }
  return names;
}

void ResultFolder::require_room_for(const FileNames& names) const {
  if (const std::string name = first_in_the_way(path_, names, own()); !name.empty()) {
    throw InputError(origin_, "results would replace " + name + ", which is not a result",
                     "move it, or choose a new or empty folder");
  }
}

void ResultFolder::require_room_for_results() const {
  FileNames names{"summary.json", "summary.csv",  "timeseries.csv", "latency.csv", "instances.csv",
                  "timeline.csv", "topology.csv", "scenario.yaml",  "sweep.json"};
  // A damaged list among results is still ours.
  if (own().empty() && !read_file_list(path_)) names.emplace(kFileListName);
  // The report names all of these as what the run read.
  for (const fs::path& file : entries_in(path_ / "inputs")) {
    if (!file.filename().string().starts_with('.'))
      names.insert("inputs/" + file.filename().string());
  }
  require_room_for(names);
}

void ResultFolder::require_room_for_plots() const {
  FileNames names = plot_files();
  names.insert("report.html");
  require_room_for(names);
}

const fs::path& ResultFolder::draft() {
  if (draft_.empty()) {
    draft_ = unused_name(path_ / kDraftPrefix);
    fs::create_directory(draft_);
  }
  return draft_;
}

std::vector<fs::path> ResultFolder::unfinished_sweeps() const {
  std::vector<fs::path> drafts = entries_in(path_);
  std::erase_if(drafts, [](const fs::path& entry) {
    return !entry.filename().string().starts_with(sweep_draft_in({}).string()) ||
           !SweepLabel::read(entry);
  });
  std::ranges::sort(drafts);
  return drafts;
}

void ResultFolder::set_sweep_draft_aside() {
  const fs::path current = sweep_draft_in(path_);
  if (!fs::exists(current)) return;
  if (SweepLabel::read(current) && !point_files(current).empty()) {
    fs::rename(current, unused_name(current));
    return;
  }
  // The label goes first, so that a kill cannot leave it on a part of its draft.
  fs::remove(current / "sweep.json");
  fs::remove_all(current);
}

void ResultFolder::begin_sweep_draft() {
  FileNames names = point_files(path_);
  if (!fs::is_directory(path_ / "points")) names.insert("points");
  require_room_for(names);
  set_sweep_draft_aside();
  draft_ = sweep_draft_in(path_);
  fs::create_directories(draft_ / "points");
}

bool ResultFolder::resume_sweep_draft(const SweepLabel& label) {
  const std::vector<fs::path> drafts = unfinished_sweeps();
  const auto found = std::ranges::find_if(
      drafts, [&](const fs::path& draft) { return SweepLabel::read(draft) == label; });
  if (found == drafts.end()) return false;
  draft_ = sweep_draft_in(path_);
  if (*found != draft_) {
    set_sweep_draft_aside();
    fs::rename(*found, draft_);
  }
  fs::remove(draft_ / "events.jsonl");
  return true;
}

void ResultFolder::write_summary(const Summary& summary) {
  OutputFile file(draft() / "summary.json");
  format_summary(summary, [&](std::string_view text) { file.write(text); });
  file.close();
  write_summary_table(draft(), summary);
}

void ResultFolder::write_scenario(const PortableScenario& scenario) {
  write_file(draft() / "scenario.yaml", scenario.yaml);
  for (const auto& [source, name] : scenario.attachments) {
    fs::create_directories((draft() / name).parent_path());
    fs::copy_file(source, draft() / name);
  }
}

void ResultFolder::publish_keeping(const FileNames& own, const FileNames& kept) {
  publish_draft(path_, draft(), own, kept);
  draft_.clear();
}

void ResultFolder::publish() {
  FileNames earlier = own();
  if (keeps_results_) earlier.merge(point_files(path_));
  publish_keeping(earlier, keeps_results_ ? earlier : FileNames());
}

void ResultFolder::publish_plots() {
  require_room_for(files_below(draft()));
  const FileNames earlier = own();
  FileNames kept = earlier;
  std::erase_if(kept, [](const std::string& name) { return name.starts_with("plots/"); });
  publish_keeping(earlier, kept);
}

}  // namespace brokersim
