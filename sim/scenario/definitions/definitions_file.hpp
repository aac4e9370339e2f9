#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// Definitions on their own, without a scenario around them. Making one throws InputError.
struct DefinitionsFile {
  std::filesystem::path path;
  Definitions definitions;
  /// Its topology and settings, with no clients.
  Scenario scenario;

  /// `vhost` is for an export of one virtual host, which need not say its name.
  static DefinitionsFile from_source(YamlNode source, const std::filesystem::path& path,
                                     const std::optional<std::string>& vhost = {});
  static DefinitionsFile from_text(std::string_view text, const std::filesystem::path& file);

  /// A few lines on what was imported, and one for each note.
  [[nodiscard]] std::string report() const;
};

/// "2 exchanges, 1 queue, 3 bindings and 0 policies".
std::string topology_counts(const Topology& topology);

}  // namespace brokersim
