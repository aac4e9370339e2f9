#pragma once

#include "sim/input/yaml_node.hpp"

// A scenario's own topology overrides the imported one entry by entry, field by field and argument
// by argument, where a null removes a field or an argument.

namespace brokersim {

/// Merges the imported sections into the scenario's tree.
void underlay(YamlNode& root, const YamlNode& imported_sections);

/// The reverse: leaves in the tree only what differs from the imported sections.
void remove_underlay(YamlNode& root, const YamlNode& imported_sections);

}  // namespace brokersim
