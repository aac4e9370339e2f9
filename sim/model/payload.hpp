#pragma once

#include <string>
#include <string_view>

#include "engine/amqp/message.hpp"

namespace brokersim {

/// What a real client has published. The ledger keeps it for as long as the message lives.
struct Payload {
  /// As it was published.
  engine::Message message;
  /// The front end's own form of the properties, if it wants one kept. Empty in a simulated
  /// message.
  std::string properties;
  std::string body;
};

/// How the `reply_to` of a request for a direct reply begins, once the broker has filled it in.
inline constexpr std::string_view kReplyAddress = "amq.rabbitmq.reply-to.";
inline constexpr const char* kCorrelationId = "correlation_id";

/// Null if it has none.
inline const engine::Field* correlation_id_of(const engine::Message& message) {
  return message.properties ? engine::find(message.properties->others, kCorrelationId) : nullptr;
}

}  // namespace brokersim
