#pragma once

#include <deque>

#include "sim/kernel/event_heap.hpp"

namespace brokersim {

/// Events that were scheduled in order of time, and so need no sorting: a ring that always ends in
/// a sentinel that is never due, so that callers need no test for an empty lane.
class EventLane {
 public:
  EventLane() { head_->next = head_; }
  EventLane(const EventLane&) = delete;
  EventLane& operator=(const EventLane&) = delete;

  [[nodiscard]] const Event& next() const { return head_->event; }
  /// The event stays readable until the next push().
  void pop() { head_ = head_->next; }

  [[nodiscard]] bool takes(Time at) const { return at >= latest_; }

  void push(const Event& event) {
    latest_ = event.at;
    tail_->event = event;
    if (tail_->next == head_) [[unlikely]] {
      return grow();
    }
    tail_ = tail_->next;
    tail_->event.at = Event().at;
  }

 private:
  /// Linked, because the end of an array would be a branch that the processor cannot predict.
  struct Slot {
    Event event;
    Slot* next = nullptr;
  };

  [[gnu::cold]] void grow();

  std::deque<Slot> slots_ = std::deque<Slot>(1);
  Slot* head_ = &slots_.front();
  Slot* tail_ = head_;
  Time latest_ = 0;
};

}  // namespace brokersim
