#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "engine/amqp/field_rules.hpp"
#include "engine/amqp/refusals.hpp"
#include "sim/serve/amqp/amqp_channel.hpp"
#include "sim/serve/amqp/limits.hpp"
#include "sim/serve/amqp/protocol_error.hpp"

namespace brokersim::serve {
namespace {

constexpr wire::MethodId kPublish = wire::BasicPublish::kId;

ProtocolError expected_content(std::string text) {
  return {engine::ReplyCode::unexpected_frame, std::move(text), kPublish};
}

engine::Result<std::int64_t> expiration_of(std::string_view text) {
  const auto invalid = [&](const std::string& cause) {
    return refuse(engine::ReplyCode::precondition_failed, "invalid expiration '{}': {}", text,
                  cause);
  };
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative || text.starts_with('+') ? 1 : 0);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  const std::string_view leftover = digits.substr(end - digits.data());
  if (error == std::errc::invalid_argument) return invalid("no_integer");
  if (!leftover.empty()) return invalid(fmt::format("{{leftover_string,\"{}\"}}", leftover));
  const bool is_too_large = error != std::errc() || count > engine::kLongestExpiryMs;
  if (is_negative && (count > 0 || is_too_large)) {
    return invalid(fmt::format("{{value_negative,{}}}", text));
  }
  if (is_too_large) return invalid(fmt::format("{{value_too_large,{}}}", digits));
  return static_cast<std::int64_t>(count);
}

engine::Table checked_properties(std::string_view bytes) {
  try {
    return wire::decode_properties(bytes);
  } catch (const wire::Malformed& error) {
    // Properties that it cannot decode make RabbitMQ's channel fail, and that is its code for it.
    throw ProtocolError(error.cause == wire::Malformed::Cause::over_limit
                            ? engine::ReplyCode::frame_error
                            : engine::ReplyCode::internal_error,
                        fmt::format("cannot decode the properties: {}", error.what()));
  }
}

}  // namespace

void AmqpChannel::run(const wire::BasicPublish& method) {
  if (method.immediate) {
    throw ProtocolError(engine::ReplyCode::not_implemented, "immediate=true", kPublish);
  }
  publication_.exchange = method.exchange;
  publication_.routing_key = method.routing_key;
  publication_.mandatory = method.mandatory;
  expects_ = Expects::header;
}

void AmqpChannel::receive_header(const wire::Frame& frame) {
  if (frame.type != wire::FrameType::header) {
    throw expected_content(
        "expected content header for class 60, got non content header frame instead");
  }
  const wire::ContentHeader header(frame.payload);
  if (header.class_id != wire::kBasicClass) {
    throw expected_content(fmt::format(
        "expected content header for class 60, got one for class {} instead", header.class_id));
  }
  if (header.body_size > context_.max_message_bytes) {
    expects_ = Expects::method;
    return refuse(engine::refuse(engine::ReplyCode::precondition_failed,
                                 "message size {} is larger than configured max size {}",
                                 header.body_size, context_.max_message_bytes),
                  kPublish);
  }
  if (context_.unfinished_bytes > 0 &&
      context_.unfinished_bytes + header.body_size > kMostUnfinishedBytes) {
    throw ProtocolError(engine::ReplyCode::resource_error,
                        fmt::format("the connection's unfinished messages have more than {} bytes",
                                    kMostUnfinishedBytes),
                        kPublish);
  }
  if (!publication_.properties || header.properties != publication_.encoded_properties) {
    publication_.properties.emplace(checked_properties(header.properties));
    publication_.encoded_properties = header.properties;
  }
  publication_.body_size = header.body_size;
  publication_.body.reserve(header.body_size);
  context_.unfinished_bytes += header.body_size;
  expects_ = Expects::body;
  if (header.body_size == 0) publish();
}

void AmqpChannel::receive_body(const wire::Frame& frame) {
  if (frame.type != wire::FrameType::body) {
    throw expected_content("expected content body, got non content body frame instead");
  }
  if (publication_.body.size() + frame.payload.size() > publication_.body_size) {
    throw expected_content(
        fmt::format("the body is longer than the {} bytes of its header", publication_.body_size));
  }
  publication_.body.append(frame.payload);
  if (publication_.body.size() == publication_.body_size) publish();
}

std::string AmqpChannel::end_body() {
  expects_ = Expects::method;
  context_.unfinished_bytes -= std::exchange(publication_.body_size, 0);
  return std::exchange(publication_.body, {});
}

void AmqpChannel::publish() {
  constexpr auto kKeep = engine::Keep::while_used;
  const wire::SortedProperties& properties = *publication_.properties;
  Payload payload{properties.message, publication_.encoded_properties, end_body()};
  engine::Message& message = payload.message;
  message.exchange = context_.engine.exchange_id(context_.vhost, publication_.exchange, kKeep);
  message.routing_key = context_.engine.intern(publication_.routing_key, kKeep);
  message.mandatory = publication_.mandatory;
  if (properties.reply_to) message.reply_to = context_.engine.intern(*properties.reply_to, kKeep);
  if (const engine::Status status = context_.permit.check(message); !status.ok()) {
    return refuse(status.refusal(), kPublish);
  }
  if (properties.expiration) {
    const auto expiration = expiration_of(*properties.expiration);
    if (!expiration.ok()) return refuse(expiration.refusal(), kPublish);
    message.expiration_ms = expiration.value();
    // RabbitMQ writes it anew, so 007 is delivered as 7.
    if (std::to_string(expiration.value()) != *properties.expiration) payload.properties.clear();
  }
  context_.connection->publish(in_engine_, std::move(payload));
  count_if_waiting();
}

}  // namespace brokersim::serve
