#include "engine/queue/classic_queue.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/core/invariant.hpp"

namespace brokersim::engine {
namespace {

constexpr std::int64_t kEndlessCredit = std::numeric_limits<std::int64_t>::max() / 2;

}  // namespace

ClassicQueue::ClassicQueue(Context& context, QueueIdentity identity, const QueueSettings& settings)
    : Queue(context, std::move(identity)),
      backlog_(context.messages, settings.max_priority.value_or(0)),
      expiry_(context.deadlines, [this] { expire(); }) {}

[[gnu::flatten]] Admission ClassicQueue::enqueue(const Envelope& envelope, Sender* /*sender*/) {
  if (rarely(rejects_publishes_) &&
      limit_.exceeded_by(ready_count_ + 1, ready_bytes_ + envelope.size_bytes)) {
    turn_away(envelope, settings().overflow == Overflow::reject_publish_dlx);
    return Admission::refused;
  }
  if (Consumer* consumer = next_with_credit()) [[likely]] {
    take_turn(*consumer);
    rarely(ready_count_ > 0) ? overtake_backlog(envelope, *consumer)
                             : pass_through(envelope, *consumer);
  } else {
    keep(envelope);
  }
  return Admission::taken;
}

/// A consumer waits beside a backlog only after a cancellation on 3.13. RabbitMQ remembers
/// deliveries as a position in the queue, so it forgets one that is made out of order.
[[gnu::noinline]] void ClassicQueue::overtake_backlog(const Envelope& envelope,
                                                      Consumer& consumer) {
  const MessageId id = admit(envelope);
  const bool is_forgotten = !consumer.no_ack && backlog_.has_undelivered(backlog_.level_of(id));
  hand_over(consumer, id, 0);
  if (is_forgotten) store_[id].set_counts(store_[id].sequence(), 0);
}

[[gnu::noinline]] void ClassicQueue::keep(const Envelope& envelope) {
  const MessageId id = admit(envelope);
  if (message_ttl_ == 0 && !has_dead_letter_exchange()) {
    kill(id, Place::ready, DeathReason::expired);
    return;
  }
  const bool can_expire = store_[id].expires_at < kNever;
  backlog_.add(id);
  const bool dropped = enforce_limit();
  // RabbitMQ looks at the head only when it thinks that the head has changed. It overlooks a
  // message that gets there by its priority, which can therefore outlive its TTL.
  const bool alone = ready_count_ == 1;
  if (dropped ? !alone || can_expire : alone) expire();
}

/// A consumer without credit keeps its place until its turn comes.
Consumer* ClassicQueue::next_with_credit() {
  while (Consumer* consumer = line_.next()) {
    if (consumer->credit > 0 && !consumer->receiver->shared_prefetch->spent()) return consumer;
    ConsumerLine::leave(*consumer);
    consumer->left_line_at = ++departures_;
  }
  return nullptr;
}

void ClassicQueue::take_turn(Consumer& consumer) {
  if (!consumer.no_ack) [[likely]] {
    --consumer.credit;
    ++consumer.unacked;
    ++consumer.receiver->shared_prefetch->used;
  }
  ConsumerLine::served(consumer);
}

[[gnu::noinline, gnu::flatten]] void ClassicQueue::dispatch() {
  while (ready_count_ > 0) {
    Consumer* consumer = next_with_credit();
    if (consumer == nullptr) return;
    take_turn(*consumer);
    hand_over(*consumer, backlog_.take_front(), 0);
    expire();
  }
}

[[gnu::flatten]] void ClassicQueue::settle(Consumer& consumer, Messages messages) {
  if (rarely(messages.size() != 1)) return settle_several(consumer, messages);
  remove(messages.front(), Place::unacked, RemovalReason::acked);
  if (return_credit(consumer, 1) && ready_count_ > 0) dispatch();
}

[[gnu::noinline]] void ClassicQueue::settle_several(Consumer& consumer, Messages messages) {
  for (const MessageId id : messages) remove(id, Place::unacked, RemovalReason::acked);
  if (return_credit(consumer, messages.size()) && ready_count_ > 0) dispatch();
}

void ClassicQueue::requeue(Consumer& consumer, Messages messages) {
  invariant(messages.size() <= consumer.unacked, "a consumer requeues only what it was delivered");
  return_credit(consumer, messages.size());
  put_back(messages);
  enforce_limit();
  expire();
  dispatch();
}

void ClassicQueue::put_back(Messages messages) {
  for (const MessageId id : messages) {
    take_back(id);
    backlog_.put_back(id);
  }
}

void ClassicQueue::discard(Consumer& consumer, Messages messages) {
  if (messages.size() > 1 && settings().max_priority) {
    by_priority_.assign(messages.begin(), messages.end());
    std::ranges::stable_sort(by_priority_, std::greater(),
                             [&](MessageId id) { return backlog_.level_of(id); });
    messages = by_priority_;
  }
  for (const MessageId id : messages) kill(id, Place::unacked, DeathReason::rejected);
  if (return_credit(consumer, messages.size())) dispatch();
}

bool ClassicQueue::return_credit(Consumer& consumer, std::size_t count) {
  const bool was_spent = consumer.credit == 0;
  consumer.unacked -= static_cast<std::uint32_t>(count);
  consumer.credit += static_cast<std::int64_t>(count);
  if (!consumer.subscribed) {
    if (consumer.unacked == 0) detach(consumer);
    return false;
  }
  if (consumer.in_line.linked()) {
    ConsumerLine::load_changed(consumer);
    if (!consumer.receiver->shared_prefetch->active()) return false;
  }
  if (!was_spent) return false;
  if (consumer.receiver->shared_prefetch->active()) return readmit_blocked(*consumer.receiver);
  if (sole_consumer_ != nullptr && sole_consumer_ != &consumer) return false;
  ConsumerLine::join(consumer);
  return true;
}

/// The channel's consumers that have credit of their own rejoin the line in the order they left.
[[gnu::noinline]] bool ClassicQueue::readmit_blocked(const Receiver& receiver) {
  readmitted_.clear();
  receiver.consumers.for_each([&](Consumer& consumer) {
    const bool eligible = sole_consumer_ == nullptr || sole_consumer_ == &consumer;
    if (consumer.queue == this && consumer.subscribed && consumer.credit > 0 && eligible &&
        !consumer.in_line.linked()) {
      readmitted_.push_back(&consumer);
    }
  });
  std::ranges::sort(readmitted_, {}, &Consumer::left_line_at);
  for (Consumer* consumer : readmitted_) ConsumerLine::join(*consumer);
  return !readmitted_.empty();
}

void ClassicQueue::credit(Receiver& receiver) {
  if (readmit_blocked(receiver)) dispatch();
}

Status ClassicQueue::check_subscription(const Consumer& consumer) const {
  if (settings().single_active_consumer) {
    if (!consumer.exclusive) return {};
    return refuse(ReplyCode::access_refused, on_wire("{} in exclusive use", resource().in_full()),
                  "queue '{}' has a single active consumer, so none may be exclusive", name_);
  }
  if (sole_consumer_ != nullptr) {
    return refuse(ReplyCode::access_refused, on_wire("{} in exclusive use", resource().in_full()),
                  "queue '{}' has an exclusive consumer", name_);
  }
  if (consumer.exclusive && in_use()) {
    return refuse(ReplyCode::access_refused, on_wire("{} in exclusive use", resource().in_full()),
                  "queue '{}' has consumers, so none may be exclusive", name_);
  }
  return {};
}

void ClassicQueue::subscribe(Consumer& consumer) {
  begin_subscription(consumer);
  renew_lease();
  consumer.credit = consumer.no_ack || consumer.prefetch == 0 ? kEndlessCredit : consumer.prefetch;
  if (settings().single_active_consumer) {
    standby_.push_back(&consumer);
    choose_sole_consumer();
  } else {
    if (consumer.exclusive) sole_consumer_ = &consumer;
    ConsumerLine::join(consumer);
  }
  dispatch();
}

/// Priority picks the successor of a single active consumer, but never displaces it.
void ClassicQueue::choose_sole_consumer() {
  if (sole_consumer_ != nullptr || standby_.empty()) return;
  const auto best = std::ranges::max_element(standby_, {}, &Consumer::priority);
  sole_consumer_ = *best;
  standby_.erase(best);
  ConsumerLine::join(*sole_consumer_);
}

void ClassicQueue::withdraw(Consumer& consumer) {
  end_subscription(consumer);
  std::erase(standby_, &consumer);
  if (sole_consumer_ == &consumer) sole_consumer_ = nullptr;
  if (consumer.unacked == 0) detach(consumer);
}

void ClassicQueue::cancel(Consumer& consumer) {
  withdraw(consumer);
  if (abandoned()) return;
  choose_sole_consumer();
  renew_lease();
  // 3.13 leaves the backlog alone, so a new single active consumer starts with later messages.
  if (context_.settings.version == Version::v3_13) return;
  enforce_limit();
  expire();
  dispatch();
}

void ClassicQueue::disconnect(std::span<Holding> holdings) {
  for (const Holding& holding : holdings) {
    holding.consumer->unacked = 0;
    withdraw(*holding.consumer);
    put_back(holding.messages);
  }
  if (abandoned()) return;
  choose_sole_consumer();
  renew_lease();
  enforce_limit();
  expire();
  dispatch();
}

std::uint64_t ClassicQueue::get(Consumer& consumer) {
  if (!consumer.no_ack) {
    attach(consumer);
    consumer.unacked = 1;
  }
  hand_over(consumer, backlog_.take_front(), 0);
  expire();
  return ready_count_;
}

Status ClassicQueue::check_deletion(bool if_unused, bool if_empty) const {
  if (if_empty && ready_count_ > 0) {
    return refuse(ReplyCode::precondition_failed, on_wire("{} not empty", resource().in_full()),
                  "queue '{}' is not empty", name_);
  }
  if (if_unused && in_use()) {
    return refuse(ReplyCode::precondition_failed, on_wire("{} in use", resource().in_full()),
                  "queue '{}' has consumers", name_);
  }
  return {};
}

/// RabbitMQ resets the index of each priority that has nothing unacked. At the next start it
/// recovers such an index as if after a crash, unless it is of the first version.
std::uint64_t ClassicQueue::purge() {
  const std::uint64_t purged = remove_all_ready(RemovalReason::purged);
  if (settings().placement.index == IndexVersion::v1) return purged;
  Levels busy;
  for (const Entry& unacked : entries()) busy.set(backlog_.level_of(unacked));
  reset_levels_ |= ~busy;
  return purged;
}

/// RabbitMQ takes on the new length, the new size and the new overflow rule one after the other,
/// and enforces each mixture. So a new reject-publish policy first drops the head.
void ClassicQueue::configure(const QueueConfiguration& configuration) {
  const bool dropped_head = settings().overflow == Overflow::drop_head;
  adopt(configuration);
  if (dropped_head) drop_excess(limit_);
  enforce_limit();
  expiry_.cancel();
  expire();
}

void ClassicQueue::restart() {
  std::vector<MessageId> persistent;
  for (std::uint64_t left = ready_count_; left > 0; --left) {
    const MessageId id = backlog_.take_front();
    if (store_[id].envelope.persistent) {
      persistent.push_back(id);
    } else {
      remove(id, Place::ready, RemovalReason::lost);
    }
  }
  for (const MessageId id : persistent) {
    if (restart_flags(store_[id])) store_[id].flag_as_redelivered();
    backlog_.add(id);
  }
  reset_levels_.reset();
  drop_excess(limit_);  // a queue starts as drop-head, before it reads its overflow setting
  renew_lease();
  expire();
}

std::uint32_t ClassicQueue::declared() {
  renew_lease();
  return subscriber_count();
}

bool ClassicQueue::enforce_limit() {
  return limit_.exceeded_by(ready_count_, ready_bytes_) &&
         settings().overflow == Overflow::drop_head && drop_excess(limit_);
}

bool ClassicQueue::drop_excess(const LengthLimit& limit) {
  const std::uint64_t before = ready_count_;
  while (limit.exceeded_by(ready_count_, ready_bytes_)) {
    kill(backlog_.take_front(), Place::ready, DeathReason::maxlen);
  }
  return ready_count_ < before;
}

/// Only the head can expire; those behind it wait.
void ClassicQueue::expire() {
  while (ready_count_ > 0) {
    const Time expires_at = store_[backlog_.front()].expires_at;
    if (expires_at > context_.now) {
      expiry_.set_by(expires_at);
      return;
    }
    kill(backlog_.take_front(), Place::ready, DeathReason::expired);
  }
}

}  // namespace brokersim::engine
