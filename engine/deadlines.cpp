#include "engine/deadlines.hpp"

#include <algorithm>

namespace brokersim::engine {

[[gnu::noinline]] void Timer::set(Time deadline) {
  auto& timers = deadlines_.timers_;
  if (deadline_ < kNever) timers.erase(*this);
  deadline_ = std::min(deadline, kNever);
  if (deadline_ < kNever) timers.push(*this, deadline_);
  deadlines_.earliest_ = timers.empty() ? kNever : timers.top().deadline_;
}

void Deadlines::fire_earliest() {
  Timer& timer = timers_.top();
  timer.cancel();
  const std::function<void()> action = timer.action_;  // it may outlive the timer
  action();
}

std::optional<Time> Deadlines::request_wake_up() {
  if (!needs_wake_up()) return std::nullopt;
  later_wake_ups_.push_back(std::exchange(next_wake_up_, earliest_));
  return next_wake_up_;
}

void Deadlines::forget_wake_ups_until(Time now) {
  while (next_wake_up_ <= now && !later_wake_ups_.empty()) {
    next_wake_up_ = later_wake_ups_.back();
    later_wake_ups_.pop_back();
  }
}

}  // namespace brokersim::engine
