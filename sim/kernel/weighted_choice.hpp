#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace brokersim {

/// Picks an index by its weight, in constant expected time: a guide table says where in the
/// cumulative weights to begin the search.
class WeightedChoice {
 public:
  /// There must be at least one.
  explicit WeightedChoice(std::vector<double> weights) : sums_(std::move(weights)) {
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
    std::uint32_t index = 0;
    for (std::size_t cell = 0; cell < sums_.size(); ++cell) {
      // This compares exactly as pick() does, so that rounding cannot start a search too far on.
      while (index + 1 < sums_.size() && cell_of(sums_[index]) < cell) ++index;
      guide_.push_back(index);
    }
  }

  /// `unit` is uniform in [0, 1).
  [[nodiscard]] std::size_t pick(double unit) const {
    const double point = unit * sums_.back();
    std::size_t index = guide_[cell_of(point)];
    while (index + 1 < sums_.size() && sums_[index] <= point) ++index;
    return index;
  }

 private:
  [[nodiscard]] std::size_t cell_of(double point) const {
    const double cell = point / sums_.back() * static_cast<double>(sums_.size());
    return std::min(static_cast<std::size_t>(cell), sums_.size() - 1);
  }

  std::vector<double> sums_;
  std::vector<std::uint32_t> guide_;
};

}  // namespace brokersim
