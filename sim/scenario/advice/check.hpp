#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/scenario_file.hpp"

// For commands that take either a scenario or definitions in any form. These throw InputError.

namespace brokersim {

/// `vhost` is taken for the name of an export of one virtual host that has none.
Scenario load_scenario_or_definitions(const std::filesystem::path& file,
                                      const std::vector<Override>& overrides,
                                      const std::optional<std::string>& vhost = {});

/// Loads the file as a run would: with that variant, or as it is written for null.
using RunLoader = std::function<Scenario(const ScenarioFile&, const Variant*)>;

/// A warning or a trap.
struct CheckFinding {
  Warning warning;
  /// Those that have it, where the scenario itself does not.
  std::vector<std::string> variants;
};

struct CheckedScenario {
  Scenario scenario;
  std::vector<CheckFinding> findings;
};

/// Checks the file, each of its variants, and its sweep.
CheckedScenario check_scenario(const ScenarioFile& file, const RunLoader& load);

/// What `check` prints: the warnings and traps of the file, and of each of its variants.
std::string check_file(const std::filesystem::path& file, const std::vector<Override>& overrides,
                       const RunLoader& load);

}  // namespace brokersim
