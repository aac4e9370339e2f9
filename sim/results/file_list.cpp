#include "sim/results/file_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "sim/results/replace_file.hpp"
#include "sim/results/summary.hpp"
#include "sim/results/sweep_label.hpp"

namespace brokersim {
namespace {

namespace fs = std::filesystem;

/// Those of analysis/brokersim/figures/gallery.py.
constexpr std::array kPlotNames{"comparison",
                                "latency",
                                "latency_breakdown",
                                "latency_by_producer",
                                "throughput",
                                "instances",
                                "nodes",
                                "shovels_and_links",
                                "throughput_by_consumer",
                                "latency_over_time",
                                "busy_share",
                                "heat_maps",
                                "latency_vs_throughput",
                                "queue_depth",
                                "lag",
                                "unread_and_reread",
                                "metrics"};

/// A list may come with someone else's results, so it must not lead out of the folder.
bool is_inside_folder(std::string_view name) {
  for (const std::string_view folder : {"plots/", "inputs/", "points/"}) {
    if (!name.starts_with(folder)) continue;
    name.remove_prefix(folder.size());
    break;
  }
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

bool mentions(const fs::path& file, std::string_view words) {
  if (!fs::is_regular_file(file)) return false;
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.view().find(words) != std::string_view::npos;
}

bool begins_with(const fs::path& file, std::string_view words) {
  if (!fs::is_regular_file(file)) return false;
  std::string start(words.size(), '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == words;
}

bool is_our_event_log(const fs::path& folder) {
  return begins_with(folder / "events.jsonl", R"({"run":")");
}

bool is_our_report(const fs::path& folder) {
  return mentions(folder / "report.html", "<p class=\"note\">Simulated by brokersim: ");
}

/// The top level of the folder's summary, or null if it has none of ours.
Json summary_heading_in(const fs::path& folder) {
  if (!fs::is_regular_file(folder / "summary.json")) return {};
  std::ifstream file(folder / "summary.json");
  const auto top_level_only = [](int depth, auto /*event*/, auto& /*value*/) { return depth <= 1; };
  const Json summary = Json::parse(file, top_level_only, false);
  const bool is_ours =
      summary.contains("format") && summary.contains("scenario") && summary.contains("runs");
  return is_ours ? summary : Json();
}

FileNames unlisted_results(const fs::path& folder) {
  const Json summary = summary_heading_in(folder);
  const bool is_sweep = SweepLabel::read(folder).has_value();
  if (summary.is_null() && !is_sweep) return {};

  FileNames names = is_sweep ? point_files(folder) : FileNames();
  names.insert({"summary.json", "summary.csv", "scenario.yaml", "topology.csv"});
  if (is_sweep) names.insert("sweep.json");
  if (!is_sweep && !summary.contains("axes"))
    names.insert({"timeseries.csv", "latency.csv", "instances.csv", "timeline.csv"});
  if (summary.contains("counterexample") && !summary.at("counterexample").is_null())
    names.insert("counterexample.yaml");
  if (is_our_event_log(folder)) names.insert("events.jsonl");
  if (begins_with(folder / "playback.json", R"({"format":1,"runs":[)"))
    names.insert("playback.json");
  names.insert("report.html");
  for (const fs::path& file : entries_in(folder / "inputs")) {
    const std::string name = "inputs/" + file.filename().string();
    for (const char* end : {"\n", ",", "}", "\""}) {
      if (mentions(folder / "scenario.yaml", name + end)) names.insert(name);
    }
  }
  return names;
}

}  // namespace

std::optional<FileNames> read_file_list(const fs::path& folder) {
  try {
    const FileNames names = Json::parse(std::ifstream(folder / kFileListName)).at("files");
    return std::ranges::all_of(names, is_inside_folder) ? std::optional(names) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void write_file_list(const fs::path& folder, const FileNames& names) {
  write_by_draft(folder / kFileListName, folder / fmt::format(".{}", kFileListName),
                 Json{{"files", names}}.dump(1) + "\n");
}

FileNames own_files(const fs::path& folder) {
  const std::optional<FileNames> listed = read_file_list(folder);
  FileNames names = listed ? *listed : unlisted_results(folder);
  if (names.empty()) return names;
  if (listed) names.emplace(kFileListName);
  // A user may have put a file of their own in the place of one of these.
  if (!is_our_report(folder)) names.erase("report.html");
  if (std::error_code absent;
      !is_our_event_log(folder) && !fs::is_empty(folder / "events.jsonl", absent))
    names.erase("events.jsonl");
  // `plot` of an earlier build does not add its plots to a list, but it signs them.
  for (const char* plot : kPlotNames) {
    const std::string stem = fmt::format("plots/{}", plot);
    if (mentions(folder / (stem + ".svg"), "<dc:title>brokersim</dc:title>"))
      names.insert({stem + ".svg", stem + ".png"});
  }
  std::erase_if(names, [&](const std::string& name) {
    const fs::file_status status = fs::symlink_status(folder / name);
    return !fs::exists(status) || fs::is_directory(status);
  });
  return names;
}

FileNames files_below(const fs::path& folder) {
  FileNames names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.insert(entry.path().lexically_relative(folder).string());
  }
  names.erase(std::string(kFileListName));
  names.erase(fmt::format(".{}", kFileListName));
  return names;
}

FileNames point_files(const fs::path& folder) {
  FileNames names;
  for (const fs::path& file : entries_in(folder / "points")) {
    const bool is_numbered =
        file.stem().string().find_first_not_of("0123456789") == std::string::npos;
    if (is_numbered && file.extension() == ".json")
      names.insert("points/" + file.filename().string());
  }
  return names;
}

FileNames plot_files() {
  FileNames names;
  for (const char* plot : kPlotNames)
    names.insert({fmt::format("plots/{}.png", plot), fmt::format("plots/{}.svg", plot)});
  return names;
}

std::vector<fs::path> entries_in(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

}  // namespace brokersim
