#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "sim/ui/call.hpp"

namespace brokersim::ui {

/// "results", "capture" or "definitions"; nothing for a folder that is not one thing.
std::optional<std::string_view> kind_of_folder(const std::filesystem::path& folder);

/// The `Gallery`.
Json gallery(Call& call);

/// The call's `file`, `Opened`.
Json open_document(Call& call);

}  // namespace brokersim::ui
