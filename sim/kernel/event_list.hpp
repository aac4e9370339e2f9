#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include "sim/kernel/event_heap.hpp"

namespace brokersim {

/// Pending events: the nearest few in a sorted array, where most come and go for a few moves, and
/// all later ones in a heap.
class EventList {
 public:
  using Preview = std::function<void(std::span<const Event>)>;

  EventList() = default;
  EventList(const EventList&) = delete;
  EventList& operator=(const EventList&) = delete;

  /// If the list is empty, this is a sentinel that is never due.
  [[nodiscard]] const Event& next() const { return *next_; }

  Action take_next() {
    const Action action = next_->action;
    if (--next_ == near_.data()) [[unlikely]] {
      refill_and_preview();
    }
    return action;
  }

  /// For an event that comes after all others of its instant.
  void push_last(Time at, std::uint64_t order, Action action) {
    if (next_ == &near_.back()) [[unlikely]] {
      spill();
      refill();
    }
    if (at >= far_.earliest()) return far_.push({at, order, action});
    Event* hole = ++next_;
    for (; hole[-1].at <= at; --hole) *hole = hole[-1];
    *hole = {at, order, action};
  }

  void push(const Event& event) {
    spill();
    far_.push(event);
    refill();
  }

  /// Between events, `preview` is shown most of those that leave the heap, before they are due.
  void preview_with(Preview preview) { preview_ = std::move(preview); }

 private:
  static constexpr std::size_t kMostNear = 32;

  void refill();
  void refill_and_preview();
  void spill();

  /// The nearest events are sorted latest first, after a sentinel that is never due. There are none
  /// only if the heap is empty too.
  std::array<Event, 1 + kMostNear> near_;
  Event* next_ = near_.data();
  EventHeap far_;
  Preview preview_;
};

}  // namespace brokersim
