#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Which files of a result folder brokersim wrote. It deletes and replaces no others.

namespace brokersim {

inline constexpr std::string_view kFileListName = "brokersim-files.json";

/// Paths inside a folder: `summary.json`, `plots/latency.png`.
using FileNames = std::set<std::string>;

/// Nothing if the folder has no list, or an unsound one.
std::optional<FileNames> read_file_list(const std::filesystem::path& folder);
/// The list appears whole or not at all.
void write_file_list(const std::filesystem::path& folder, const FileNames& names);

/// What the folder's list names. Earlier builds wrote no list, so their files are told by content.
FileNames own_files(const std::filesystem::path& folder);

/// Every file in and below the folder, but the list.
FileNames files_below(const std::filesystem::path& folder);
/// The numbered files in the folder's `points`.
FileNames point_files(const std::filesystem::path& folder);
/// The PNG and SVG file of every plot that can be drawn.
FileNames plot_files();

/// None if the folder does not exist.
std::vector<std::filesystem::path> entries_in(const std::filesystem::path& folder);

}  // namespace brokersim
