#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/scenario_file.hpp"

namespace brokersim::serve {

/// What `serve` plays, and what of the user's file it has no use for.
struct ServedFile {
  ScenarioFile file;
  /// Top-level keys that are about the end of a run, or about several runs.
  std::vector<std::string> unused_keys;
  /// Its `broker.memory_limit`, which `file` may have lost.
  std::optional<std::int64_t> memory_limit;
};

/// From a scenario, from definitions in any form, or from nothing. Throws InputError.
ServedFile read_served_file(const std::optional<std::filesystem::path>& path,
                            const std::optional<std::string>& variant,
                            const std::vector<Override>& overrides);

}  // namespace brokersim::serve
