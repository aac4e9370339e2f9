#include <algorithm>
#include <utility>
#include <variant>

#include "engine/core/invariant.hpp"
#include "sim/serve/amqp/amqp_channel.hpp"
#include "sim/serve/amqp/protocol_error.hpp"

namespace brokersim::serve {
namespace {

constexpr std::uint16_t kNoRoute = 312;

std::uint32_t as_count(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX));
}

/// If so, the client gets the very bytes that were published.
bool has_published_properties(const engine::Message& message, const Payload& payload) {
  const engine::Message& published = payload.message;
  return !payload.properties.empty() && message.properties == published.properties &&
         message.reply_to == published.reply_to && message.expiration_ms == published.expiration_ms;
}

}  // namespace

wire::MethodId AmqpChannel::oldest_call() const {
  return calls_.empty() || calls_.front().method == wire::ChannelClose::kId ? 0
                                                                            : calls_.front().method;
}

// Messages.

void AmqpChannel::deliver(const engine::Delivery& delivery, const engine::Message& message,
                          const std::shared_ptr<const Payload>& payload) {
  keep_close_ok_last();
  const std::string_view exchange = context_.engine.name_of(message.exchange);
  const std::string_view key = context_.engine.name_of(message.routing_key);
  if (delivery.consumer == kNone<engine::ConsumerId>) {
    fetch_ = std::make_unique<Fetch>(Fetch{delivery.tag, delivery.redelivered,
                                           std::string(exchange), std::string(key),
                                           encoded_properties(message, *payload), payload});
    return;
  }
  context_.output.method(
      number_, wire::BasicDeliver{context_.engine.name_of(delivery.consumer), delivery.tag,
                                  delivery.redelivered, exchange, key});
  if (has_published_properties(message, *payload)) {
    send_content(payload->properties, payload);
  } else {
    send_content(encoded_properties(message, *payload), payload);
  }
}

std::string AmqpChannel::encoded_properties(const engine::Message& message,
                                            const Payload& payload) const {
  if (has_published_properties(message, payload)) return payload.properties;
  const std::string_view reply_to =
      context_.engine.name_of(message.reply_to.value_or(engine::Symbol{}));
  engine::Table properties = wire::properties_of(message, reply_to);
  // Headers stay, if empty, when the broker has taken the only one out.
  const auto& published = payload.message.properties;
  if (published && !published->headers.empty() && find(properties, "headers") == nullptr) {
    set(properties, "headers", {engine::Table{}});
  }
  return wire::encode_properties(properties);
}

void AmqpChannel::send_content(std::string_view properties,
                               const std::shared_ptr<const Payload>& payload) {
  context_.output.content(number_, properties, payload->body, context_.frame_max, payload);
}

void AmqpChannel::hear(const engine::Fetched& fetched) {
  const std::unique_ptr<Fetch> fetch = std::move(fetch_);
  if (!fetched.messages_left || !fetch) return answer(wire::BasicGetEmpty{});
  send_confirms();
  context_.output.method(
      number_, wire::BasicGetOk{fetch->tag, fetch->redelivered, fetch->exchange, fetch->routing_key,
                                as_count(*fetched.messages_left)});
  send_content(fetch->properties, fetch->payload);
  end_call();
}

void AmqpChannel::hear(const engine::Returned& returned) {
  const engine::Message& message = returned.message;
  const std::shared_ptr<const Payload> payload = context_.broker.payload_of(message);
  send_confirms();
  context_.output.method(
      number_, wire::BasicReturn{kNoRoute, "NO_ROUTE", context_.engine.name_of(message.exchange),
                                 context_.engine.name_of(message.routing_key)});
  send_content(encoded_properties(message, *payload), payload);
}

void AmqpChannel::hear(const engine::Confirm& confirm) {
  confirms_.add(confirm, context_.output, number_);
}

void AmqpChannel::hear(const engine::ConsumerCancelled& cancelled) {
  if (!context_.wants_cancel_notice) return;
  context_.output.method(
      number_, wire::BasicCancel{.consumer_tag = context_.engine.name_of(cancelled.consumer),
                                 .no_wait = true});
}

// Answers.

void AmqpChannel::reply(const engine::Reply& reply) {
  if (!std::holds_alternative<engine::Done>(reply)) keep_close_ok_last();
  std::visit(
      [this](const auto& content) {
        if constexpr (requires { this->hear(content); }) this->hear(content);
      },
      reply);
}

template <typename Method>
void AmqpChannel::answer(const Method& method) {
  invariant(!calls_.empty(), "the engine answers only what it was asked");
  send_confirms();
  if (!calls_.front().no_wait) send_answer(method);
  end_call();
}

template <typename Method>
void AmqpChannel::send_answer(const Method& method) {
  context_.output.method_at(answer_place_.value_or(context_.output.mark()), number_, method);
}

void AmqpChannel::end_call() {
  calls_.pop_front();
  answer_own_calls();
}

void AmqpChannel::answer_own_calls() {
  for (; !calls_.empty(); calls_.pop_front()) {
    if (calls_.front().method == wire::ChannelFlow::kId) {
      context_.output.method(number_, wire::ChannelFlowOk{true});
    } else if (calls_.front().method == wire::AccessRequest::kId) {
      context_.output.method(number_, wire::AccessRequestOk{1});
    } else {
      return;
    }
  }
  if (waiting_methods_ > 0) context_.waiting_methods -= std::exchange(waiting_methods_, 0) - 1;
}

void AmqpChannel::hear(engine::Done /*done*/) {
  invariant(!calls_.empty(), "the engine answers only what it was asked");
  switch (calls_.front().method) {
    case wire::ChannelClose::kId: return closed_in_engine();
    case wire::ExchangeDeclare::kId: return answer(wire::ExchangeDeclareOk{});
    case wire::ExchangeDelete::kId: return answer(wire::ExchangeDeleteOk{});
    case wire::ExchangeBind::kId: return answer(wire::ExchangeBindOk{});
    case wire::ExchangeUnbind::kId: return answer(wire::ExchangeUnbindOk{});
    case wire::QueueBind::kId: return answer(wire::QueueBindOk{});
    case wire::QueueUnbind::kId: return answer(wire::QueueUnbindOk{});
    case wire::BasicQos::kId: return answer(wire::BasicQosOk{});
    case wire::BasicCancel::kId: return answer(wire::BasicCancelOk{calls_.front().consumer_tag});
    case wire::BasicRecover::kId:
    case wire::BasicRecoverAsync::kId: return answer(wire::BasicRecoverOk{});
    case wire::ConfirmSelect::kId: return answer(wire::ConfirmSelectOk{});
    case wire::TxSelect::kId: return answer(wire::TxSelectOk{});
    case wire::TxRollback::kId: return answer(wire::TxRollbackOk{});
    default: invariant(false, "other methods have answers with content");
  }
}

void AmqpChannel::hear(const engine::ChannelOpened& /*opened*/) { answer(wire::ChannelOpenOk{}); }

void AmqpChannel::hear(const engine::DeclaredQueue& declared) {
  answer(wire::QueueDeclareOk{context_.engine.name_of(declared.queue),
                              as_count(declared.message_count), declared.consumer_count});
}

void AmqpChannel::hear(const engine::MessageCount& messages) {
  oldest_call() == wire::QueuePurge::kId ? answer(wire::QueuePurgeOk{as_count(messages.count)})
                                         : answer(wire::QueueDeleteOk{as_count(messages.count)});
}

void AmqpChannel::hear(const engine::Subscribed& subscribed) {
  answer(wire::BasicConsumeOk{context_.engine.name_of(subscribed.consumer)});
}

void AmqpChannel::hear(engine::Committed /*committed*/) { answer(wire::TxCommitOk{}); }

// The end.

void AmqpChannel::hear(const engine::ChannelClosed& closed) {
  using Refused = engine::ChannelClosed::Refused;
  failure_ = {closed.why, closed.refused == Refused::message  ? wire::BasicPublish::kId
                          : closed.refused == Refused::settle ? last_settle_
                                                              : oldest_call()};
  closed_in_engine();
}

/// Nothing may follow it on its own channel.
void AmqpChannel::keep_close_ok_last() {
  if (state_ == State::closing) answer_place_.reset();
}

void AmqpChannel::closed_in_engine() {
  while (!calls_.empty()) calls_.pop_front();
  answer_own_calls();
  end_body();
  fetch_.reset();
  send_confirms();
  if (failure_) {
    answer_place_.reset();
    send_close(context_.output, number_, failure_->why, failure_->method);
  }
  if (owes_close_ok_) send_answer(wire::ChannelCloseOk{});
  state_ = failure_ ? State::refused : State::over;
}

}  // namespace brokersim::serve
