#pragma once

#include <filesystem>
#include <string_view>

namespace brokersim {

/// Leaves the old text or the whole new one. A link stays a link, and a device is only written to.
void replace_file(const std::filesystem::path& file, std::string_view text);

}  // namespace brokersim
