#pragma once

#include <string_view>
#include <vector>

#include "sim/input/yaml_node.hpp"
#include "sim/scenario/frameworks/settings.hpp"
#include "sim/scenario/frameworks/translation.hpp"

namespace brokersim::frameworks {

/// What `compare` tries: a variant's name, and the settings that it changes, as a YAML map.
struct Alternative {
  std::string_view name;
  std::string_view settings;
};

/// A framework is one file, known/NAME.cpp, which defines `Framework NAME::describe()`. The build
/// lists that folder.
struct Framework {
  std::string_view name;
  /// The release whose source gave the defaults.
  std::string_view version;
  /// Whether `a: {b: 1}` is the setting `a.b`.
  bool has_nested_settings = true;
  /// Gives each setting of that consumer its usual name, where the framework has several.
  void (*respell)(std::vector<Setting>& settings, const YamlNode& consumer) = nullptr;
  /// Optional. It runs for all consumers first, as one's settings may route messages to another.
  void (*route)(Settings& settings, Translation& plain) = nullptr;
  void (*translate)(Settings& settings, Translation& plain) = nullptr;
  std::vector<Alternative> alternatives;
};

}  // namespace brokersim::frameworks
