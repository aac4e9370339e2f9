#pragma once

#include <vector>

#include "sim/metrics/histogram.hpp"

namespace brokersim {

struct Estimate {
  double value = kNull;
  /// The half-width of the 95% Student t interval; null for fewer than two values.
  double ci95 = kNull;
};

/// Mean and variance in one pass (Welford, 1962). Nulls are left out.
class Tally {
 public:
  void add(double value);
  [[nodiscard]] Estimate estimate() const;

 private:
  double count_ = 0;
  double mean_ = 0;
  double squared_deviations_ = 0;
};

Estimate estimate_mean(const std::vector<double>& values);

/// The half-width around a percentile of all samples together, from the estimate of the mean of the
/// replications' own percentiles.
double percentile_interval(double pooled, const Estimate& of_replications);

/// Of `values` minus `baseline`, replication by replication.
Estimate estimate_paired_difference(const std::vector<double>& values,
                                    const std::vector<double>& baseline);

}  // namespace brokersim
