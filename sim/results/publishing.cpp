#include "sim/results/publishing.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <optional>
#include <system_error>

#include "sim/input/input_error.hpp"
#include "sim/results/held_signals.hpp"

namespace brokersim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReadyName = ".brokersim-ready";

void require_room(const fs::path& folder, const FileNames& arriving, const FileNames& own) {
  const std::string name = first_in_the_way(folder, arriving, own);
  if (name.empty()) return;
  throw InputError(origin_named(folder.string()),
                   fmt::format("new results wait in {}, as they would replace {}, which is not a "
                               "result",
                               kReadyName, name),
                   "move it, then run `brokersim plot` on the folder");
}

void remove_earlier_files(const fs::path& folder, const FileNames& arriving,
                          const FileNames& new_list) {
  FileNames leaving = read_file_list(folder).value_or(FileNames());
  require_room(folder, arriving, leaving);
  std::erase_if(leaving, [&](const std::string& name) {
    return new_list.contains(name) && !arriving.contains(name);
  });
  // These two say that the rest is whole.
  for (const char* name : {"summary.json", "sweep.json"}) {
    if (leaving.erase(name) > 0) fs::remove(folder / name);
  }
  for (const std::string& name : leaving) fs::remove(folder / name);
  for (const char* name : {"plots", "inputs", "points"}) {
    const auto first = leaving.lower_bound(fmt::format("{}/", name));
    // This fails, as it should, if a user's files are in it.
    if (first != leaving.end() && first->starts_with(name)) rmdir((folder / name).c_str());
  }
}

void move_file(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  std::error_code error;
  fs::rename(from, to, error);
  if (!error) return;
  if (error != std::errc::cross_device_link) throw std::system_error(error, to.string());
  // `plots` may be a link to another disk.
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  fs::remove(from);
}

}  // namespace

void publish_draft(const fs::path& folder, const fs::path& draft, const FileNames& own,
                   const FileNames& kept) {
  const HeldSignals held;
  FileNames names = files_below(draft);
  names.insert(kept.begin(), kept.end());
  names.erase(std::string(kFileListName));
  write_file_list(draft, names);
  // Once their summary is gone, only a list can say which files are the earlier results.
  FileNames earlier = own;
  earlier.erase(std::string(kFileListName));
  if (read_file_list(folder).value_or(FileNames()) != earlier) write_file_list(folder, earlier);
  fs::rename(draft, folder / kReadyName);
  finish_publishing(folder);
}

bool is_half_published(const fs::path& folder) { return fs::exists(folder / kReadyName); }

void finish_publishing(const fs::path& folder) {
  if (!is_half_published(folder)) return;
  const HeldSignals held;
  const fs::path ready = folder / kReadyName;
  FileNames arriving = files_below(ready);
  if (const std::optional<FileNames> new_list = read_file_list(ready)) {
    remove_earlier_files(folder, arriving, *new_list);
    fs::rename(ready / kFileListName, folder / kFileListName);
  }
  require_room(folder, arriving, {});
  const bool has_label = arriving.erase("sweep.json") > 0;
  const bool has_summary = arriving.erase("summary.json") > 0;
  for (const std::string& name : arriving) move_file(ready / name, folder / name);
  if (has_label) move_file(ready / "sweep.json", folder / "sweep.json");
  if (has_summary) move_file(ready / "summary.json", folder / "summary.json");
  fs::remove_all(ready);
}

std::string first_in_the_way(const fs::path& folder, const FileNames& names, const FileNames& own) {
  const auto is_there = [&](const fs::path& name) {
    return fs::exists(fs::symlink_status(folder / name));
  };
  for (const std::string& name : names) {
    const fs::path parent = fs::path(name).parent_path();
    if (!parent.empty() && is_there(parent) && !fs::is_directory(folder / parent)) return parent;
    if (is_there(name) && !own.contains(name)) return name;
  }
  return "";
}

}  // namespace brokersim
