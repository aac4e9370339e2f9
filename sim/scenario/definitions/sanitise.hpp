#pragma once

#include <string_view>

#include "sim/input/yaml_node.hpp"

// Credentials are dropped here, as a file is read, so that no later code can leak them.

namespace brokersim {

/// Whether the section's items are kept. Of any other, such as `users`, only the length is.
bool is_kept_section(std::string_view section);
bool is_kept_field(std::string_view section, std::string_view field);

/// The scenario's section for a plugin's runtime parameters. Empty if they are not simulated.
std::string_view section_of_parameter(std::string_view component);

/// Leaves only the fields that the importer needs, with no credential in them.
void sanitise_item(YamlNode& item, std::string_view section);

}  // namespace brokersim
