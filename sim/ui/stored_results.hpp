#pragma once

#include <filesystem>

#include "sim/ui/call.hpp"

namespace brokersim::ui {

/// Gives an `Opened` result folder its `results` and `playbacks`. Folders of earlier builds lack
/// the answer, which is made here, and the playbacks. Throws InputError.
void add_stored_results(Call& call, const std::filesystem::path& folder, Json& document);

}  // namespace brokersim::ui
