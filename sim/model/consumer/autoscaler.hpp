#pragma once

#include <cstdint>

#include "engine/core/ring.hpp"
#include "sim/model/consumer/consumer_group.hpp"

namespace brokersim {

/// Sizes a group of consumers by a reading of its queues, as KEDA and Kubernetes do: up at once,
/// and down only to the most that it wished for during the cooldown.
class Autoscaler {
 public:
  Autoscaler(ConsumerGroup& group, const AutoscaleSpec& spec);

 private:
  struct Wish {
    Time at = 0;
    std::uint32_t count = 0;
  };

  double read_metric();
  std::uint32_t steadied(std::uint32_t wish);
  void decide();
  void instances_started(std::uint32_t count);

  Scheduler& scheduler_;
  ConsumerGroup& group_;
  const AutoscaleSpec& spec_;
  /// Including instances that are still starting.
  std::uint32_t ordered_;
  /// Those that can still be the greatest, so in descending order.
  Ring<Wish> wishes_;
  Count enqueued_before_ = 0;
};

}  // namespace brokersim
