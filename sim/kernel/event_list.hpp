#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <utility>

#include "sim/kernel/event_calendar.hpp"
#include "sim/kernel/event_heap.hpp"

namespace brokersim {

/// Pending events: the nearest few in a sorted array, where most come and go for a few moves, and
/// later ones in a heap. If there are hundreds, the distant ones wait in a calendar.
class EventList {
 public:
  using Preview = std::function<void(const Action&)>;

  EventList() = default;
  EventList(const EventList&) = delete;
  EventList& operator=(const EventList&) = delete;

  /// If the list is empty, this is a sentinel that is never due.
  [[nodiscard]] const Event& next() const { return *next_; }

  Action take_next() {
    const Action action = next_->action;
    if (--next_ <= attend_from_) [[unlikely]] {
      refill_and_preview();
    }
    return action;
  }

  /// For an event that comes after all others of its instant.
  void push_last(Time at, std::uint64_t order, Action action) {
    if (at >= near_until_ || next_ == &near_.back()) [[unlikely]] {
      return push_far(at, order, action.function, action.target, action.argument);
    }
    Event* hole = ++next_;
    for (; hole[-1].at <= at; --hole) *hole = hole[-1];
    *hole = {at, order, action};
  }

  void push(const Event& event);

  /// Between events, `preview` is shown most of them, about a dozen events before they are due.
  void preview_with(Preview preview) {
    preview_ = std::move(preview);
    attend_from_ = &near_.back();
  }

 private:
  static constexpr std::size_t kMostNear = 32;
  static constexpr std::size_t kPreviewDistance = 11;
  static constexpr std::size_t kMostInHeap = 128;

  /// The action comes in parts, which stay in registers.
  void push_far(Time at, std::uint64_t order, Action::Function function, void* target,
                std::uint64_t argument);
  void refill();
  void refill_from_calendar();
  void refill_and_preview();
  void top_up();
  void spill();

  /// The nearest events are sorted latest first, after a sentinel that is never due. There are none
  /// only if there are no others either.
  std::array<Event, 1 + kMostNear + kPreviewDistance> near_;
  Event* next_ = near_.data();
  /// With no more near events than up to here, there is more to do than take one.
  const Event* attend_from_ = near_.data();
  /// No other event is earlier than this.
  Time near_until_ = Event().at;
  EventHeap heap_;
  /// Since the calendar was last filled.
  std::size_t heap_pushes_ = 0;
  EventCalendar calendar_;
  Preview preview_;
  Event::Rank last_previewed_ = 0;
};

}  // namespace brokersim
