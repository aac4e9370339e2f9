#pragma once

#include <vector>

#include "sim/experiment/statistics.hpp"

namespace brokersim {

struct TestedDifference {
  /// Of `values` minus `baseline`.
  Estimate estimate;
  /// How likely a difference of this size is by chance alone: a two-sided p-value. It is null if a
  /// side has fewer than two values.
  double chance = kNull;
};

/// Student's test, for replications that saw the same messages.
TestedDifference test_paired(const std::vector<double>& values,
                             const std::vector<double>& baseline);

/// Welch's test, for replications that did not.
TestedDifference test_apart(const std::vector<double>& values, const std::vector<double>& baseline);

}  // namespace brokersim
