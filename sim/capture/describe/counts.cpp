#include "sim/capture/describe/counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/scenario/files/steady_stretches.hpp"

namespace brokersim::capture {
namespace {

double mean_count(const SteadyStretch& stretch) { return stretch.sum.count / stretch.sum.length; }

/// The variance of the counts within their stretches, over that of random arrivals.
struct Dispersion {
  double ratio = 1;
  double degrees_of_freedom = 0;

  Dispersion(const Counts& counts, const std::vector<SteadyStretch>& stretches) {
    double chi_square = 0;
    for (const SteadyStretch& stretch : stretches) {
      const double mean = mean_count(stretch);
      if (mean <= 0) continue;
      for (std::size_t i = stretch.first; i < stretch.end; ++i)
        chi_square += (counts[i] - mean) * (counts[i] - mean) / mean;
      degrees_of_freedom += stretch.sum.length - 1;
    }
    if (degrees_of_freedom > 0) ratio = chi_square / degrees_of_freedom;
  }

  [[nodiscard]] bool is_clearly_low() const { return degrees_of_freedom >= 10 && ratio < 0.2; }
  [[nodiscard]] bool is_clearly_high() const {
    return degrees_of_freedom > 0 && ratio > 1 + 2.5 * std::sqrt(2 / degrees_of_freedom);
  }
};

}  // namespace

Intervals::Intervals(const Observations& observations) {
  const double step = observations.interval > 0 ? observations.interval : 5;
  const double duration = observations.duration > 0 ? observations.duration : step;
  size_ = static_cast<std::size_t>(std::clamp(std::round(duration / step), 1.0, 100'000.0));
  length_ = duration / static_cast<double>(size_);
}

Counts Intervals::changes(const Series& level) const {
  Counts counts = zeros();
  if (level.empty()) return counts;
  for (std::size_t i = 0; i < size_; ++i)
    counts[i] = level.value_at(start_of(i + 1)) - level.value_at(start_of(i));
  return counts;
}

Counts Intervals::gains(const Series& counter) const {
  Counts counts = changes(counter);
  if (counter.span() <= 0) return counts;
  // A counter's samples may begin a little late or end a little early, and it ran there too.
  const auto extend = [&](double from, double to) {
    if (to - from > 2 * length_) return;
    for (std::size_t i = 0; to > from && i < size_; ++i) {
      const double overlap = std::min(to, start_of(i + 1)) - std::max(from, start_of(i));
      counts[i] += counter.rate() * std::max(overlap, 0.0);
    }
  };
  extend(0, counter.samples.front().at);
  extend(counter.samples.back().at, duration());
  return counts;
}

double total_of(const Counts& counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

void add_to(Counts& sum, const Counts& part, double factor) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * part[i];
}

void take_from(Counts& whole, const Counts& part) {
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = std::max(whole[i] - part[i], 0.0);
}

void scale_to(Counts& counts, double total) {
  const double sum = total_of(counts);
  if (sum <= 0) return;
  for (double& count : counts) count *= std::max(total, 0.0) / sum;
}

double covariance(const Counts& one, const Counts& other) {
  const auto size = static_cast<double>(one.size());
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0) / size -
         total_of(one) * total_of(other) / (size * size);
}

double correlation(const Counts& one, const Counts& other) {
  const double variances = covariance(one, one) * covariance(other, other);
  return variances > 1e-9 ? covariance(one, other) / std::sqrt(variances) : 0;
}

double excess_of(const Counts& part, const Counts& whole) {
  double excess = 0;
  for (std::size_t i = 0; i < part.size(); ++i) excess += std::max(part[i] - whole[i], 0.0);
  return excess;
}

double distance_between(const Counts& one, const Counts& other) {
  return excess_of(one, other) + excess_of(other, one);
}

void shape_flow(DescribedFlow& flow, const Counts& counts, const Intervals& intervals) {
  std::vector<CountedTime> counted;
  for (const double count : counts) counted.push_back({1, count});
  const std::vector<SteadyStretch> stretches = steady_stretches(counted);
  const Dispersion dispersion(counts, stretches);
  // Sparse counts say little: a count of 0 or 1 cannot vary much.
  flow.is_even = dispersion.is_clearly_low() &&
                 total_of(counts) >= 2 * static_cast<double>(intervals.size()) &&
                 stretches.size() <= 1 + intervals.size() / 10;

  // This much of each count's distance from its stretch makes up what randomness does not give.
  const double kept = dispersion.is_clearly_high() ? std::sqrt(1 - 1 / dispersion.ratio) : 0;
  for (const SteadyStretch& stretch : stretches) {
    const double mean = mean_count(stretch);
    if (kept == 0) {
      flow.curve.push_back({stretch.sum.length * intervals.length(), mean / intervals.length()});
      continue;
    }
    for (std::size_t i = stretch.first; i < stretch.end; ++i)
      flow.curve.push_back(
          {intervals.length(), std::lerp(mean, counts[i], kept) / intervals.length()});
  }
}

}  // namespace brokersim::capture
