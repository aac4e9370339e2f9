#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/amqp/message.hpp"
#include "engine/amqp/table.hpp"

namespace brokersim::wire {

// A message's properties are a table here, under their names in the specification: `headers`,
// `delivery_mode`, `message_id` and so on. Numbers are std::int64_t.

/// Those of a content header. Throws Malformed.
engine::Table decode_properties(std::string_view bytes);
/// Entries of other names or types are left out.
std::string encode_properties(const engine::Table& properties);

/// All that the message has. The caller looks up the text of its `reply_to`.
engine::Table properties_of(const engine::Message& message, std::string_view reply_to);

/// Properties, sorted into the places that the engine has for them.
struct SortedProperties {
  explicit SortedProperties(engine::Table properties);

  /// Only its properties are set, except for the two below.
  engine::Message message;
  std::optional<std::string> reply_to;
  std::optional<std::string> expiration;
};

}  // namespace brokersim::wire
