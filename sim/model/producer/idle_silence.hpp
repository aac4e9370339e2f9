#pragma once

#include <functional>
#include <utility>

#include "sim/kernel/timer.hpp"
#include "sim/model/network/connection.hpp"

namespace brokersim {

/// A single-threaded publisher attends to its connection only while it is in a call of the client
/// library. In between, it sends no heartbeats and does not notice that it was cut off.
class IdleSilence {
 public:
  /// `is_idle` says whether the producer has nothing to send and nothing to wait for.
  IdleSilence(Connection& connection, Process& process, std::function<bool()> is_idle)
      : connection_(connection), is_idle_(std::move(is_idle)), timer_(process, this) {}

  /// The news that the connection is gone comes only after the publish, which is therefore lost.
  void published() { attend_soon(); }

  void state_changed() {
    if (is_idle_() != is_silent_) attend_soon();
  }

  void end() {
    timer_.cancel();
    speak();
  }

 private:
  // In an event of its own, since the producer may hear of a lost channel as the silence ends.
  void attend_soon() {
    if (!timer_.armed()) timer_.set_after(0);
  }

  void attend() {
    speak();
    is_silent_ = is_idle_();
    if (is_silent_) connection_.fall_silent();
  }

  void speak() {
    if (std::exchange(is_silent_, false)) connection_.speak_again();
  }

  Connection& connection_;
  std::function<bool()> is_idle_;
  bool is_silent_ = false;
  Timer<IdleSilence, &IdleSilence::attend> timer_;
};

}  // namespace brokersim
