#pragma once

#include <cstddef>
#include <vector>

#include "sim/capture/describe/description.hpp"

namespace brokersim::capture {

/// Messages in each interval of the period.
using Counts = std::vector<double>;

/// The observed period, cut into equal intervals of about the time between samples.
class Intervals {
 public:
  explicit Intervals(const Observations& observations);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] double length() const { return length_; }
  [[nodiscard]] double duration() const { return length_ * static_cast<double>(size_); }
  [[nodiscard]] double start_of(std::size_t interval) const {
    return length_ * static_cast<double>(interval);
  }

  [[nodiscard]] Counts zeros() const { return Counts(size_); }
  /// What a counter gained in each.
  [[nodiscard]] Counts gains(const Series& counter) const;
  /// How a level changed in each.
  [[nodiscard]] Counts changes(const Series& level) const;

 private:
  std::size_t size_;
  double length_;
};

double total_of(const Counts& counts);
void add_to(Counts& sum, const Counts& part, double factor = 1);
/// The same for a factor of -1, but no count falls below 0.
void take_from(Counts& whole, const Counts& part);
/// Scales them so that they add up to `total`, if they hold any.
void scale_to(Counts& counts, double total);
double covariance(const Counts& one, const Counts& other);
/// 0 if either is constant.
double correlation(const Counts& one, const Counts& other);
/// The messages by which `part` exceeds `whole`, over all intervals.
double excess_of(const Counts& part, const Counts& whole);
/// The sum of their differences, whichever is larger.
double distance_between(const Counts& one, const Counts& other);

/// Sets the flow's curve and evenness, so that arrivals which are drawn on that curve vary from
/// interval to interval as the counts do.
void shape_flow(DescribedFlow& flow, const Counts& counts, const Intervals& intervals);

}  // namespace brokersim::capture
