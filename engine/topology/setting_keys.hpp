#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "engine/amqp/field_rules.hpp"
#include "engine/explanation.hpp"
#include "engine/version.hpp"

namespace brokersim::engine {

struct QueueTypeSet {
  bool classic = false;
  bool quorum = false;
  bool stream = false;

  [[nodiscard]] bool has(QueueType type) const {
    if (type == QueueType::stream) return stream;
    return type == QueueType::quorum ? quorum : classic;
  }
};

/// An argument that RabbitMQ knows. Other queue types refuse it, and a redeclaration must repeat
/// it.
struct QueueArgument {
  std::string_view name;
  QueueTypeSet types;
  FieldRule rule;
  /// A format for the value: see FieldRule::erlang_complaint().
  const char* reason = "";
};

struct PolicyKey {
  std::string_view name;
  QueueTypeSet types;
  FieldRule rule;
  bool for_operators = false;
};

/// As x-queue-type has it.
std::string_view name_of(QueueType type);
/// Nothing if no type has that name.
std::optional<QueueType> queue_type_named(std::string_view name);
FieldRule queue_type_rule();

std::span<const QueueArgument> known_queue_arguments(Version version);
/// Null if that version, with the federation plugin, has no such key.
const PolicyKey* find_policy_key(std::string_view name, Version version);

}  // namespace brokersim::engine
