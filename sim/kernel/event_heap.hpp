#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/core/time.hpp"
#include "sim/kernel/action.hpp"

namespace brokersim {

/// A default event is a sentinel that is never due.
struct Event {
  Time at = std::numeric_limits<Time>::max();
  /// Breaks ties.
  std::uint64_t order = 0;
  Action action;

  __extension__ using Rank = unsigned __int128;
  [[nodiscard]] Rank rank() const { return Rank{static_cast<std::uint64_t>(at)} << 64U | order; }
  /// Compares (at, order) without a branch, which the processor could not predict.
  [[nodiscard]] bool precedes(const Event& other) const { return rank() < other.rank(); }
};

/// A 4-ary min-heap: half as deep as a binary one. Ranks are kept apart from actions, so that four
/// siblings fill one cache line. Free slots hold sentinels that are never due, so every parent has
/// four children and there is always a top.
class EventHeap {
 public:
  [[nodiscard]] std::size_t size() const { return end_ - kTop; }
  [[nodiscard]] Time earliest() const { return static_cast<Time>(ranks_.front().of[kTop] >> 64U); }

  void push(const Event& event);
  Event take_top();

 private:
  using Rank = Event::Rank;

  static constexpr std::size_t kArity = 4;
  /// The top is the last slot of the first cache line, so that each group of siblings fills a line.
  static constexpr std::size_t kTop = kArity - 1;

  struct alignas(64) Siblings {
    std::array<Rank, kArity> of{Event{}.rank(), Event{}.rank(), Event{}.rank(), Event{}.rank()};
  };

  static std::size_t parent_of(std::size_t place) { return place / kArity + kTop - 1; }
  static std::size_t line_below(std::size_t place) { return place - kTop + 1; }
  Rank& rank_at(std::size_t place) { return ranks_[place / kArity].of[place % kArity]; }

  std::vector<Siblings> ranks_ = std::vector<Siblings>(2);
  std::vector<Action> actions_ = std::vector<Action>(2 * kArity);
  std::size_t end_ = kTop;
};

}  // namespace brokersim
