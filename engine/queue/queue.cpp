#include "engine/queue/queue.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/core/invariant.hpp"
#include "engine/queue/queue_client.hpp"

namespace brokersim::engine {
namespace {

Duration milliseconds_or(std::optional<std::int64_t> count, Duration otherwise) {
  if (!count) return otherwise;
  return *count < kNever / kMillisecond ? std::max<std::int64_t>(*count, 0) * kMillisecond : kNever;
}

RemovalReason removal_for(DeathReason reason) {
  switch (reason) {
    case DeathReason::expired: return RemovalReason::expired;
    case DeathReason::maxlen: return RemovalReason::overflowed;
    case DeathReason::delivery_limit: return RemovalReason::delivery_limit;
    case DeathReason::rejected: break;
  }
  return RemovalReason::rejected;
}

}  // namespace

Queue::Queue(Context& context, QueueIdentity identity)
    : context_(context),
      store_(context.messages),
      name_(identity.name),
      line_(context.settings.random_bits),
      serial_(context.next_serial()),
      erase_(std::move(identity.erase)),
      lease_(context.deadlines, erase_),
      vhost_(identity.vhost) {
  id_ = identity.id;
  const auto listener = context.queue_listeners.find(id_);
  if (listener == context.queue_listeners.end()) return;
  decorator_ = std::make_unique<QueueDecorator>(listener->second);
  watcher_ = decorator_.get();
}

void Queue::publish(const Envelope& envelope, QueueClient& client, Ticket ticket) {
  const Admission admission = enqueue(envelope, client.sender());
  if (rarely(ticket != kNoAnswer)) client.answered(ticket, id_, admission);
}

void Queue::consume(Consumer& consumer) {
  if (const Status status = check_subscription(consumer); !status.ok()) {
    return consumer.receiver->refused(consumer, status.refusal());
  }
  consumer.receiver->subscribed(consumer);
  subscribe(consumer);
}

void Queue::fetch(Consumer& consumer) {
  if (const Status status = check_get(); !status.ok()) {
    return consumer.receiver->refused(consumer, status.refusal());
  }
  renew_lease();
  consumer.receiver->fetched(consumer,
                             ready_count_ > 0 ? std::optional(get(consumer)) : std::nullopt);
}

void Queue::unsubscribe(Consumer& consumer) {
  cancel(consumer);
  consumer.receiver->cancelled(consumer);
  erase_if_abandoned();
}

void Queue::leave(std::span<Holding> holdings) {
  disconnect(holdings);
  erase_if_abandoned();
}

void Queue::erase_if_abandoned() {
  // A copy, because it destroys this object.
  if (abandoned()) std::function<void()>{erase_}();
}

void Queue::adopt(const QueueConfiguration& configuration) {
  configuration_ = configuration;
  const QueueSettings& chosen = configuration.settings;
  limit_ = {static_cast<std::uint64_t>(chosen.max_length.value_or(kNoLimit)),
            static_cast<std::uint64_t>(chosen.max_length_bytes.value_or(kNoLimit))};
  rejects_publishes_ = chosen.overflow != Overflow::drop_head;
  message_ttl_ = milliseconds_or(chosen.message_ttl_ms, kNever);
  consumer_timeout_ = milliseconds_or(chosen.consumer_timeout_ms,
                                      context_.settings.consumer_timeout.value_or(kNever));
  attached_.for_each(
      [&](const Consumer& consumer) { consumer.receiver->expect_acks_within(consumer_timeout_); });
  lease_.cancel();
  renew_lease();
}

void Queue::renew_lease() {
  if (!settings().expires_ms) return;
  lease_.set(in_use() || is_dormant_
                 ? kNever
                 : context_.now + milliseconds_or(settings().expires_ms, kNever));
}

void Queue::set_dormant(bool dormant) {
  if (std::exchange(is_dormant_, dormant) == dormant) return;
  renew_lease();
  if (!dormant) wake();
}

std::vector<Entry> Queue::entries() const {
  std::vector<Entry> all;
  const auto add = [&](MessageId id) { all.push_back(store_[id]); };
  for_each_ready(add);
  for_each_unacked(add);
  invariant(all.size() == ready_count_ + unacked_count_, "a queue counts what it holds");
  return all;
}

void Queue::for_each_unacked(const std::function<void(MessageId)>& visit) const {
  std::unordered_set<const Receiver*> asked;
  attached_.for_each([&](const Consumer& consumer) {
    if (asked.insert(consumer.receiver).second) consumer.receiver->for_each_held(*this, visit);
  });
}

void Queue::take_over(const Queue& predecessor, std::span<const Entry> entries,
                      std::uint64_t last_sequence) {
  serial_ = predecessor.serial_;
  last_sequence_ = last_sequence;
  for (const Entry& entry : entries) {
    const MessageId id = store_.new_entry();
    store_[id] = entry;
    store_.share(entry.envelope);
    if (entry.deliveries() > 0) store_[id].ready_since = context_.now;
    ++ready_count_;
    ready_bytes_ += entry.envelope.size_bytes;
    shelve(id);
    context_.observer.recovered(id_, entry.envelope.body);
    watcher_->admitted(entry);
  }
  configure(predecessor.configuration_);
}

void Queue::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for_each_ready([&](MessageId message) {
    visit({.place = Place::ready, .body = store_[message].envelope.body, .queue = id_});
  });
  for_each_unacked([&](MessageId message) {
    visit({.place = Place::unacked, .body = store_[message].envelope.body, .queue = id_});
  });
  if (watcher_ != nullptr) watcher_->for_each_copy(visit);
}

void Queue::list_names(Names& names) const {
  names.queues.push_back(id_);
  names.exchanges.push_back(configuration_.dead_letter_exchange);
  names.symbols.push_back(configuration_.dead_letter_routing_key.value_or(Symbol{}));
}

void Queue::dissolve(RemovalReason reason) {
  if (watcher_ != nullptr) watcher_->dissolving();
  remove_all_ready(reason);
  dissolution_reason_ = reason;
  const std::vector<Consumer*> consumers = attached_.items();
  std::unordered_set<const Receiver*> asked;
  for (const Consumer* consumer : consumers) {
    if (consumer->unacked > 0 && asked.insert(consumer->receiver).second) {
      consumer->receiver->drop_deliveries(*this);
    }
  }
  for (Consumer* consumer : consumers) {
    ConsumerLine::leave(*consumer);
    detach(*consumer);
    consumer->receiver->orphaned(*consumer);
  }
  invariant(ready_count_ == 0 && ready_bytes_ == 0 && unacked_count_ == 0,
            "a dissolved queue has accounted for every message");
}

void Queue::drop_delivered(MessageId message) {
  if (message != kNone<MessageId>) remove(message, Place::unacked, dissolution_reason_);
}

MessageId Queue::new_entry(const Envelope& envelope) {
  const MessageId id = store_.new_entry();
  Entry& entry = store_[id];
  entry.envelope = envelope;
  entry.set_counts(++last_sequence_, 0);
  entry.ready_since = context_.now;
  entry.expires_at = context_.now + message_ttl_;
  if (const Annotations* notes = store_.annotations(envelope)) [[unlikely]] {
    store_.share(envelope);
    const Duration own_ttl = milliseconds_or(notes->expiration_ms, kNever);
    entry.expires_at = context_.now + std::min(message_ttl_, own_ttl);
  }
  return id;
}

MessageId Queue::admit(const Envelope& envelope) {
  const MessageId id = new_entry(envelope);
  ++ready_count_;
  ready_bytes_ += envelope.size_bytes;
  context_.observer.enqueued(id_, envelope.body);
  if (watcher_ != nullptr) [[unlikely]] {
    watcher_->admitted(store_[id]);
  }
  return id;
}

void Queue::hand_over(Consumer& consumer, MessageId id, std::uint32_t delivery_count) {
  const Entry& entry = store_[id];
  uncount(entry, Place::ready);
  context_.observer.dispatched(id_, entry.envelope.body, context_.now - entry.ready_since,
                               entry.deliveries() > 0 || delivery_count > 0);
  send(consumer, id, delivery_count);
}

void Queue::pass_through(const Envelope& envelope, Consumer& consumer) {
  if (watcher_ != nullptr) [[unlikely]] {
    return pass_through_watched(envelope, consumer);
  }
  context_.observer.passed_through(id_, envelope.body);
  send(consumer, new_entry(envelope), 0);
}

[[gnu::noinline]] void Queue::pass_through_watched(const Envelope& envelope, Consumer& consumer) {
  hand_over(consumer, admit(envelope), 0);
}

void Queue::send(Consumer& consumer, MessageId id, std::uint32_t delivery_count) {
  Entry& entry = store_[id];
  ++unacked_count_;
  consumer.receiver->receive(consumer, id, entry, delivery_count);
  entry.count_delivery();
  if (consumer.no_ack) [[unlikely]] {
    remove_without_ack(id);
  }
}

[[gnu::noinline]] void Queue::remove_without_ack(MessageId id) {
  remove(id, Place::unacked, RemovalReason::acked);
}

void Queue::take_back(MessageId id) {
  invariant(unacked_count_ > 0, "a queue takes back only what it delivered");
  Entry& entry = store_[id];
  --unacked_count_;
  ++ready_count_;
  ready_bytes_ += entry.envelope.size_bytes;
  entry.ready_since = context_.now;
  context_.observer.requeued(id_, entry.envelope.body);
  if (decorator_) decorator_->changed();
}

void Queue::uncount(const Entry& entry, Place from) {
  if (from == Place::unacked) {
    --unacked_count_;
  } else {
    --ready_count_;
    ready_bytes_ -= entry.envelope.size_bytes;
  }
}

void Queue::remove(MessageId id, Place from, RemovalReason reason) {
  const Entry& entry = store_[id];
  uncount(entry, from);
  if (watcher_ != nullptr) [[unlikely]] {
    watcher_->leaving(entry, reason == RemovalReason::acked);
  }
  if (reason == RemovalReason::acked && from == Place::unacked) {
    context_.observer.acked(id_, entry.envelope.body);
  } else {
    context_.observer.removed(
        {.queue = id_, .body = entry.envelope.body, .from = from, .reason = reason});
  }
  store_.drop(entry.envelope);
  store_.free_entry(id);
}

[[gnu::noinline]] void Queue::kill(MessageId id, Place from, DeathReason reason) {
  const Entry& entry = store_[id];
  invariant((from == Place::unacked ? unacked_count_ : ready_count_) > 0,
            "a message dies where it is counted");
  uncount(entry, from);
  if (watcher_ != nullptr) watcher_->leaving(entry, false);
  context_.observer.removed({.queue = id_,
                             .body = entry.envelope.body,
                             .from = from,
                             .reason = removal_for(reason),
                             .dead_lettering = has_dead_letter_exchange(),
                             .due = reason == DeathReason::expired ? entry.expires_at : 0});
  if (has_dead_letter_exchange()) {
    dead_letter(entry.envelope, reason);
  } else {
    store_.drop(entry.envelope);
  }
  store_.free_entry(id);
}

[[gnu::noinline]] void Queue::turn_away(const Envelope& envelope, bool as_dead_letter) {
  const bool dead_lettering = as_dead_letter && has_dead_letter_exchange();
  context_.observer.removed({.queue = id_,
                             .body = envelope.body,
                             .from = Place::arriving,
                             .reason = RemovalReason::overflowed,
                             .dead_lettering = dead_lettering});
  if (dead_lettering) dead_letter(store_.share(envelope), DeathReason::maxlen);
}

void Queue::dead_letter(Envelope envelope, DeathReason reason) {
  Annotations& notes = store_.edit(envelope);
  notes.record({.site = {id_, envelope.exchange, reason},
                .routing_key = envelope.routing_key,
                .had_extra_keys = notes.has_extra_keys,
                .time = context_.now,
                .expiration_ms = notes.expiration_ms});
  notes.expiration_ms.reset();
  notes.keys_at_death = {envelope.routing_key, notes.has_extra_keys};
  address_dead_letter(envelope, notes, configuration_.dead_letter_exchange,
                      configuration_.dead_letter_routing_key);
  send_dead_letter(envelope);
}

void Queue::send_dead_letter(const Envelope& envelope) {
  context_.dead_letters.push_back({envelope, id_});
}

std::uint64_t Queue::remove_all_ready(RemovalReason reason) {
  const std::uint64_t count = ready_count_;
  while (ready_count_ > 0) remove(take_next(), Place::ready, reason);
  return count;
}

void Queue::attach(Consumer& consumer) {
  if (consumer.in_queue.linked()) return;
  attached_.push_back(consumer);
  ++attached_count_;
}

[[gnu::noinline]] void Queue::detach(Consumer& consumer) {
  invariant(!consumer.in_line.linked(), "a consumer that has gone gets no turn");
  attached_.erase(consumer);
  --attached_count_;
}

void Queue::begin_subscription(Consumer& consumer) {
  attach(consumer);
  line_.enrol(consumer);
  consumer.subscribed = true;
  had_subscriber_ = true;
  ++subscriber_count_;
  if (decorator_) decorator_->changed();
}

void Queue::end_subscription(Consumer& consumer) {
  if (!consumer.subscribed) return;
  ConsumerLine::leave(consumer);
  consumer.subscribed = false;
  --subscriber_count_;
  if (decorator_) decorator_->changed();
}

}  // namespace brokersim::engine
