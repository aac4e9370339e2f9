#include "sim/model/consumer/resource.hpp"

#include <algorithm>
#include <utility>

namespace brokersim {

Resource::Resource(Process& environment, const ResourceSpec& spec, ResourceMeters& meters)
    : scheduler_(environment.scheduler()), spec_(spec), meters_(meters), timer_(environment, this) {
  set_capacity(spec.capacity);
}

[[gnu::noinline]] void Resource::request(Lease& lease) {
  if (scheduler_.now() < down_until_) return lease.answered(Answer::down);
  if (meters_.slots.busy.value() < capacity_) return grant(lease);

  lease.state_ = Lease::State::waiting;
  lease.number_ = front_number_ + line_.size();
  line_.push_back({&lease, scheduler_.now()});
  meters_.waiting.add(1, scheduler_.now());
  if (spec_.overload && meters_.waiting.value() > spec_.overload->waiting) {
    go_down(spec_.overload->down_for);
  }
  watch_timeout();
}

[[gnu::noinline]] bool Resource::release(Lease& lease) {
  if (lease.state_ == Lease::State::waiting) leave_line(lease);
  const bool was_holding = std::exchange(lease.state_, Lease::State::none) == Lease::State::holding;
  if (!was_holding || lease.number_ != generation_) return false;
  count_busy(-1);
  serve_line();
  return true;
}

void Resource::set_capacity(std::uint32_t capacity) {
  capacity_ = capacity;
  count_busy(0);
  serve_line();
}

// A slot that a cut in capacity takes away is present until its holder lets go of it.
void Resource::count_busy(std::int64_t change) {
  CapacityMeters& slots = meters_.slots;
  slots.busy.add(change, scheduler_.now());
  slots.present.set(std::max<std::int64_t>(capacity_, slots.busy.value()), scheduler_.now());
}

void Resource::grant(Lease& lease) {
  lease.state_ = Lease::State::holding;
  lease.number_ = generation_;
  count_busy(1);
  lease.answered(Answer::granted);
}

Resource::Lease& Resource::take_first_waiter() {
  Lease& lease = *line_.front().lease;
  leave_line(lease);
  return lease;
}

void Resource::leave_line(Lease& lease) {
  lease.state_ = Lease::State::none;
  line_[lease.number_ - front_number_].lease = nullptr;
  meters_.waiting.add(-1, scheduler_.now());
  for (; !line_.empty() && line_.front().lease == nullptr; ++front_number_) line_.pop_front();
}

void Resource::serve_line() {
  while (!line_.empty() && meters_.slots.busy.value() < capacity_) grant(take_first_waiter());
}

void Resource::go_down(Duration down_for) {
  ++meters_.overloads;
  ++generation_;
  down_until_ = scheduler_.now() + down_for;
  count_busy(-meters_.slots.busy.value());
  while (!line_.empty()) take_first_waiter().answered(Answer::down);
}

void Resource::watch_timeout() {
  if (spec_.timeout && !line_.empty() && !timer_.armed()) {
    timer_.set(line_.front().since + *spec_.timeout);
  }
}

void Resource::time_out() {
  const Time waiting_since = scheduler_.now() - spec_.timeout.value_or(kNever);
  while (!line_.empty() && line_.front().since <= waiting_since) {
    ++meters_.timeouts;
    take_first_waiter().answered(Answer::timed_out);
  }
  watch_timeout();
}

}  // namespace brokersim
