#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "engine/amqp/result.hpp"
#include "sim/wire/output.hpp"

namespace brokersim::serve {

/// What a client has sent ends its connection. It is thrown only while the broker is not running a
/// command, and AmqpConnection::receive() catches it.
struct ProtocolError : std::exception {
  ProtocolError(engine::ReplyCode code, std::string text, wire::MethodId culprit = 0);

  engine::Refusal why;
  wire::MethodId method;
};

/// These two describe the frame as RabbitMQ does.
ProtocolError frame_error(const wire::Frame& frame, std::string_view cause);
ProtocolError unexpected_frame(const wire::Frame& frame);
/// For a method frame.
ProtocolError undecodable(const wire::Frame& frame, const wire::Malformed& error);

/// What to add to its text, if an option of `serve` would have avoided it.
std::string_view advice_after(const engine::Refusal& why);

/// channel.close or, on channel 0, connection.close.
void send_close(wire::Output& output, std::uint16_t channel, const engine::Refusal& why,
                wire::MethodId culprit);

}  // namespace brokersim::serve
