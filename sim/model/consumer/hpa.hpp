#pragma once

#include <cstdint>
#include <functional>

#include "sim/model/consumer/stabilizer.hpp"
#include "sim/scenario/spec/autoscale.hpp"

namespace brokersim {

/// The decisions of Kubernetes' HorizontalPodAutoscaler. It never goes below one instance, so the
/// steps between none and one follow KEDA.
class Hpa {
 public:
  Hpa(const AutoscaleSpec& spec, const HpaSpec& rules, std::uint32_t at_start);

  /// `needed` is the metric over its target. `current` includes instances that are starting.
  std::uint32_t decide(Time now, double needed, std::uint32_t current);

 private:
  struct Step {
    Time at = 0;
    double change = 0;
  };

  [[nodiscard]] std::uint32_t recommend(double needed, std::uint32_t current) const;
  double stabilize_and_limit(Time now, std::uint32_t recommended, std::uint32_t current);
  /// How many instances the rules let it add (`direction` 1) or remove (-1) now.
  [[nodiscard]] double largest_step(const ScalingRules& rules, double direction, Time now,
                                    std::uint32_t current) const;
  void remember(Step step);

  const AutoscaleSpec& spec_;
  const HpaSpec& rules_;
  Stabilizer<std::less<>> lowest_;
  Stabilizer<> highest_;
  /// The steps that were taken within the longest policy's period.
  Ring<Step> steps_;
  Duration longest_period_ = 0;
  /// When the metric was last above zero.
  Time last_active_ = 0;
};

}  // namespace brokersim
