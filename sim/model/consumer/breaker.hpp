#pragma once

#include <cstdint>
#include <utility>

#include "sim/model/consumer/context.hpp"

namespace brokersim {

/// Counts one instance's failures, and trips when there are too many. With a window, it follows
/// MassTransit's kill switch. Without one, it counts failures in a row, so after a pause the first
/// failure trips it again.
class Breaker {
 public:
  Breaker(const ConsumerContext& context, const BreakerSpec& spec, Action on_trip)
      : context_(context), spec_(spec), on_trip_(on_trip) {}

  void instance_started() {
    if (spec_.window) start_counting(context_.now());
  }

  void succeeded() {
    if (!spec_.window) return start_counting(context_.now());
    count_handling();
  }

  void failed() {
    count_handling();
    ++failures_;
    const double share = static_cast<double>(failures_) / static_cast<double>(handlings_);
    if (failures_ < spec_.failures || handlings_ < spec_.handlings || share < spec_.share) return;
    if (std::exchange(has_tripped_, true)) return;
    ++context_.meters.breaker_trips;
    on_trip_();
  }

  /// Whether it has tripped since this was last asked.
  bool take_trip() { return std::exchange(has_tripped_, false); }
  [[nodiscard]] Duration pause() const { return spec_.pause; }

 private:
  void start_counting(Time from) {
    counted_from_ = from;
    handlings_ = failures_ = 0;
  }

  void count_handling() {
    const Duration elapsed = context_.now() - counted_from_;
    if (spec_.window && elapsed >= *spec_.window) {
      start_counting(context_.now() - elapsed % *spec_.window);
    }
    ++handlings_;
  }

  const ConsumerContext& context_;
  const BreakerSpec& spec_;
  Action on_trip_;
  Time counted_from_ = 0;
  std::uint64_t handlings_ = 0;
  std::uint64_t failures_ = 0;
  bool has_tripped_ = false;
};

}  // namespace brokersim
