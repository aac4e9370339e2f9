#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/core/time.hpp"

namespace brokersim {

/// What a HorizontalPodAutoscaler allows in one direction: its `scaleUp` or `scaleDown`.
struct ScalingRules {
  enum class Select : std::uint8_t { max, min, disabled };

  struct Policy {
    enum class Type : std::uint8_t { pods, percent };

    Type type = Type::pods;
    std::uint32_t value = 1;
    Duration period = 0;
  };

  double tolerance = 0;
  Duration stabilization = 0;
  Select select = Select::max;
  std::vector<Policy> policies;
};

struct HpaSpec {
  ScalingRules up;
  ScalingRules down;
  /// Without a `behavior`, Kubernetes has one fixed limit on a step, and no policies.
  bool has_behavior = false;
};

struct AutoscaleSpec {
  enum class Metric : std::uint8_t { ready, total, publish_rate };
  /// KEDA's scaling strategies for a ScaledJob.
  enum class Jobs : std::uint8_t { standard, accurate };

  std::uint32_t min = 1;
  std::uint32_t max = 1;
  Metric metric = Metric::ready;
  /// For each instance: messages, or messages a second.
  double target = 1;
  Duration interval = 30 * kSecond;
  /// How long fewer instances must have been enough before any is stopped.
  Duration cooldown = 5 * kMinute;
  Duration startup = 0;
  /// At most one of these two.
  std::optional<HpaSpec> hpa;
  std::optional<Jobs> jobs;
};

}  // namespace brokersim
