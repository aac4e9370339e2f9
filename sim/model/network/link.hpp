#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sim/kernel/scheduler.hpp"
#include "sim/scenario/spec/client.hpp"

namespace brokersim {

/// One direction of a connection. Like TCP, it delays but never reorders.
class Link {
 public:
  enum class To : std::uint8_t { broker, client };

  Link(Scheduler& scheduler, const NetworkSpec& network, RandomKey key, To direction)
      : scheduler_(scheduler), network_(network), key_(key), direction_(direction) {}

  /// Runs the action at the other end. Only payloads take bandwidth.
  void send(Action arrival) {
    const Time at = next_arrival();
    direction_ == To::broker ? scheduler_.schedule_request(at, arrival, false)
                             : scheduler_.schedule_sorted(at, arrival);
  }

  /// The same, to the broker, for an action that reads nothing of the client.
  void send_self_contained(Action arrival) {
    scheduler_.schedule_request(next_arrival(), arrival, true);
  }

  [[nodiscard]] bool has_bandwidth_limit() const { return network_.bytes_per_second.has_value(); }

  /// Call before send(), for what carries a payload.
  void transmit(std::uint32_t size_bytes) {
    if (const auto& bandwidth = network_.bytes_per_second) {
      occupy(to_duration(size_bytes / *bandwidth * kSecond));
    }
  }

  /// Holds up what is sent next.
  void occupy(Duration time) {
    free_at_ = std::min(std::max(scheduler_.now(), free_at_) + time, kNever);
  }

  [[nodiscard]] Time free_at() const { return free_at_; }

  Duration draw_latency() {
    const auto* fixed = std::get_if<Distribution::Constant>(&network_.latency.shape);
    return fixed != nullptr ? fixed->rounded : draw_random_latency();
  }

 private:
  Time next_arrival() {
    if (usually(scheduler_.has_fixed_hops())) return scheduler_.arrival();
    const Duration latency = draw_latency();
    return last_arrival_ = std::max(last_arrival_, std::max(scheduler_.now(), free_at_) + latency);
  }

  [[gnu::noinline]] Duration draw_random_latency() {
    ++draws_;
    return network_.latency.draw_whole(key_, draws_, draws_ - 1);
  }

  Scheduler& scheduler_;
  const NetworkSpec& network_;
  RandomKey key_;
  To direction_;
  std::uint64_t draws_ = 0;
  Time free_at_ = 0;
  Time last_arrival_ = 0;
};

inline Duration draw_round_trips_over(Link& up, Link& down, std::size_t count) {
  Duration total = 0;
  for (std::size_t trip = 0; trip < count; ++trip) {
    total = std::min(total + up.draw_latency() + down.draw_latency(), kNever);
  }
  return total;
}

}  // namespace brokersim
