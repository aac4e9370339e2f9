#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/core/prefetch.hpp"
#include "engine/core/time.hpp"

namespace brokersim {

/// Stands for a figure that cannot be computed.
inline constexpr double kNull = std::numeric_limits<double>::quiet_NaN();

/// Durations in 128 buckets for each power of two, so that a percentile is within 0.4%.
/// Only the buckets between the least and the greatest value take memory.
class Histogram {
 public:
  /// Half the width of the widest bucket, as a share of its values.
  static constexpr double kResolution = 1.0 / 256;

  void record(Duration duration) {
    const auto value = static_cast<double>(duration);
    const std::uint64_t inner_index = bucket_of(value) - first_inner_bucket_;
    if (inner_index >= inner_buckets_) [[unlikely]] {
      return record_at_edge(value);
    }
    sum_ += value;
    count_in(inner_index + 1);
  }

  /// The same, and quicker where zeros are common.
  void record_wait(Duration duration) {
    if (duration != 0) return record(duration);
    ++zeros_;
  }

  void prefetch_header() const { prefetch(ones_, zeros_); }
  void prefetch_bucket(Duration duration) const {
    const std::uint64_t index = bucket_of(static_cast<double>(duration)) - first_bucket();
    if (index < ones_.size()) prefetch(ones_[index]);
  }

  void absorb(const Histogram& other);
  void reset();

  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] double sum_ms() const { return sum_ / kMillisecond; }
  // These are null if nothing was recorded.
  [[nodiscard]] double mean_ms() const;
  /// The standard deviation.
  [[nodiscard]] double deviation_ms() const;
  [[nodiscard]] double max_ms() const;
  /// Nearest rank; `share` is 0.99 for p99.
  [[nodiscard]] double percentile_ms(double share) const;
  /// For ascending shares, in one pass.
  [[nodiscard]] std::vector<double> percentiles_ms(const std::vector<double>& shares) const;

 private:
  // A double's exponent and first seven mantissa bits are just such a bucket number.
  static constexpr unsigned kDroppedBits = 52 - 7;

  static std::uint64_t bucket_of(double value) {
    return std::bit_cast<std::uint64_t>(value) >> kDroppedBits;
  }

  static double middle_of(std::uint64_t bucket);
  [[nodiscard]] std::uint64_t first_bucket() const { return first_inner_bucket_ - 1; }
  [[nodiscard]] std::uint64_t count_at(std::size_t index) const {
    return (counts_.empty() ? 0 : counts_[index]) + ones_[index];
  }
  void count_in(std::size_t index) {
    if (++ones_[index] == 0) [[unlikely]] {
      carry(index);
    }
  }
  void carry(std::size_t index);
  void add_to(std::size_t index, std::uint64_t count);
  /// For a value that may be a new least or greatest, or zero.
  void record_at_edge(double value);
  void extend_to(double value);

  // A bucket's count is the sum of its two entries. Recording mostly touches just the one-byte
  // part, so that the histograms do not crowd the simulation out of the cache.
  // Unlike an unsigned char, a char8_t cannot alias what the compiler holds in registers.
  std::vector<char8_t> ones_;
  // The inner buckets are all but the first and the last.
  std::uint64_t first_inner_bucket_ = 0;
  std::uint64_t inner_buckets_ = 0;
  double sum_ = 0;
  std::uint64_t zeros_ = 0;
  // Of the values other than zero.
  double least_ = std::numeric_limits<double>::infinity();
  double greatest_ = 0;
  /// Empty until a bucket needs it.
  std::vector<std::uint64_t> counts_;
};

}  // namespace brokersim
