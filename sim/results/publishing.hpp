#pragma once

#include <filesystem>
#include <string>

#include "sim/results/file_list.hpp"

// How a draft takes the place of earlier results, so that a kill at any moment loses and mixes
// nothing. The caller holds the folder's lock.
//
// 1. The draft gets the new list of files, and is renamed to `.brokersim-ready`. Up to here the
//    earlier results are untouched. From here on, the next command can finish the work.
// 2. The earlier files are deleted, the summary first.
// 3. The new list replaces the earlier one.
// 4. The new files are moved in, the summary last.

namespace brokersim {

/// The folder keeps `kept` of its own files, loses the rest of `own`, and gains the draft's.
void publish_draft(const std::filesystem::path& folder, const std::filesystem::path& draft,
                   const FileNames& own, const FileNames& kept);

/// Whether a command ended between steps 1 and 4.
bool is_half_published(const std::filesystem::path& folder);
/// Does what is left of steps 2 to 4. Throws InputError if a user's file is in the way.
void finish_publishing(const std::filesystem::path& folder);

/// The first thing that writing `names` would replace although it is not in `own`, or "".
std::string first_in_the_way(const std::filesystem::path& folder, const FileNames& names,
                             const FileNames& own);

}  // namespace brokersim
