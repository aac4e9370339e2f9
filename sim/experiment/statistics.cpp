#include "sim/experiment/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "sim/experiment/math_policy.hpp"
#include "sim/experiment/significance.hpp"

namespace brokersim {
namespace {

using StudentT = boost::math::students_t_distribution<double, InDoubles>;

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

TestedDifference student_test(double difference, double standard_error, double degrees) {
  if (standard_error == 0) return {{difference, 0}, difference == 0 ? 1.0 : 0.0};
  const double t = std::abs(difference) / standard_error;
  return {{difference, student_t_975(degrees) * standard_error},
          2 * boost::math::cdf(boost::math::complement(StudentT(degrees), t))};
}

/// The values that are not null.
struct KnownValues {
  explicit KnownValues(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const Estimate estimate = estimate_mean(values);
    mean = estimate.value;
    degrees = static_cast<double>(values.size()) - 1;
    if (degrees > 0) standard_error = estimate.ci95 / student_t_975(degrees);
  }

  double mean = kNull;
  double degrees = 0;
  double standard_error = 0;
};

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

TestedDifference test_paired(const std::vector<double>& values,
                             const std::vector<double>& baseline) {
  std::vector<double> differences(std::min(values.size(), baseline.size()));
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] = values[i] - baseline[i];
  const KnownValues known(std::move(differences));
  if (known.degrees < 1) return {{known.mean}};
  return student_test(known.mean, known.standard_error, known.degrees);
}

TestedDifference test_apart(const std::vector<double>& values,
                            const std::vector<double>& baseline) {
  const KnownValues one(values);
  const KnownValues other(baseline);
  if (one.degrees < 1 || other.degrees < 1) return {{one.mean - other.mean}};
  const double error = std::hypot(one.standard_error, other.standard_error);
  const double degrees = 1 / (std::pow(one.standard_error / error, 4) / one.degrees +
                              std::pow(other.standard_error / error, 4) / other.degrees);
  return student_test(one.mean - other.mean, error, degrees);
}

}  // namespace brokersim
