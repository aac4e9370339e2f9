#include "sim/kernel/event_calendar.hpp"

#include <algorithm>
#include <bit>
#include <memory>

#include "engine/core/prefetch.hpp"

namespace brokersim {

void EventCalendar::fill(const std::vector<Event>& events) {
  std::vector<Time> times(events.size());
  std::ranges::transform(events, times.begin(), &Event::at);
  // The span suits the nearest events, which are the densest.
  const std::size_t nearest = (times.size() - 1) / 4;
  std::ranges::nth_element(times, times.begin() + static_cast<std::ptrdiff_t>(nearest));
  const Time quartile = times[nearest];
  const Time first = std::ranges::min(times);
  const std::uint64_t gap = static_cast<std::uint64_t>(quartile - first) / (nearest + 1);
  shift_ = static_cast<unsigned>(
      std::bit_width(std::min(gap, std::uint64_t{1} << 56U) * kEventsInBucket / 2));
  start_ = first >> shift_ << shift_;
  buckets_.resize(std::bit_ceil(events.size() / 4 + 2));
  last_bucket_ = buckets_.size() - 1;
  waste_ = 0;
  for (const Event& event : events) push(event);
}

std::span<const Event> EventCalendar::take_next() {
  place_arrivals();
  taken_.clear();
  while (taken_.empty()) {
    if (waste_ > static_cast<std::int64_t>(size_ + buckets_.size())) rebuild();
    take_bucket();
  }
  size_ -= taken_.size();
  const auto taken = std::ssize(taken_);
  const bool is_crowded = taken_.size() > 3 * kEventsInBucket;
  waste_ = is_crowded ? waste_ + taken : std::max<std::int64_t>(waste_ - taken + 2, 0);
  if (empty()) {
    start_ = std::numeric_limits<Time>::max();
  } else if (const std::vector<Event>& next = bucket_at(start_); !next.empty()) {
    for (const Event& event : next) __builtin_prefetch(&event);
  }
  return taken_;
}

[[gnu::flatten]] void EventCalendar::place_arrivals() {
  for (const Event& event : arrivals_) {
    const std::vector<Event>& bucket = bucket_at(event.at);
    if (bucket.size() < bucket.capacity()) prefetch(*std::to_address(bucket.end()));
  }
  for (const Event& event : arrivals_) bucket_at(event.at).push_back(event);
  arrivals_.clear();
}

[[gnu::flatten]] void EventCalendar::take_bucket() {
  std::vector<Event>& bucket = bucket_at(start_);
  start_ += Time{1} << shift_;
  // The others belong to later turns of the ring.
  std::erase_if(bucket, [&](const Event& event) {
    if (event.at < start_) taken_.push_back(event);
    return event.at < start_;
  });
  waste_ += 1 + std::ssize(bucket);
  // Else each bucket would in time keep room for the largest burst.
  if (bucket.capacity() > 8 * kEventsInBucket + 2 * bucket.size()) bucket.shrink_to_fit();
}

void EventCalendar::rebuild() {
  std::vector<Event> events;
  for (std::vector<Event>& bucket : buckets_) {
    events.insert(events.end(), bucket.begin(), bucket.end());
    bucket.clear();
  }
  size_ = 0;
  fill(events);
  place_arrivals();
}

}  // namespace brokersim
