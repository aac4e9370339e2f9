#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "sim/http/message.hpp"

namespace brokersim::http {

/// The file at that path in the folder, or index.html for an empty path. Nothing if it is missing,
/// hidden, or outside the folder, even by a link. A page so served may load only from this server,
/// and may have inline styles but no inline script.
std::optional<Response> static_file(const std::filesystem::path& folder,
                                    std::span<const std::string> path);

}  // namespace brokersim::http
