#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/amqp/methods.hpp"
#include "sim/wire/frames.hpp"

namespace brokersim::live {

inline constexpr std::uint16_t kReplySuccess = 200;

/// Any of sim/wire's methods, encoded, so that it refers to nothing.
struct Method {
  Method() = default;
  template <typename Fields>
    requires requires { Fields::kId; }
  Method(const Fields& fields) {
    wire::Writer out(payload);
    out.long_number(Fields::kId);
    fields.write(out);
  }

  std::string payload;
};

/// Nothing unless the frame is that method. Its texts are views of the frame.
template <typename Fields>
std::optional<Fields> method_in(const wire::Frame& frame) {
  if (frame.type != wire::FrameType::method || frame.method_id() != Fields::kId)
    return std::nullopt;
  return wire::decode<Fields>(frame.fields());
}

/// The broker's basic.ack or basic.nack.
struct Confirmation {
  /// The numbers of the publishes, of which some may have been confirmed before.
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  bool accepted = false;
};

std::optional<Confirmation> confirmation_in(const wire::Frame& frame);

/// Empty unless it is there and is text.
std::string_view find_text(const engine::Table& table, std::string_view key);

namespace method {

Method declare(const engine::ExchangeDeclaration& exchange);
Method declare(const engine::QueueDeclaration& queue);
Method bind(const engine::Binding& binding);
Method consume(const engine::Subscription& subscription);
Method reject(engine::DeliveryTag tag, bool multiple, bool requeue);

}  // namespace method
}  // namespace brokersim::live
