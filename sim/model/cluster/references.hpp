#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "sim/kernel/timer.hpp"

namespace brokersim::cluster {

/// A timer whose owner may be destroyed, once the last of its events has passed.
template <typename Owner, void (Owner::*Method)()>
class QueueTimer {
 public:
  QueueTimer(Process& process, Owner* owner)
      : scheduler_(process.scheduler()), timer_(process, owner) {}

  [[nodiscard]] bool armed() const { return timer_.armed(); }
  void set(Time at) {
    if (at < kNever) last_event_ = std::max(last_event_, at);
    timer_.set(at);
  }
  void set_after(Duration delay) { set(scheduler_.now() + delay); }
  void cancel() { timer_.cancel(); }
  /// A cancelled one counts too. One that a frozen node holds up does not.
  [[nodiscard]] bool has_event() const { return last_event_ >= scheduler_.now(); }

 private:
  const Scheduler& scheduler_;
  Timer<Owner, Method> timer_;
  Time last_event_ = -1;
};

/// The objects that some packets will call.
class PacketTargets {
 public:
  explicit PacketTargets(std::vector<const void*> targets) : targets_(std::move(targets)) {
    std::ranges::sort(targets_, std::less());
  }

  /// Whether one is that object, or a part of it.
  template <typename Object>
  [[nodiscard]] bool include(const Object& object) const {
    const auto first =
        std::ranges::lower_bound(targets_, static_cast<const void*>(&object), std::less());
    return first != targets_.end() && std::less<const void*>()(*first, &object + 1);
  }

 private:
  std::vector<const void*> targets_;
};

}  // namespace brokersim::cluster
