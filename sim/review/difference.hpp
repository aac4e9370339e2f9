#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/input/yaml_node.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::review {

/// One figure of a run that both sides have.
struct FigureChange {
  enum class Finding : std::uint8_t { same, within_chance, untested, better, worse, changed };

  std::string metric;
  /// "p99 latency", "the mean backlog in queue work".
  std::string phrase;
  Estimate before;
  Estimate after;
  /// With its own 95% interval. The finding is stricter, since it allows for the other figures.
  Estimate change;
  Finding finding = Finding::same;

  [[nodiscard]] bool is_total() const { return metric.starts_with("total."); }
  [[nodiscard]] bool is_beyond_chance() const { return finding >= Finding::better; }
};

struct RunDifference {
  std::string name;
  std::vector<FigureChange> figures;
};

struct Difference {
  std::vector<RunDifference> runs;
  /// "consumers.workers.prefetch: 1 → 10".
  std::vector<std::string> settings;
  /// What only one side has, and what limits the comparison.
  std::vector<std::string> notes;

  [[nodiscard]] bool has(FigureChange::Finding finding) const;
};

/// Runs are matched by name, unless each side has just one. If nothing really differs, the chance
/// that any figure is found to is 5%.
Difference difference_between(const Summary& older, const Summary& newer);

/// Each path at which two scenarios differ, with its two values.
std::vector<std::string> changed_settings(const YamlNode& older, const YamlNode& newer);

}  // namespace brokersim::review
