#pragma once

#include <cstdint>
#include <optional>

#include "sim/model/consumer/hpa.hpp"
#include "sim/model/consumer/scaling_metric.hpp"

namespace brokersim {

/// Sizes a group of consumers by a reading of its queues. Unless it follows Kubernetes' rules, it
/// goes up at once, and down only to the most that were needed during the cooldown.
class Autoscaler {
 public:
  Autoscaler(ConsumerGroup& group, const AutoscaleSpec& spec);

 private:
  std::uint32_t choose_count();
  void decide();
  void instances_started(std::uint32_t count);

  Scheduler& scheduler_;
  ConsumerGroup& group_;
  const AutoscaleSpec& spec_;
  ScalingMetric metric_;
  /// Including instances that are still starting.
  std::uint32_t ordered_;
  Stabilizer<> cooldown_;
  std::optional<Hpa> hpa_;
};

}  // namespace brokersim
