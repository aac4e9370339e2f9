#pragma once

#include <cstdint>

#include "sim/model/consumer/scaling_metric.hpp"

namespace brokersim {

/// Starts instances that each handle one message and then end, as KEDA's ScaledJob does. It never
/// stops one.
class JobLauncher {
 public:
  JobLauncher(ConsumerGroup& group, const AutoscaleSpec& spec);

 private:
  std::int64_t jobs_to_launch();
  void decide();
  void jobs_started(std::uint32_t count);

  Scheduler& scheduler_;
  ConsumerGroup& group_;
  const AutoscaleSpec& spec_;
  ScalingMetric metric_;
  std::uint32_t starting_ = 0;
};

}  // namespace brokersim
