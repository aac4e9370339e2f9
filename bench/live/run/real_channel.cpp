// What the client sends to the broker. What it receives is in real_channel_input.cpp.

#include "bench/live/run/real_channel.hpp"

#include <utility>

namespace brokersim::live {
namespace {

constexpr std::string_view kDirectReplyTo = "amq.rabbitmq.reply-to";

}  // namespace

RealChannel::RealChannel(RunContext& context, AmqpConnection& amqp, amqp_channel_t number,
                         ChannelFarEnd& client)
    : context_(context), amqp_(amqp), number_(number), client_(client) {
  for (const ProducerSpec& producer : context.world.scenario.producers) {
    if (client.subject() != "producers." + producer.client.id) continue;
    producer_ = &producer;
    vhost_ = producer.client.vhost;
  }
  for (const ConsumerSpec& consumer : context.world.scenario.consumers) {
    if (client.subject() == "consumers." + consumer.client.id) vhost_ = consumer.client.vhost;
  }
  set_up();
}

void RealChannel::set_up() {
  call(method::open_channel());
  if (!client_.declares_on_publish()) declare();
  if (producer_ != nullptr) {
    if (producer_->confirms) call(method::select_confirms());
    if (producer_->transaction_batch) call(method::select_transactions());
    if (producer_->rpc) subscribe_to_replies(*producer_->rpc);
  }
  std::uint16_t prefetch = 0;
  for (const Source& source : client_.user().subscriptions()) {
    if (std::exchange(prefetch, source.prefetch) != source.prefetch) {
      call(method::set_prefetch(prefetch));
    }
    engine::Subscription subscription = source.subscription;
    subscription.queue = context_.routes.queue(source.queue).real_name;
    sources_[subscription.consumer_tag] = &source;
    subscribed_[subscription.consumer_tag] = source.queue;
    context_.routes.subscribed(source.queue);
    call(method::consume(std::move(subscription)));
  }
}

void RealChannel::declare() {
  if (client_.declarer() == nullptr) return;
  if (declarations_.empty()) {
    declarations_ = context_.plan.declarations(client_.declarer()->topology());
  }
  for (const Declaration& declaration : declarations_) call(declaration.method);
}

void RealChannel::subscribe_to_replies(const RpcSpec& rpc) {
  std::string address(kDirectReplyTo);
  if (rpc.reply_to == RpcSpec::ReplyTo::exclusive) {
    const engine::QueueDeclaration queue = context_.plan.reply_queue();
    address = queue.name;
    call(method::declare(queue));
  }
  engine::Broker& ids = context_.world.broker();
  reply_to_ = ids.name_of(ids.intern(address));
  call(method::consume({.queue = address, .consumer_tag = "replies", .no_ack = true}));
}

void RealChannel::call(Method method) {
  held_back_.push_back({std::move(method), true});
  proceed();
}

void RealChannel::send(Outgoing outgoing) {
  if (is_waiting_) return held_back_.push_back({std::move(outgoing)});
  amqp_.send(number_, std::move(outgoing));
}

void RealChannel::proceed() {
  for (; !is_waiting_ && !held_back_.empty(); held_back_.pop_front()) {
    is_waiting_ = held_back_.front().has_answer;
    amqp_.send(number_, std::move(held_back_.front().outgoing));
  }
}

void RealChannel::relay(const ChannelRequest& request) {
  using Kind = ChannelRequest::Kind;
  const std::uint64_t number = request.number;
  const auto id = static_cast<std::uint32_t>(number);
  switch (request.kind) {
    case Kind::open:
    case Kind::close: return close();
    case Kind::publish: {
      return publish({context_.world.compose(Body{id})});
    }
    case Kind::forward: return publish(client_.take_forward());
    case Kind::commit: track_uncommitted(); return send(method::commit());
    case Kind::get: return get(QueueId{id}, false);
    case Kind::get_without_ack: return get(QueueId{id}, true);
    case Kind::cancel:
      unsubscribe(*request.consumer_tag);
      return send(method::cancel(*request.consumer_tag));
    case Kind::ack:
      settle(number, number, &CopyTracker::acked);
      return send(method::ack(number, false));
    case Kind::ack_up_to:
      settle(0, number, &CopyTracker::acked);
      return send(method::ack(number, true));
    case Kind::reject:
      settle(number, number, &CopyTracker::rejected);
      return send(method::reject(number, false));
    case Kind::requeue:
      settle(number, number, &CopyTracker::requeued);
      return send(method::reject(number, true));
  }
}

void RealChannel::drop(RunContext& context, ChannelFarEnd& client, const ChannelRequest& request) {
  if (request.kind == ChannelRequest::Kind::publish) {
    context.copies.never_published(Body{static_cast<std::uint32_t>(request.number)});
  } else if (request.kind == ChannelRequest::Kind::forward) {
    client.forward_on(nullptr, {}, client.take_forward());
  }
}

void RealChannel::publish(Forward message) {
  static const engine::Table no_headers;
  if (client_.declares_on_publish()) declare();
  const engine::Broker& ids = context_.world.broker_as_it_is();
  const Body body = message.message.body;
  if (is_reply(body)) {
    // A reply's key came from the reply_to of a request of this run, so it is a real name already.
    return send(Publication{.routing_key = ids.name_of(message.message.routing_key),
                            .headers = &no_headers,
                            .id = MessageId{.body = body}.text(),
                            .message = message.message});
  }
  const Destination& destination = context_.routes.destination(vhost_, message.message);
  const bool is_passed_on = message.from != kNone<QueueId>;
  send(Publication{
      .exchange = destination.exchange,
      .routing_key = destination.routing_key,
      .reply_to = is_passed_on ? ids.name_of(message.message.reply_to.value_or(engine::Symbol{}))
                               : reply_to_,
      .headers = &destination.headers,
      .id = MessageId{context_.world.ledger().identity(body), body}.text(),
      .message = message.message});
  if (producer_ != nullptr && producer_->confirms) is_confirmed_.push_back(false);
  if (producer_ != nullptr && producer_->transaction_batch) {
    uncommitted_.emplace_back(std::move(message), &destination);
  } else {
    context_.copies.published(message, destination);
  }
}

void RealChannel::track_uncommitted() {
  for (const auto& [message, destination] : uncommitted_) {
    context_.copies.published(message, *destination);
  }
  uncommitted_.clear();
}

void RealChannel::get(QueueId queue, bool no_ack) {
  polled_ = queue;
  poll_needs_ack_ = !no_ack;
  send(method::get(context_.routes.queue(queue).real_name, no_ack));
}

void RealChannel::unsubscribe(const std::string& consumer_tag) {
  const auto entry = subscribed_.extract(consumer_tag);
  if (entry) context_.routes.unsubscribed(entry.mapped());
}

void RealChannel::settle(engine::DeliveryTag first, engine::DeliveryTag last,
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
  call(method::close_channel());
}

void RealChannel::abandon() {
  state_ = State::closed;
  if (context_.is_over) return;
  settle(0, ~engine::DeliveryTag{0}, &CopyTracker::requeued);
  while (!subscribed_.empty()) unsubscribe(std::string(subscribed_.begin()->first));
  for (const auto& [message, destination] : std::exchange(uncommitted_, {})) {
    context_.copies.never_published(message.message.body);
  }
}

}  // namespace brokersim::live
