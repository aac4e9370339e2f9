// What the client receives from the broker.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "bench/live/run/real_channel.hpp"
#include "sim/input/quantities.hpp"
#include "sim/model/replication.hpp"
#include "sim/wire/properties.hpp"

namespace brokersim::live {

void RealChannel::on_frame(const wire::Frame& frame) {
  if (frame.type == wire::FrameType::method) return on_method(frame);
  // The content of a returned message is of no use.
  if (!announced_) return;
  if (frame.type == wire::FrameType::header) {
    const wire::ContentHeader header(frame.payload);
    on_header(wire::decode_properties(header.properties), header.body_size);
  } else {
    body_left_ -= frame.size;
  }
  if (body_left_ == 0) deliver();
}

void RealChannel::on_method(const wire::Frame& frame) {
  if (const auto sent = method_in<wire::BasicDeliver>(frame)) {
    const Source& source = sources_.at(std::string(sent->consumer_tag));
    return announce(sent->delivery_tag, source.queue, sent->routing_key, sent->redelivered,
                    !source.no_ack);
  }
  if (const auto got = method_in<wire::BasicGetOk>(frame)) {
    announce(got->delivery_tag, polled_, got->routing_key, got->redelivered, poll_needs_ack_);
    if (announced_) announced_->messages_left = got->message_count;
    return;
  }
  if (const auto confirmation = confirmation_in(frame)) return on_confirm(*confirmation);
  if (const auto refusal = method_in<wire::ChannelClose>(frame)) return on_close(*refusal);
  switch (frame.method_id()) {
    case wire::BasicGetEmpty::kId: return tell_client(engine::Fetched{});
    case wire::BasicReturn::kId: return tell_client(engine::Returned{});
    case wire::BasicCancel::kId: return tell_client(engine::ConsumerCancelled{});
    default: return on_answer(frame.method_id());
  }
}

void RealChannel::on_answer(wire::MethodId answer) {
  if (answer == wire::ChannelCloseOk::kId) state_ = State::closed;
  is_waiting_ = false;
  if (const auto reply = std::exchange(awaited_reply_, std::nullopt)) tell_client(*reply);
  proceed();
}

void RealChannel::on_confirm(const Confirmation& confirmation) {
  const std::uint64_t last =
      std::min(confirmation.last, first_unconfirmed_ + is_confirmed_.size() - 1);
  for (auto one = std::max(first_unconfirmed_, confirmation.first); one <= last; ++one) {
    if (std::exchange(is_confirmed_[one - first_unconfirmed_], true)) continue;
    tell_client(engine::Confirm{one, confirmation.accepted});
  }
  for (; !is_confirmed_.empty() && is_confirmed_.front(); ++first_unconfirmed_) {
    is_confirmed_.pop_front();
  }
}

void RealChannel::on_close(const wire::ChannelClose& refusal) {
  const std::string text(refusal.reply_text);
  // Any other refusal is part of the scenario, as a publish to a missing exchange is.
  if (engine::ReplyCode{refusal.reply_code} == engine::ReplyCode::access_refused &&
      text.find("user") != std::string::npos) {
    throw std::runtime_error(fmt::format("the broker refused {}: {}", client_.subject(), text));
  }
  check_consumer_timeout(text);
  amqp_.send(number_, wire::ChannelCloseOk{});
  // If two closes crossed, ours is still answered.
  if (state_ == State::closing && held_back_.empty()) return;
  tell_client(engine::ChannelClosed{
      {engine::ReplyCode{refusal.reply_code}, engine::Closes::channel, text}});
  held_back_.clear();
  is_waiting_ = false;
  abandon();
}

// The refusal states the timeout that the broker applied.
void RealChannel::check_consumer_timeout(std::string_view refusal) {
  constexpr std::string_view kLead = "Timeout value used: ";
  const std::size_t lead = refusal.find(kLead);
  if (lead == std::string_view::npos) return;
  const std::string_view number = refusal.substr(lead + kLead.size());
  std::int64_t used_ms = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), used_ms).ec != std::errc())
    return;
  const Duration fallback = context_.scenario.broker.consumer_timeout.value_or(kNever);
  const bool is_expected = std::ranges::any_of(context_.routes.queues(), [&](const auto& queue) {
    const auto rules = context_.routes.settings_of(queue.first);
    return rules && rules->consumer_timeout_ms.value_or(fallback / kMillisecond) == used_ms;
  });
  if (is_expected) return;
  add_once(context_.warnings, {"broker-policy", std::string(client_.subject()),
                               fmt::format("The broker closed this consumer's channel by a "
                                           "consumer timeout of {}, from a policy or its "
                                           "configuration. The simulation lacks it; add "
                                           "x-consumer-timeout to the queue's arguments.",
                                           duration_text(used_ms * kMillisecond))});
}

void RealChannel::announce(engine::DeliveryTag tag, QueueId queue, std::string_view key,
                           bool redelivered, bool needs_ack) {
  // The broker requeues it when it reads the channel's close.
  if (state_ != State::open && needs_ack) return;
  const engine::Symbol routing_key =
      queue == kNone<QueueId>
          ? engine::Symbol{}
          : context_.services.names.intern(context_.plan.names().original_key(key));
  announced_ = {tag, {{}, queue, routing_key, redelivered}, needs_ack};
}

void RealChannel::on_header(const engine::Table& properties, std::uint64_t size_bytes) {
  Arrival& arrival = announced_->arrival;
  const auto id = MessageId::read(find_text(properties, "message_id"));
  const std::string_view reply_to = find_text(properties, "reply_to");
  const bool is_our_address = reply_to.empty() || reply_to.starts_with("amq.rabbitmq.reply-to.") ||
                              reply_to.starts_with(context_.plan.names().prefix());
  if (!id || !is_our_address || is_reply(id->body) != (arrival.queue == kNone<QueueId>)) {
    throw std::runtime_error(client_.subject() + " got a message that this run did not send");
  }
  arrival.id = *id;
  body_left_ = size_bytes;
  delivery_ = {
      .queue = arrival.queue,
      .tag = announced_->tag,
      .body = id->body,
      .size_bytes = static_cast<std::uint32_t>(size_bytes),
      .routing_key = arrival.routing_key,
      .reply_to = reply_to.empty() ? engine::Symbol{} : context_.services.names.intern(reply_to),
      .redelivered = arrival.redelivered};
  const auto* headers = engine::find_as<engine::Table>(properties, "headers");
  if (headers == nullptr) return;
  read_deaths(*headers);
  if (const auto* offset = engine::find_as<std::int64_t>(*headers, "x-stream-offset")) {
    arrival.offset = static_cast<std::uint64_t>(*offset);
  }
}

void RealChannel::read_deaths(const engine::Table& headers) {
  const auto* deaths = engine::find_as<engine::Array>(headers, "x-death");
  if (deaths == nullptr) return;
  engine::Broker& ids = context_.services.names;
  for (const engine::Field& entry : *deaths) {
    const auto* death = entry.as<engine::Table>();
    if (death == nullptr) continue;
    const QueueId queue =
        ids.queue_id(ids.vhost(vhost_), Names::original(find_text(*death, "queue")));
    announced_->arrival.died_in.push_back(queue);
    const auto* count = engine::find_as<std::int64_t>(*death, "count");
    if (count != nullptr && queue == delivery_.queue) {
      delivery_.deaths += static_cast<std::uint32_t>(*count);
    }
  }
}

void RealChannel::deliver() {
  const Announced announced = *std::exchange(announced_, std::nullopt);
  const bool is_open = state_ == State::open;
  if (!is_open && announced.needs_ack) return;
  if (!is_reply(delivery_.body)) {
    const auto [body, earlier_deliveries, offset] = context_.copies.delivered(announced.arrival);
    delivery_.body = body;
    delivery_.offset = offset;
    delivery_.earlier_deliveries = earlier_deliveries;
    if (announced.needs_ack) {
      unacked_.emplace_hint(unacked_.end(), delivery_.tag, Unacked{body, delivery_.queue});
    } else {
      context_.copies.acked(body, delivery_.queue);
    }
    if (!is_open && !context_.is_over)
      context_.services.recorder.delivery_lost(body, delivery_.queue);
  }
  if (is_open) client_.deliver(client_number_, delivery_);
  if (announced.messages_left) tell_client(engine::Fetched{announced.messages_left});
}

}  // namespace brokersim::live
