#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sim/kernel/event_heap.hpp"

namespace brokersim {

/// Many distant events, unsorted, in a ring of buckets that each span the same time: Brown's
/// calendar queue. The span is chosen again whenever a poor one has wasted as much work as that
/// takes, so an event costs constant time on average.
class EventCalendar {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// It holds and takes no earlier event. While it is empty, it takes none.
  [[nodiscard]] Time start() const { return start_; }

  /// It must be empty.
  void fill(const std::vector<Event>& events);
  void push(const Event& event) {
    __builtin_prefetch(&bucket_at(event.at));
    // Written in place, since a copy of a struct that was just written stalls the processor.
    Event& arrival = arrivals_.emplace_back();
    arrival.at = event.at;
    arrival.order = event.order;
    arrival.action = {event.action.function, event.action.target, event.action.argument};
    ++size_;
  }
  /// The earliest few events, in no order. It must not be empty.
  std::span<const Event> take_next();

 private:
  static constexpr std::size_t kEventsInBucket = 8;

  std::vector<Event>& bucket_at(Time time) { return buckets_[time >> shift_ & last_bucket_]; }
  void place_arrivals();
  void take_bucket();
  void rebuild();

  std::vector<std::vector<Event>> buckets_;
  /// One less than a power of two.
  std::size_t last_bucket_ = 0;
  /// A bucket spans 2 to this power.
  unsigned shift_ = 0;
  Time start_ = std::numeric_limits<Time>::max();
  std::size_t size_ = 0;
  /// Buckets and events that were looked at in vain, less an allowance for each event taken.
  std::int64_t waste_ = 0;
  /// Pushed since the last take. They go into their buckets together, and so wait for memory once.
  std::vector<Event> arrivals_;
  std::vector<Event> taken_;
};

}  // namespace brokersim
