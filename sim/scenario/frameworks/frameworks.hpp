#pragma once

#include <string>
#include <vector>

#include "sim/input/yaml_node.hpp"
#include "sim/scenario/paths/path.hpp"
#include "sim/scenario/scenario_file.hpp"

// What the rest of the loader needs to know of a consumer's `framework`.

namespace brokersim::frameworks {

bool is_used_in(const YamlNode& root);

/// Replaces each `framework` in a scenario's tree by plain keys, and returns a report of them for a
/// person. Throws InputError.
std::string translate(YamlNode& root, std::vector<Warning>& warnings);

/// After an override at that place, removes the same setting under its other names.
void remove_other_spellings(YamlNode& root, const Place& place);

/// Blanks the text of the settings that have no effect, since passwords are among them.
void blank_ignored_settings(YamlNode& root);

/// The usual alternatives of the scenario's frameworks. Each changes all consumers of one.
std::vector<Variant> usual_alternatives(const YamlNode& root);

}  // namespace brokersim::frameworks
