#include "engine/channel/deliveries.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/channel/settlement.hpp"
#include "engine/statistics.hpp"
#include "engine/stream/reader.hpp"

namespace brokersim::engine {
namespace {

constexpr DeliveryTag kEveryTag = std::numeric_limits<DeliveryTag>::max();

QueueId queue_id_of(const Consumer& consumer) {
  return consumer.queue != nullptr ? consumer.queue->id() : kNone<QueueId>;
}

}  // namespace

Deliveries::Deliveries(ChannelServices& services, ChannelId channel, Responder& responder)
    : context_(services.context),
      client_(responder.client()),
      number_(responder.number()),
      channel_(channel),
      timeout_(services.context, unacked_, responder),
      services_(services),
      responder_(responder) {
  shared_prefetch = &shared_prefetch_;
}

Delivery Deliveries::describe(const Consumer& consumer, MessageId id, const Entry& entry,
                              std::uint32_t delivery_count) const {
  return {.channel = channel_,
          .consumer = consumer.is_get() ? kNone<ConsumerId> : consumer.id,
          .queue = queue_id_of(consumer),
          .message = id,
          .tag = last_tag_ + 1,
          .body = entry.envelope.body,
          .size_bytes = entry.envelope.size_bytes,
          .routing_key = entry.envelope.routing_key,
          .earlier_deliveries = entry.deliveries(),
          .redelivered = entry.deliveries() > 0 || delivery_count > 0,
          .delivery_count = delivery_count};
}

[[gnu::flatten]] void Deliveries::receive(Consumer& consumer, MessageId id, const Entry& entry,
                                          std::uint32_t delivery_count) {
  timeout_.note_activity();
  if (rarely(!consumer.subscribed) || rarely(consumer.no_ack) ||
      rarely(consumer.queue == nullptr) || rarely(entry.envelope.annotated()) ||
      rarely(!unacked_.has_room()) || rarely(context_.statistics != nullptr) ||
      rarely(!timeout_.watches(consumer.queue->consumer_timeout()))) {
    return receive_in_steps(consumer, id, entry, delivery_count);
  }
  const Delivery delivery = describe(consumer, id, entry, delivery_count);
  unacked_.add({delivery.tag, &consumer, context_.now, id});
  last_tag_ = delivery.tag;
  client_.deliver(number_, delivery);
}

[[gnu::noinline, gnu::flatten]] void Deliveries::receive_in_steps(Consumer& consumer, MessageId id,
                                                                  const Entry& entry,
                                                                  std::uint32_t delivery_count) {
  const Envelope& envelope = entry.envelope;
  Delivery delivery = describe(consumer, id, entry, delivery_count);
  // On 3.13 a direct reply borrows the next tag without using it up.
  if (consumer.queue != nullptr || context_.settings.version != Version::v3_13) ++last_tag_;
  if (const Annotations* notes = context_.messages.annotations(envelope)) [[unlikely]] {
    delivery.reply_to = notes->reply_to.value_or(Symbol{});
    delivery.deaths = notes->deaths_in(delivery.queue);
    if (notes->is_in_stream) delivery.offset = static_cast<std::int64_t>(entry.sequence());
  }
  if (!consumer.no_ack) {
    unacked_.add({delivery.tag, &consumer, context_.now, id});
    timeout_.watch(consumer.queue->consumer_timeout());
  }
  if (rarely(context_.statistics != nullptr)) count(consumer, delivery);
  client_.deliver(number_, delivery);
}

[[gnu::noinline]] void Deliveries::count(const Consumer& consumer, const Delivery& delivery) {
  const Figure with_ack = consumer.is_get() ? Figure::get : Figure::deliver;
  const Figure without = consumer.is_get() ? Figure::get_no_ack : Figure::deliver_no_ack;
  context_.statistics->count(consumer.no_ack ? without : with_ack, channel_, delivery.queue);
  if (delivery.redelivered) context_.statistics->count(Figure::redeliver, channel_, delivery.queue);
}

void Deliveries::subscribed(Consumer& consumer) {
  Subscribed answer{consumer.id};
  if (consumer.reader != nullptr) {
    answer.offset = static_cast<std::int64_t>(consumer.reader->next_offset);
  }
  responder_.answer(answer);
}

void Deliveries::cancelled(Consumer& consumer) {
  consumer.subscribed = false;
  release_if_finished(consumer);
  responder_.answer(Done{});
}

void Deliveries::fetched(Consumer& consumer, std::optional<std::uint64_t> messages_left) {
  if (context_.statistics != nullptr && !messages_left) {
    context_.statistics->count(Figure::get_empty, channel_, queue_id_of(consumer));
  }
  release_if_finished(consumer);
  responder_.answer(Fetched{messages_left});
}

void Deliveries::refused(Consumer& consumer, const Refusal& why) {
  release_if_finished(consumer);
  responder_.fail(why);
  responder_.end_call();
}

Status Deliveries::acknowledge(const Settle& settle) {
  return usually(try_oldest(settle)) ? Status{} : acknowledge_as_batch(settle);
}

bool Deliveries::try_oldest(const Settle& settle) {
  const bool is_plain = !settle.multiple && !transactional_ && !shared_prefetch_.active() &&
                        context_.statistics == nullptr;
  if (rarely(!is_plain) || rarely(!unacked_.begins_with(settle.tag))) return false;
  timeout_.note_ack();
  const Pending& oldest = unacked_.oldest();
  Consumer& consumer = *oldest.consumer;
  const MessageId message = oldest.message;
  unacked_.drop_oldest();
  conclude(consumer, {&message, 1}, settle.verdict);
  return true;
}

[[gnu::noinline]] Status Deliveries::acknowledge_as_batch(const Settle& settle) {
  const auto [tag, verdict, multiple] = settle;
  timeout_.note_activity();
  const bool everything = multiple && tag == 0;
  Pending* found = unacked_.find(tag);
  if (found == nullptr && !everything) {
    return refuse(ReplyCode::precondition_failed, on_wire("unknown delivery tag {}", tag),
                  "delivery tag {} is not outstanding", tag);
  }
  taken_.clear();
  if (multiple) {
    unacked_.take_until(everything ? kEveryTag : tag, taken_);
  } else {
    taken_.push_back(unacked_.take(*found));
  }
  if (transactional_) {
    defer(taken_, verdict);
  } else {
    conclude(taken_, verdict);
  }
  return {};
}

void Deliveries::requeue_all() {
  timeout_.note_activity();
  taken_.clear();
  unacked_.take_until(kEveryTag, taken_);
  conclude(taken_, Verdict::requeue);
}

void Deliveries::conclude(std::span<Pending> pendings, Verdict verdict) {
  sort_by_consumer(pendings);
  std::int64_t from_subscriptions = 0;
  for (std::size_t next = 0; next < pendings.size();) {
    Consumer& consumer = *pendings[next].consumer;
    messages_.clear();
    for (; next < pendings.size() && pendings[next].consumer == &consumer; ++next) {
      messages_.push_back(pendings[next].message);
    }
    if (!consumer.is_get()) from_subscriptions += std::ssize(messages_);
    if (rarely(context_.statistics != nullptr) && verdict == Verdict::ack) {
      context_.statistics->count(Figure::ack, channel_, queue_id_of(consumer), messages_.size());
    }
    conclude(consumer, messages_, verdict);
  }
  if (shared_prefetch_.active()) return_shared_credit(from_subscriptions);
}

void Deliveries::conclude(Consumer& consumer, std::span<const MessageId> messages,
                          Verdict verdict) {
  if (consumer.queue == nullptr) {
    consumer.unacked -= static_cast<std::uint32_t>(messages.size());
  } else {
    pass_verdict(consumer, messages, verdict);
  }
  if (!consumer.subscribed) release_if_finished(consumer);
}

void Deliveries::defer(std::span<const Pending> pendings, Verdict verdict) {
  uncommitted_.insert(uncommitted_.end(), pendings.begin(), pendings.end());
  if (runs_.empty() || runs_.back().verdict != verdict) runs_.push_back({verdict});
  runs_.back().end = uncommitted_.size();
}

void Deliveries::commit() {
  std::size_t begin = 0;
  for (const auto [verdict, end] : runs_) {
    conclude(std::span(uncommitted_).subspan(begin, end - begin), verdict);
    begin = end;
  }
  uncommitted_.clear();
  runs_.clear();
}

void Deliveries::rollback() {
  timeout_.note_activity();
  unacked_.restore(std::exchange(uncommitted_, {}));
  runs_.clear();
  timeout_.start_over();
  unacked_.for_each([&](const Pending& pending) {
    if (const QueuePort* queue = pending.consumer->queue) timeout_.watch(queue->consumer_timeout());
  });
}

void Deliveries::set_shared_prefetch(std::uint16_t limit) {
  const bool was_spent = shared_prefetch_.spent();
  if (!shared_prefetch_.active())
    shared_prefetch_.used = static_cast<std::int64_t>(unacked_.size());
  shared_prefetch_.limit = limit;
  if (was_spent && !shared_prefetch_.spent()) wake_queues();
}

void Deliveries::return_shared_credit(std::int64_t count) {
  const bool was_spent = shared_prefetch_.spent();
  if (shared_prefetch_.used != 0) shared_prefetch_.used -= count;
  if (was_spent && !shared_prefetch_.spent()) wake_queues();
}

/// RabbitMQ starts at a random queue. Starting at the next one each time is as fair.
void Deliveries::wake_queues() {
  queues_.clear();
  consumers.for_each([&](const Consumer& consumer) {
    if (consumer.subscribed && consumer.queue != nullptr) queues_.push_back(consumer.queue);
  });
  std::ranges::sort(queues_, {}, &QueuePort::id);
  queues_.erase(std::ranges::unique(queues_).begin(), queues_.end());
  ++wakings_;
  for (std::size_t offset = 0; offset < queues_.size(); ++offset) {
    queues_[(wakings_ + offset) % queues_.size()]->credit(*this);
  }
}

Consumer& Deliveries::new_consumer(QueuePort* queue) {
  const ConsumerId id = services_.consumers.acquire();
  Consumer& consumer = services_.consumers[id];
  consumer = {.receiver = this, .queue = queue, .id = id, .serial = context_.next_serial()};
  consumers.push_back(consumer);
  return consumer;
}

[[gnu::noinline]] void Deliveries::release_if_finished(Consumer& consumer) {
  if (!consumer.finished()) return;
  if (!consumer.is_get() && find_subscription(consumer.tag) == &consumer) {
    by_tag_.erase(consumer.tag);
  }
  consumers.erase(consumer);
  services_.consumers.release(consumer.id);
}

Consumer* Deliveries::find_subscription(std::string_view tag) const {
  const auto known = by_tag_.find(tag);
  return known != by_tag_.end() ? known->second : nullptr;
}

void Deliveries::drop_deliveries(Queue& queue) {
  const auto drop_delivered = [&](Pending& pending) {
    if (pending.consumer->queue != &queue) return;
    queue.drop_delivered(std::exchange(pending.message, kNone<MessageId>));
  };
  unacked_.for_each(drop_delivered);
  std::ranges::for_each(uncommitted_, drop_delivered);
  timeout_.watch(context_.settings.consumer_timeout.value_or(kNever));
}

void Deliveries::for_each_held(const Queue& queue, const std::function<void(MessageId)>& visit) {
  const auto report = [&](const Pending& pending) {
    if (pending.consumer->queue == &queue) visit(pending.message);
  };
  unacked_.for_each(report);
  std::ranges::for_each(uncommitted_, report);
}

void Deliveries::orphaned(Consumer& consumer) {
  remembered_queues_.erase(consumer.queue->id());
  consumer.queue = nullptr;
  if (std::exchange(consumer.subscribed, false)) {
    responder_.reply(ConsumerCancelled{consumer.id});
  }
  release_if_finished(consumer);
}

void Deliveries::close() {
  std::vector<Pending> held = std::exchange(uncommitted_, {});
  unacked_.take_until(kEveryTag, held);
  leave_queues(consumers.items(), std::move(held));
  for (const Consumer* consumer : consumers.items()) services_.consumers.release(consumer->id);
  consumers = {};
}

}  // namespace brokersim::engine
