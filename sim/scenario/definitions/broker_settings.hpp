#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/version.hpp"
#include "sim/input/yaml_node.hpp"
#include "sim/scenario/spec/scenario.hpp"

// Merges a source's version and settings into a scenario, whose own values win.

namespace brokersim {

/// The modelled version that is nearest to the source's.
engine::Version version_of_source(const YamlNode& source);
/// Nothing unless the scenario's tree has a `broker.version`.
std::optional<engine::Version> version_stated_in(const YamlNode& root);

/// What the source sets under `broker` or `cluster`, as a map.
YamlNode imported_settings(const YamlNode& source, std::string_view section);

/// Gives the tree each setting that it does not have; one that it has as null keeps its default.
/// The warnings are about what is simulated otherwise than the source says.
std::vector<Warning> underlay_settings(YamlNode& root, const YamlNode& source);

}  // namespace brokersim
