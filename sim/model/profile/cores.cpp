#include "sim/model/profile/cores.hpp"

#include <algorithm>
#include <tuple>

#include "sim/kernel/distribution.hpp"

namespace brokersim {

void Cores::run(Duration cost, Action done) {
  // A real broker's threads and caches go cold gradually. After this much rest, a wake-up has half
  // its full cost.
  constexpr double kHalfAsleep = 2 * kMillisecond;
  const auto rest = static_cast<double>(runs_.empty() ? scheduler_.now() - updated_ : 0);
  const double waking = wake_ * rest / (rest + kHalfAsleep);
  catch_up();
  runs_.push_back({progress_ + waking + static_cast<double>(cost), waits_, done});
  std::ranges::push_heap(runs_, ends_later);
  await_first();
}

bool Cores::ends_later(const Run& one, const Run& other) {
  return std::tie(one.end, one.order) > std::tie(other.end, other.order);
}

double Cores::speed() const { return std::min(1.0, count_ / static_cast<double>(runs_.size())); }

void Cores::catch_up() {
  const Time now = scheduler_.now();
  // Starting afresh when idle keeps the sum small, and so precise.
  progress_ = runs_.empty() ? 0 : progress_ + static_cast<double>(now - updated_) * speed();
  updated_ = now;
}

void Cores::await_first() {
  const Duration left = to_duration(std::max(0.0, runs_.front().end - progress_) / speed());
  scheduler_.schedule(scheduler_.now() + left, call<&Cores::end_first>(this, ++waits_));
}

void Cores::end_first(std::uint64_t wait) {
  if (wait != waits_) return;
  catch_up();
  std::ranges::pop_heap(runs_, ends_later);
  const Action done = runs_.back().done;
  runs_.pop_back();
  if (!runs_.empty()) await_first();
  done();
}

}  // namespace brokersim
