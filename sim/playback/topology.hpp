#pragma once

#include <map>
#include <string>
#include <utility>

#include "sim/input/yaml_node.hpp"
#include "sim/playback/graph.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::playback {

/// Where in a scenario's text things are written, as lists of keys and positions.
class YamlPaths {
 public:
  /// Finds nothing.
  YamlPaths() = default;
  explicit YamlPaths(YamlNode root);

  /// The entry of a consumer, or null.
  [[nodiscard]] const YamlNode* consumer(const std::string& id) const;
  /// Null if it is elsewhere, as in definitions.
  [[nodiscard]] Json at(const Origin& origin) const;
  /// Of the longest beginning of a dotted path that the text has, if that is inside a section.
  [[nodiscard]] Json named(const std::string& path) const;

 private:
  void add(const YamlNode& node, const Json& path, const std::string& dotted);

  YamlNode root_;
  std::map<std::pair<int, int>, Json> by_place_;
  std::map<std::string, Json> by_name_;
};

/// The page's `Topology`; see analysis/page/src/api/types.ts.
Json topology_json(const Scenario& scenario, const Graph& graph, const YamlPaths& paths);

}  // namespace brokersim::playback
