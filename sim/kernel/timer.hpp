#pragma once

#include <cstdint>

#include "engine/core/hints.hpp"
#include "sim/kernel/process.hpp"

namespace brokersim {

/// Calls one method of its owner at a set time, unless it is cancelled or set again first.
template <typename Owner, void (Owner::*Method)()>
class Timer {
 public:
  Timer(Process& process, Owner* owner) : process_(process), owner_(owner) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  [[nodiscard]] bool armed() const { return armed_; }

  void set(Time at) {
    armed_ = true;
    ++generation_;
    if (usually(at < kNever)) process_.schedule(at, call<&Timer::ring>(this, generation_));
  }

  void set_after(Duration delay) { set(process_.scheduler().now() + delay); }

  /// The event stays in the list, and does nothing when its time comes.
  void cancel() {
    armed_ = false;
    ++generation_;
  }

  /// Whether a timer of this type scheduled the action.
  static bool made(const Action& action) {
    return action.function == call<&Timer::ring, Timer>(nullptr, std::uint32_t{}).function;
  }
  [[nodiscard]] const Owner& owner() const { return *owner_; }

 private:
  void ring(std::uint32_t generation) { process_.run<&Timer::expire>(this, generation); }

  void expire(std::uint32_t generation) {
    if (rarely(generation != generation_)) return;
    armed_ = false;
    (owner_->*Method)();
  }

  Process& process_;
  Owner* owner_;
  std::uint32_t generation_ = 0;
  bool armed_ = false;
};

}  // namespace brokersim
