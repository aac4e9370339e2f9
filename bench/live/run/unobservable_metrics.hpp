#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/experiment/run_result.hpp"

namespace brokersim::live {

/// The metrics that no client of a broker can measure.
class UnobservableMetrics {
 public:
  explicit UnobservableMetrics(const Scenario& scenario);

  /// Takes out the expectations that need them, and warns of each.
  void drop_expectations(Scenario& scenario) const;
  [[nodiscard]] Metrics with_nulls(const Metrics& metrics) const;

 private:
  [[nodiscard]] bool contains(const std::string& metric) const;

  /// Whole names, or the part of a name before a statistic such as `.mean`.
  std::set<std::string> prefixes_;
  /// These come from counting the queues at the end, so they have no value for part of a run.
  std::set<std::string> from_final_count_;
};

}  // namespace brokersim::live
