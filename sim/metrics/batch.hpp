#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "engine/core/prefetch.hpp"

namespace brokersim {

/// Items that are put aside, to be worked through together.
template <typename Item>
class Batch {
 public:
  explicit Batch(std::size_t capacity) : items_(capacity + kLead), capacity_(capacity) {}

  /// False if it is full now, and must be drained.
  [[nodiscard]] bool add(const Item& item) {
    // A store that misses the cache holds up all later ones.
    prefetch(items_[size_ + kLead]);
    items_[size_] = item;
    return ++size_ < capacity_;
  }

  /// Takes the items through three stages. Each may read what the one before has prefetched.
  void drain(const auto& first, const auto& second, const auto& last) {
    for (std::size_t place = 0; place < size_; ++place) {
      first(items_[std::min(place + 2 * kLead, size_ - 1)]);
      second(items_[std::min(place + kLead, size_ - 1)]);
      last(items_[place]);
    }
    size_ = 0;
  }

 private:
  static constexpr std::size_t kLead = 16;

  std::vector<Item> items_;
  std::size_t size_ = 0;
  std::size_t capacity_;
};

}  // namespace brokersim
