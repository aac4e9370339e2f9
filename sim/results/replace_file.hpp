#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace brokersim {

/// Writes the draft and renames it to `file`, which so appears whole or not at all. `make_room`
/// runs between the two steps.
void write_by_draft(const std::filesystem::path& file, const std::filesystem::path& draft,
                    std::string_view text, const std::function<void()>& make_room = {});

/// The same for a file that a user has named. A link stays a link, and a device is only written to.
void replace_file(const std::filesystem::path& file, std::string_view text);

}  // namespace brokersim
