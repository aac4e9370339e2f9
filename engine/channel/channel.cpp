#include "engine/channel/channel.hpp"

#include <utility>

#include "engine/amqp/field_rules.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/statistics.hpp"
#include "engine/topology/setting_keys.hpp"

namespace brokersim::engine {
namespace {

Refusal not_transactional() {
  return refuse(ReplyCode::precondition_failed, on_wire("channel is not transactional"),
                "the channel is not transactional");
}

/// A stream checks the values of its own arguments.
Status check_consumer_arguments(const Table& arguments, const Queue& queue, Version version) {
  const QueueType type = queue.settings().type;
  const bool is_old = version == Version::v3_13;
  const auto has = [&](const char* key) { return find(arguments, key) != nullptr; };
  if (type == QueueType::stream) {
    if (!has("x-priority") && !(is_old && has("x-cancel-on-ha-failover"))) return {};
    const char* key = has("x-priority") ? "x-priority" : "x-cancel-on-ha-failover";
    return refuse(ReplyCode::precondition_failed,
                  foreign_argument(key, queue.resource(), name_of(type)), "{} is not for streams",
                  key);
  }
  if (const Field* priority = find(arguments, "x-priority")) {
    if (const auto complaint = FieldRule::integer().complaint(*priority)) {
      return refuse(ReplyCode::precondition_failed,
                    invalid_argument("x-priority", queue.resource(),
                                     FieldRule::integer().erlang_complaint(*priority)),
                    "x-priority {}", *complaint);
    }
  }
  for (const char* key : {"x-stream-offset", "x-stream-filter", "x-stream-match-unfiltered"}) {
    // 3.13 does not know those of filters as arguments.
    if (!has(key) || (is_old && std::string_view(key) != "x-stream-offset")) continue;
    return refuse(ReplyCode::precondition_failed,
                  foreign_argument(key, queue.resource(), name_of(type)), "{} is only for streams",
                  key);
  }
  return {};
}

}  // namespace

Channel::Channel(ChannelServices& services, ChannelId id, Caller caller, NodeId node,
                 Responder responder)
    : QueueClient(services.context, node, Kind::stateful),
      services_(services),
      caller_(caller),
      responder_(std::move(responder)),
      publishing_(services, *this, responder_, caller, id),
      deliveries_(services, id, responder_),
      gate_(services.context, *this, responder_) {
  if (context_.statistics != nullptr) context_.statistics->open(id, caller.vhost);
}

Status Channel::execute(const Method& method) {
  invariant(!responder_.is_waiting(), "a channel runs one method at a time");
  if (context_.peers != nullptr) context_.gate = &gate_;
  Status status = std::visit(
      [this](const auto& arguments) -> Status {
        if constexpr (requires { this->run(arguments); }) {
          return this->run(arguments);
        } else {
          return refuse(ReplyCode::command_invalid, on_wire("unimplemented method"),
                        "an open channel does not take that method");
        }
      },
      method);
  context_.gate = nullptr;
  if (!is_postponed(status)) gate_.reset();
  if (const auto& failure = responder_.failure(); failure && status.ok()) return *failure;
  return status;
}

Status Channel::done(Status status) {
  if (status.ok()) responder_.reply(Done{});
  return status;
}

// The topology.

Result<std::string_view> Channel::resolve(std::string_view queue_name) const {
  if (!queue_name.empty()) return queue_name;
  if (last_declared_) return std::string_view(services_.catalog[*last_declared_].name);
  return refuse(ReplyCode::not_found, on_wire("no previously declared queue"),
                "no queue is named, and none was declared on the channel");
}

Result<Queue*> Channel::open(std::string_view queue_name) const {
  const auto name = resolve(queue_name);
  if (!name.ok()) return name.refusal();
  return services_.queues.open(caller_, name.value());
}

Result<Binding> Channel::complete(Binding binding) const {
  if (binding.destination_type == DestinationType::queue && binding.destination.empty()) {
    const auto name = resolve("");
    if (!name.ok()) return name.refusal();
    binding.destination = name.value();
    if (binding.routing_key.empty()) binding.routing_key = name.value();
  }
  return binding;
}

Status Channel::run(const ExchangeDeclaration& declaration) {
  return done(services_.exchanges.declare(caller_.vhost, declaration));
}

Status Channel::run(const DeleteExchange& deletion) {
  return done(services_.exchanges.remove(caller_.vhost, deletion.name, deletion.if_unused));
}

Status Channel::run(const Bind& bind) {
  const Result<Binding> whole = complete(bind.binding);
  if (!whole.ok()) return whole.refusal();
  return done(services_.exchanges.bind(caller_, whole.value()));
}

Status Channel::run(const Unbind& unbind) {
  const Result<Binding> whole = complete(unbind.binding);
  if (!whole.ok()) return whole.refusal();
  return done(services_.exchanges.unbind(caller_, whole.value()));
}

Status Channel::run(const QueueDeclaration& declaration) {
  const Result<DeclaredQueue> declared = services_.queues.declare(caller_, declaration);
  if (!declared.ok()) return declared.refusal();
  if (context_.statistics != nullptr) ++context_.statistics->churn.queue_declarations;
  last_declared_ = declared.value().queue;
  responder_.reply(declared.value());
  return {};
}

Status Channel::run(const PurgeQueue& purge) {
  const auto name = resolve(purge.name);
  if (!name.ok()) return name.refusal();
  const auto count = services_.queues.purge(caller_, name.value());
  if (!count.ok()) return count.refusal();
  responder_.reply(MessageCount{count.value()});
  return {};
}

Status Channel::run(const DeleteQueue& deletion) {
  const auto name = resolve(deletion.name);
  if (!name.ok()) return name.refusal();
  const auto count =
      services_.queues.remove(caller_, name.value(), deletion.if_unused, deletion.if_empty);
  if (!count.ok()) return count.refusal();
  responder_.reply(MessageCount{count.value()});
  return {};
}

// Confirms and transactions.

Status Channel::run(SelectConfirms /*method*/) { return done(publishing_.select_confirms()); }

Status Channel::run(SelectTransactions /*method*/) {
  Status status = publishing_.select_transactions();
  if (status.ok()) deliveries_.begin_transactions();
  return done(std::move(status));
}

Status Channel::run(Commit /*method*/) {
  if (!publishing_.transactional()) return not_transactional();
  Status status = publishing_.commit(deliveries_.remembered_queues());
  if (status.ok()) deliveries_.commit();
  return status;
}

Status Channel::run(Rollback /*method*/) {
  if (!publishing_.transactional()) return not_transactional();
  publishing_.rollback();
  deliveries_.rollback();
  return done();
}

void Channel::set_congested(bool is_congested) {
  if (is_congested) {
    ++congested_queues_;
    return;
  }
  invariant(congested_queues_ > 0, "only a queue that fell behind catches up");
  if (--congested_queues_ == 0) responder_.wake();
}

// Consuming.

/// A limit for each consumer also lifts the shared one.
Status Channel::run(const SetPrefetch& prefetch) {
  if (prefetch.size_bytes != 0) {
    return refuse(ReplyCode::not_implemented, on_wire("prefetch_size!=0 ({})", prefetch.size_bytes),
                  "a prefetch cannot be a number of bytes");
  }
  responder_.reply(Done{});
  if (!prefetch.global) prefetch_ = prefetch.count;
  deliveries_.set_shared_prefetch(prefetch.global ? prefetch.count : 0);
  return {};
}

Status Channel::run(const Subscription& subscription) {
  const auto name = resolve(subscription.queue);
  if (!name.ok()) return name.refusal();
  const Consumer* namesake = deliveries_.find_subscription(subscription.consumer_tag);
  if (namesake != nullptr && namesake->subscribed) {
    return refuse(ReplyCode::not_allowed,
                  on_wire("attempt to reuse consumer tag '{}'", subscription.consumer_tag),
                  "the consumer tag '{}' is in use on the channel", subscription.consumer_tag);
  }
  if (name.value() == ReplyAddresses::kPseudoQueue) return consume_replies(subscription);

  const auto opened = services_.queues.open(caller_, name.value());
  if (!opened.ok()) return opened.refusal();
  if (Status status = check_consumer_arguments(subscription.arguments, *opened.value(),
                                               context_.settings.version);
      !status.ok()) {
    return status;
  }
  deliveries_.remember(*opened.value());
  QueuePort& queue = port_to(*opened.value());
  responder_.begin_call();
  queue.consume(consumer_for(subscription, &queue));
  return {};
}

Status Channel::consume_replies(const Subscription& subscription) {
  if (!subscription.no_ack) {
    return refuse(ReplyCode::precondition_failed, on_wire("reply consumer cannot acknowledge"),
                  "a direct reply-to consumer needs no_ack");
  }
  if (reply_address_) {
    return refuse(ReplyCode::precondition_failed, on_wire("reply consumer already set"),
                  "the channel has a direct reply-to consumer");
  }
  Consumer& consumer = consumer_for(subscription, nullptr);
  consumer.subscribed = true;
  reply_address_ = services_.replies.open(consumer, node());
  responder_.reply(Subscribed{consumer.id});
  return {};
}

/// Queues know a consumer by its tag, so a tag that is used again takes over what it still holds.
Consumer& Channel::consumer_for(const Subscription& subscription, QueuePort* queue) {
  Consumer* earlier = deliveries_.find_subscription(subscription.consumer_tag);
  const bool resumes = earlier != nullptr && queue != nullptr && earlier->queue == queue;
  Consumer& consumer = resumes ? *earlier : deliveries_.new_consumer(queue);
  consumer.tag = subscription.consumer_tag;
  if (consumer.tag.empty()) {
    consumer.tag = fmt::format("amq.ctag-sim{}", ++services_.generated_tags);
  }
  consumer.no_ack = subscription.no_ack;
  consumer.exclusive = subscription.exclusive;
  consumer.prefetch = prefetch_;
  consumer.node = node();
  consumer.arguments = &subscription.arguments;
  const auto* priority = find_as<std::int64_t>(subscription.arguments, "x-priority");
  consumer.priority = priority != nullptr ? *priority : 0;
  deliveries_.name_subscription(consumer);
  return consumer;
}

Status Channel::run(const Cancel& cancel) {
  Consumer* consumer = deliveries_.find_subscription(cancel.consumer_tag);
  if (consumer == nullptr || !consumer->subscribed) return done();
  responder_.begin_call();
  if (consumer->queue != nullptr) {
    consumer->queue->unsubscribe(*consumer);
  } else {
    close_reply_address();
    deliveries_.cancelled(*consumer);
  }
  return {};
}

Status Channel::run(const Get& get) {
  const bool has_id = get.queue != kNone<QueueId> && !services_.catalog[get.queue].name.empty();
  const auto opened = has_id ? services_.queues.open(caller_, get.queue) : open(get.name);
  if (!opened.ok()) return opened.refusal();
  deliveries_.remember(*opened.value());
  QueuePort& queue = port_to(*opened.value());
  Consumer& consumer = deliveries_.new_consumer(&queue);
  consumer.get_tag = deliveries_.next_tag();
  consumer.no_ack = get.no_ack;
  responder_.begin_call();
  queue.fetch(consumer);
  return {};
}

Status Channel::run(const Recover& recover) {
  if (!recover.requeue)
    return refuse(ReplyCode::not_implemented, on_wire("requeue=false"),
                  "basic.recover needs requeue");
  responder_.reply(Done{});
  deliveries_.requeue_all();
  return {};
}

void Channel::list_names(Names& names) const {
  if (last_declared_) names.queues.push_back(*last_declared_);
  publishing_.list_names(names);
}

// Closing.

void Channel::stop_receiving() {
  for (Consumer* consumer : deliveries_.consumers.items()) {
    if (consumer->queue != nullptr && consumer->subscribed) {
      consumer->queue->stop_deliveries(*consumer);
    }
  }
  close_reply_address();
}

void Channel::close() {
  gate_.reset();
  close_reply_address();
  publishing_.rollback();
  deliveries_.close();
  close_sessions(node());
}

void Channel::close_reply_address() {
  if (reply_address_) services_.replies.close(*reply_address_);
  reply_address_.reset();
}

}  // namespace brokersim::engine
