#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "engine/core/indexed_heap.hpp"
#include "engine/core/time.hpp"

namespace brokersim::engine {

class Deadlines;

/// An action that is due at one time or never. The action may destroy its timer.
class Timer {
 public:
  Timer(Deadlines& deadlines, std::function<void()> action)
      : deadlines_(deadlines), action_(std::move(action)) {}
  ~Timer() { cancel(); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// From kNever on, this cancels.
  void set(Time deadline);
  void cancel() { set(kNever); }
  /// Keeps an earlier deadline, which spares the heap when deadlines mostly move later.
  void set_by(Time deadline) {
    if (deadline < deadline_) set(deadline);
  }

 private:
  friend class Deadlines;

  Deadlines& deadlines_;
  std::function<void()> action_;
  Time deadline_ = kNever;
  std::size_t position_ = 0;
};

/// The timers that are set, and the wake-ups that the owner of the clock has been asked for.
class Deadlines {
 public:
  [[nodiscard]] Time earliest() const { return earliest_; }
  void fire_earliest();

  /// Nothing is due before this, once request_wake_up() has been called.
  [[nodiscard]] Time next_wake_up() const { return next_wake_up_; }
  [[nodiscard]] bool needs_wake_up() const { return earliest_ < next_wake_up_; }
  /// The time to ask for, unless an earlier request covers the earliest deadline.
  std::optional<Time> request_wake_up();
  void forget_wake_ups_until(Time now);

 private:
  friend class Timer;

  IndexedHeap<Timer, &Timer::position_> timers_;
  Time earliest_ = kNever;
  Time next_wake_up_ = kNever;
  /// Latest first. Remembering them keeps a distant deadline from being requested again and again.
  std::vector<Time> later_wake_ups_;
};

}  // namespace brokersim::engine
