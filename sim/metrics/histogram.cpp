#include "sim/metrics/histogram.hpp"

#include <cmath>
#include <numeric>

namespace brokersim {

double Histogram::middle_of(std::uint64_t bucket) {
  return std::bit_cast<double>((2 * bucket + 1) << (kDroppedBits - 1));
}

[[gnu::noinline]] void Histogram::record_at_edge(double value) {
  if (value == 0) {
    ++zeros_;
    return;
  }
  if (value < least_ || value > greatest_) extend_to(value);
  count_in(bucket_of(value) - first_bucket());
  sum_ += value;
}

[[gnu::noinline]] void Histogram::carry(std::size_t index) {
  counts_.resize(ones_.size());
  counts_[index] += 256;
}

void Histogram::add_to(std::size_t index, std::uint64_t count) {
  const std::uint64_t total = ones_[index] + count;
  ones_[index] = static_cast<char8_t>(total % 256);
  if (total < 256) return;
  counts_.resize(ones_.size());
  counts_[index] += total - total % 256;
}

void Histogram::extend_to(double value) {
  least_ = std::min(least_, value);
  greatest_ = std::max(greatest_, value);
  const std::uint64_t first = bucket_of(least_);
  const auto widen = [&](auto& buckets) {
    if (!buckets.empty()) buckets.insert(buckets.begin(), first_bucket() - first, 0);
    buckets.resize(bucket_of(greatest_) - first + 1);
  };
  widen(ones_);
  if (!counts_.empty()) widen(counts_);
  first_inner_bucket_ = first + 1;
  inner_buckets_ = std::max<std::size_t>(ones_.size(), 2) - 2;
}

void Histogram::absorb(const Histogram& other) {
  zeros_ += other.zeros_;
  if (other.ones_.empty()) return;
  sum_ += other.sum_;
  extend_to(other.least_);
  extend_to(other.greatest_);
  const std::uint64_t offset = other.first_bucket() - first_bucket();
  for (std::size_t i = 0; i < other.ones_.size(); ++i) add_to(offset + i, other.count_at(i));
}

void Histogram::reset() {
  ones_.clear();
  counts_.clear();
  inner_buckets_ = 0;
  zeros_ = 0;
  sum_ = 0;
  least_ = std::numeric_limits<double>::infinity();
  greatest_ = 0;
}

std::uint64_t Histogram::count() const {
  const std::uint64_t carried = std::accumulate(counts_.begin(), counts_.end(), zeros_);
  return std::accumulate(ones_.begin(), ones_.end(), carried);
}

double Histogram::mean_ms() const {
  const std::uint64_t samples = count();
  return samples == 0 ? kNull : sum_ / static_cast<double>(samples) / kMillisecond;
}

double Histogram::deviation_ms() const {
  const double mean = mean_ms() * kMillisecond;
  double squares = static_cast<double>(zeros_) * mean * mean;
  for (std::size_t i = 0; i < ones_.size(); ++i) {
    const double value = std::clamp(middle_of(first_bucket() + i), least_, greatest_);
    squares += static_cast<double>(count_at(i)) * (value - mean) * (value - mean);
  }
  return std::sqrt(squares / static_cast<double>(count())) / kMillisecond;
}

double Histogram::max_ms() const {
  return zeros_ == 0 && ones_.empty() ? kNull : greatest_ / kMillisecond;
}

double Histogram::percentile_ms(double share) const { return percentiles_ms({share}).front(); }

std::vector<double> Histogram::percentiles_ms(const std::vector<double>& shares) const {
  std::vector<double> values(shares.size(), kNull);
  const std::uint64_t samples = count();
  if (samples == 0) return values;

  std::uint64_t seen = zeros_;
  std::size_t buckets_seen = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    // The factor keeps 0.07 * 100 from rounding up to rank 8.
    const double exact_rank = shares[i] * static_cast<double>(samples) * (1 - 1e-14);
    const auto rank = std::max<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(exact_rank)), 1);
    while (seen < rank) seen += count_at(buckets_seen++);
    if (buckets_seen == 0) {
      values[i] = 0;
    } else if (rank == samples) {
      values[i] = max_ms();
    } else {
      const double middle = middle_of(first_bucket() + buckets_seen - 1);
      values[i] = std::clamp(middle, least_, greatest_) / kMillisecond;
    }
  }
  return values;
}

}  // namespace brokersim
