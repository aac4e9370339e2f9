#pragma once

#include <optional>
#include <string>

#include "engine/amqp/table.hpp"
#include "engine/core/time.hpp"
#include "engine/explanation.hpp"
#include "engine/version.hpp"

namespace brokersim::live {

/// What the arguments of a real queue depend on, besides the scenario's settings for it.
struct QueueEnvironment {
  engine::Version simulated_version{};
  engine::Version real_version{};
  /// The longest that the queue may outlive a killed run.
  Duration expiry = 0;
  /// By real names.
  std::string dead_letter_exchange;
  std::optional<std::string> dead_letter_routing_key;
};

/// The arguments to declare a queue with on the real broker: those `given`, what the scenario's
/// policies add to them, and an argument for each key in which that overrides the broker's
/// policies.
engine::Table real_queue_arguments(engine::Table given, const engine::QueueSettings& settings,
                                   const QueueEnvironment& environment);

}  // namespace brokersim::live
