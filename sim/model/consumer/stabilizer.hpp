#pragma once

#include <cstdint>
#include <functional>

#include "engine/core/ring.hpp"
#include "engine/core/time.hpp"

namespace brokersim {

/// The most extreme count that was recommended in a sliding window: by default the highest.
template <typename IsBeyond = std::greater<>>
class Stabilizer {
 public:
  Stabilizer(Duration window, std::uint32_t at_start) : window_(window) { add(0, at_start); }

  /// Returns the most extreme, which may be this one.
  std::uint32_t add(Time now, std::uint32_t count) {
    while (!kept_.empty() && !IsBeyond()(kept_.back().count, count)) kept_.pop_back();
    while (!kept_.empty() && kept_.front().at + window_ <= now) kept_.pop_front();
    kept_.push_back({now, count});
    return kept_.front().count;
  }

 private:
  struct Recommendation {
    Time at = 0;
    std::uint32_t count = 0;
  };

  Duration window_;
  /// Only those that can still be the most extreme, which therefore comes first.
  Ring<Recommendation> kept_;
};

}  // namespace brokersim
