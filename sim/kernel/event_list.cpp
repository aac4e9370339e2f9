#include "sim/kernel/event_list.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace brokersim {

[[gnu::noinline]] void EventList::push(const Event& event) {
  if (event.at >= calendar_.start()) return calendar_.push(event);
  spill();
  heap_.push(event);
  ++heap_pushes_;
  refill();
}

[[gnu::flatten]] void EventList::push_far(Time at, std::uint64_t order, Action::Function function,
                                          void* target, std::uint64_t argument) {
  if (at >= calendar_.start()) return calendar_.push({at, order, {function, target, argument}});
  const Event event{at, order, {function, target, argument}};
  if (at < near_until_) return push(event);
  heap_.push(event);
  ++heap_pushes_;
}

void EventList::refill() {
  // A burst at one instant comes straight back to the heap, and must not be moved again and again.
  if (calendar_.empty() && heap_.size() > kMostInHeap && heap_pushes_ >= heap_.size()) {
    std::vector<Event> all;
    while (heap_.size() > 0) all.push_back(heap_.take_top());
    calendar_.fill(all);
    heap_pushes_ = 0;
  }
  if (heap_.size() == 0 && !calendar_.empty()) refill_from_calendar();
  if (next_ == near_.data()) {
    next_ += std::min(heap_.size(), kMostNear / 2);
    for (Event* slot = next_; slot != near_.data(); --slot) *slot = heap_.take_top();
  }
  near_until_ = std::min(heap_.earliest(), calendar_.start());
}

void EventList::refill_from_calendar() {
  const std::span<const Event> events = calendar_.take_next();
  if (events.size() >= kMostNear) {
    for (const Event& event : events) heap_.push(event);
    return;
  }
  for (const Event& event : events) {
    Event* hole = ++next_;
    for (; hole[-1].precedes(event); --hole) *hole = hole[-1];
    *hole = event;
  }
}

void EventList::refill_and_preview() {
  if (!preview_) return refill();
  while (next_ <= &near_[kPreviewDistance]) {
    if (heap_.size() == 0 && calendar_.empty()) return;
    top_up();
  }
  const Event& coming = *(next_ - kPreviewDistance);
  if (std::exchange(last_previewed_, coming.rank()) != coming.rank()) preview_(coming.action);
}

[[gnu::noinline]] void EventList::top_up() {
  std::array<Event, kPreviewDistance> nearest;
  Event* const end = std::copy(near_.data() + 1, next_ + 1, nearest.data());
  next_ = near_.data();
  refill();
  next_ = std::copy(nearest.data(), end, next_ + 1) - 1;
}

void EventList::spill() {
  for (; next_ != near_.data(); --next_) heap_.push(*next_);
}

}  // namespace brokersim
