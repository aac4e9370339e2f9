// What the client sends to the broker. What it receives is in real_channel_input.cpp.

#include "bench/live/run/real_channel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/core/invariant.hpp"
#include "engine/core/overloaded.hpp"

namespace brokersim::live {
namespace {

constexpr std::string_view kDirectReplyTo = "amq.rabbitmq.reply-to";

}  // namespace

RealChannel::RealChannel(RunContext& context, AmqpConnection& amqp, std::uint16_t number,
                         Owner owner, const engine::OpenChannel& opening)
    : context_(context),
      amqp_(amqp),
      number_(number),
      client_(owner.client),
      client_number_(owner.number),
      vhost_(owner.vhost) {
  call(wire::ChannelOpen{}, engine::ChannelOpened{opening.attempt});
}

void RealChannel::perform(const engine::Method& method) {
  std::visit(
      Overloaded{
          [&](const engine::Message& message) { publish(message); },
          [&](const engine::Settle& verdict) { settle(verdict); },
          [&](const engine::ExchangeDeclaration& exchange) {
            declare("exchange " + exchange.name, {.exchanges = {{exchange.name, vhost_, exchange}}},
                    engine::Done{});
          },
          [&](const engine::QueueDeclaration& queue) { declare(queue); },
          [&](const engine::Bind& bind) { declare(bind.binding); },
          [&](engine::SelectConfirms) {
            has_confirms_ = true;
            call(wire::ConfirmSelect{});
          },
          [&](engine::SelectTransactions) {
            is_transactional_ = true;
            call(wire::TxSelect{});
          },
          [&](engine::Commit) {
            track_uncommitted();
            call(wire::TxCommit{}, engine::Committed{});
          },
          [&](const engine::SetPrefetch& limit) {
            call(wire::BasicQos{0, limit.count, limit.global});
          },
          [&](const engine::Subscription& subscription) { subscribe(subscription); },
          [&](const engine::Cancel& cancel) {
            unsubscribe(cancel.consumer_tag);
            call(wire::BasicCancel{cancel.consumer_tag});
          },
          [&](const engine::Get& fetch) { get(fetch.queue, fetch.no_ack); },
          [&](engine::CloseChannel) { close(); },
          [](const auto& /*method*/) { broken_invariant("no simulated client sends that method"); },
      },
      method);
}

QueueId RealChannel::id_of(std::string_view queue) const {
  engine::Broker& ids = context_.services.names;
  return ids.queue_id(ids.vhost(vhost_), queue);
}

void RealChannel::declare(const engine::Binding& binding) {
  const auto is_same = [&](const engine::Binding& other) {
    return std::tie(other.source, other.destination, other.destination_type, other.routing_key,
                    other.arguments) == std::tie(binding.source, binding.destination,
                                                 binding.destination_type, binding.routing_key,
                                                 binding.arguments);
  };
  const auto position = std::ranges::find_if(bindings_, is_same) - bindings_.begin();
  if (position == std::ssize(bindings_)) bindings_.push_back(binding);
  declare(fmt::format("binding {}", position), {.bindings = {{vhost_, binding}}}, engine::Done{});
}

/// One item of the scenario may take several declarations on the real broker.
void RealChannel::declare(const std::string& key, const Topology& item,
                          const engine::Reply& reply) {
  const auto [known, is_new] = declarations_.try_emplace(key);
  if (is_new) known->second = context_.plan.declarations(item);
  for (const Declaration& declaration : known->second) {
    call(declaration.method,
         &declaration == &known->second.back() ? std::optional(reply) : std::nullopt);
  }
}

void RealChannel::declare(const engine::QueueDeclaration& queue) {
  if (queue.name.empty()) {
    const engine::QueueDeclaration real = context_.plan.reply_queue();
    reply_queue_ = real.name;
    return call(method::declare(real), engine::DeclaredQueue{id_of(real.name)});
  }
  const engine::DeclaredQueue reply{id_of(queue.name)};
  if (!queue.passive) {
    return declare("queue " + queue.name, {.queues = {{queue.name, vhost_, queue}}}, reply);
  }
  engine::QueueDeclaration real = queue;
  real.name = context_.routes.queue(reply.queue).real_name;
  call(method::declare(real), reply);
}

void RealChannel::subscribe(engine::Subscription subscription) {
  QueueId queue = kNone<QueueId>;
  if (subscription.queue.empty()) {
    subscription.queue = reply_queue_;
  } else if (subscription.queue != kDirectReplyTo) {
    queue = id_of(subscription.queue);
    subscription.queue = context_.routes.queue(queue).real_name;
    subscribed_[subscription.consumer_tag] = queue;
    context_.routes.subscribed(queue);
    if (const auto* own =
            engine::find_as<std::int64_t>(subscription.arguments, "x-stream-offset")) {
      const std::uint64_t real = context_.copies.streams().real_offset(queue, *own);
      engine::set(subscription.arguments, "x-stream-offset", {static_cast<std::int64_t>(real)});
    }
  }
  if (subscription.consumer_tag.empty()) subscription.consumer_tag = "replies";
  sources_[subscription.consumer_tag] = {queue, subscription.no_ack};
  call(method::consume(subscription), engine::Subscribed{kNone<engine::ConsumerId>});
}

void RealChannel::call(Method method, std::optional<engine::Reply> reply) {
  held_back_.push_back({std::move(method), true, std::move(reply)});
  proceed();
}

void RealChannel::send(Outgoing outgoing) {
  if (is_waiting_) return held_back_.push_back({std::move(outgoing)});
  amqp_.send(number_, outgoing);
}

void RealChannel::proceed() {
  for (; !is_waiting_ && !held_back_.empty(); held_back_.pop_front()) {
    is_waiting_ = held_back_.front().has_answer;
    awaited_reply_ = std::move(held_back_.front().reply);
    amqp_.send(number_, held_back_.front().outgoing);
  }
}

void RealChannel::tell_client(const engine::Reply& reply) {
  if (state_ == State::open) client_.reply(client_number_, reply);
}

void RealChannel::publish(const engine::Message& message) {
  static const engine::Table no_headers;
  const engine::Broker& ids = context_.services.names;
  const Body body = message.body;
  if (is_reply(body)) {
    // A reply's key came from the reply_to of a request of this run, so it is a real name already.
    send(Publication{.routing_key = ids.name_of(message.routing_key),
                     .headers = &no_headers,
                     .id = MessageId{.body = body}.text(),
                     .message = message});
    return client_.release(client_number_, body, true);
  }
  const Destination& destination = context_.routes.destination(vhost_, message);
  send(Publication{.exchange = destination.exchange,
                   .routing_key = destination.routing_key,
                   .reply_to = ids.name_of(message.reply_to.value_or(engine::Symbol{})),
                   .headers = &destination.headers,
                   .id = MessageId{context_.services.ledger().identity(body), body}.text(),
                   .message = message});
  if (has_confirms_) is_confirmed_.push_back(false);
  uncommitted_.emplace_back(message, &destination);
  if (!is_transactional_) track_uncommitted();
}

void RealChannel::track_uncommitted() {
  for (const auto& [message, destination] : uncommitted_) {
    context_.copies.published(message, *destination);
    client_.release(client_number_, message.body, true);
  }
  uncommitted_.clear();
}

void RealChannel::settle(const engine::Settle& method) {
  const auto [tag, verdict, multiple] = method;
  const engine::DeliveryTag first = multiple ? 0 : tag;
  if (verdict == engine::Verdict::ack) {
    track(first, tag, &CopyTracker::acked);
    return send(wire::BasicAck{tag, multiple});
  }
  const bool requeue = verdict == engine::Verdict::requeue;
  track(first, tag, requeue ? &CopyTracker::requeued : &CopyTracker::rejected);
  send(method::reject(tag, multiple, requeue));
}

void RealChannel::get(QueueId queue, bool no_ack) {
  polled_ = queue;
  poll_needs_ack_ = !no_ack;
  send(wire::BasicGet{context_.routes.queue(queue).real_name, no_ack});
}

void RealChannel::unsubscribe(const std::string& consumer_tag) {
  const auto entry = subscribed_.extract(consumer_tag);
  if (entry) context_.routes.unsubscribed(entry.mapped());
}

void RealChannel::track(engine::DeliveryTag first, engine::DeliveryTag last,
                        void (CopyTracker::*entry)(Body, QueueId)) {
  for (auto next = unacked_.lower_bound(first); next != unacked_.end() && next->first <= last;) {
    (context_.copies.*entry)(next->second.body, next->second.queue);
    next = unacked_.erase(next);
  }
}

void RealChannel::close() {
  if (state_ != State::open) return;
  // This cannot wait for close-ok, since the broker may redeliver to others before that.
  abandon();
  state_ = State::closing;
  call(wire::ChannelClose{kReplySuccess});
}

void RealChannel::abandon() {
  state_ = State::closed;
  if (context_.is_over) return;
  track(0, ~engine::DeliveryTag{0}, &CopyTracker::requeued);
  while (!subscribed_.empty()) unsubscribe(std::string(subscribed_.begin()->first));
  for (const auto& [message, destination] : std::exchange(uncommitted_, {})) {
    client_.release(client_number_, message.body, false);
  }
}

}  // namespace brokersim::live
