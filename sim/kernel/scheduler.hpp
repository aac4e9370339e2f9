#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/core/time.hpp"
#include "sim/kernel/action.hpp"
#include "sim/kernel/event_lane.hpp"
#include "sim/kernel/event_list.hpp"

namespace brokersim {

/// The virtual clock and its event list. Events run by time, and at one instant in the order in
/// which they were scheduled.
class Scheduler {
 public:
  [[nodiscard]] Time now() const { return now_; }
  /// Until start(), a model is being set up, and may take its steps in no time.
  [[nodiscard]] bool has_started() const { return has_started_; }
  void start() { has_started_ = true; }

  void schedule(Time at, Action action) { list_.push_last(at, next_order_++, action); }

  /// The same as schedule(), and quicker for times that mostly come in ascending order, as
  /// network hops do.
  void schedule_sorted(Time at, Action action) {
    if (!lane_.takes(at)) [[unlikely]] {
      return schedule_unsorted(at, action.function, action.target, action.argument);
    }
    lane_.push({at, next_order_++, action});
  }

  /// Ahead of every event of that instant that schedule() made.
  void schedule_first(Time at, Action action) { list_.push({at, next_first_order_++, action}); }

  /// Runs all events before `end`, and moves the clock there. Returns false, with the clock at
  /// that instant, if one instant takes more than `events_per_instant`; a later call goes on.
  bool run_until(Time end, std::uint64_t events_per_instant);

  void preview_with(EventList::Preview preview) { list_.preview_with(std::move(preview)); }

  /// kNever or later if there is none.
  [[nodiscard]] Time next_event() const { return std::min(lane_.next().at, list_.next().at); }

 private:
  /// The action comes in parts, which stay in registers.
  void schedule_unsorted(Time at, Action::Function function, void* target, std::uint64_t argument);

  Time now_ = 0;
  std::uint64_t next_first_order_ = 0;
  std::uint64_t next_order_ = std::uint64_t{1} << 62U;
  EventLane lane_;
  EventList list_;
  bool has_started_ = false;
};

}  // namespace brokersim
