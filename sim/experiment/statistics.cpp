#include "sim/experiment/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace brokersim {
namespace {

// Boost would work in long double, which differs between processors and fails under Valgrind.
using StudentT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double student_t_975(double degrees_of_freedom) {
  // Thousands of estimates in a row ask for the same one.
  thread_local double known_degrees = 0;
  thread_local double known_quantile = 0;
  if (degrees_of_freedom != known_degrees) {
    known_degrees = degrees_of_freedom;
    known_quantile = boost::math::quantile(StudentT(degrees_of_freedom), 0.975);
  }
  return known_quantile;
}

}  // namespace

void Tally::add(double value) {
  if (std::isnan(value)) return;
  const double deviation = value - mean_;
  mean_ += deviation / ++count_;
  squared_deviations_ += deviation * (value - mean_);
}

Estimate Tally::estimate() const {
  if (count_ == 0) return {};
  if (count_ == 1) return {mean_};
  const double standard_error = std::sqrt(squared_deviations_ / (count_ - 1) / count_);
  return {mean_, student_t_975(count_ - 1) * standard_error};
}

Estimate estimate_mean(const std::vector<double>& values) {
  Tally tally;
  for (const double value : values) tally.add(value);
  return tally.estimate();
}

double percentile_interval(double pooled, const Estimate& of_replications) {
  // The t interval is centred on the replications' mean, so it must grow by the distance to that.
  // The distance is mostly their own bias and does not shrink with their number, hence the cap.
  const double shift = std::min(std::abs(pooled - of_replications.value), of_replications.ci95 / 2);
  return std::hypot(of_replications.ci95 + shift, Histogram::kResolution * pooled);
}

Estimate estimate_paired_difference(const std::vector<double>& values,
                                    const std::vector<double>& baseline) {
  Tally tally;
  const std::size_t pairs = std::min(values.size(), baseline.size());
  for (std::size_t i = 0; i < pairs; ++i) tally.add(values[i] - baseline[i]);
  return tally.estimate();
}

}  // namespace brokersim
