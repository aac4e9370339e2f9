#pragma once

#include <span>
#include <string_view>

#include "engine/amqp/field_rules.hpp"
#include "engine/explanation.hpp"
#include "engine/version.hpp"

namespace brokersim::engine {

struct QueueTypeSet {
  bool classic = false;
  bool quorum = false;

  [[nodiscard]] bool has(QueueType type) const {
    return type == QueueType::quorum ? quorum : classic;
  }
};

/// An argument that RabbitMQ knows. Other queue types refuse it, and a redeclaration must repeat
/// it.
struct QueueArgument {
  std::string_view name;
  QueueTypeSet types;
  FieldRule rule;
};

struct PolicyKey {
  std::string_view name;
  QueueTypeSet types;
  FieldRule rule;
  bool for_operators = false;
};

std::span<const QueueArgument> known_queue_arguments(Version version);
/// Null if that version, without plugins, has no such key.
const PolicyKey* find_policy_key(std::string_view name, Version version);

}  // namespace brokersim::engine
