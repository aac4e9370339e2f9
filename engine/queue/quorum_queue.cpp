#include "engine/queue/quorum_queue.hpp"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/core/invariant.hpp"

namespace brokersim::engine {
namespace {

/// What a prefetch of 0 means to a quorum queue.
constexpr std::int64_t kDefaultQuorumCredit = 2000;

std::int64_t full_credit(const Consumer& consumer) {
  return consumer.prefetch != 0 ? consumer.prefetch : kDefaultQuorumCredit;
}

std::int64_t free_credit(const Consumer& consumer) {
  return std::max<std::int64_t>(0, full_credit(consumer) - consumer.unacked);
}

/// Senders may go on once the queue is down to 80% of its limit.
std::uint64_t low_water_mark(std::uint64_t limit) { return limit - ((limit + 4) / 5); }

/// 3.13 goes by consumer tag, and the tag of a basic.get is its delivery tag as text.
bool has_lower_tag(const Holding& left, const Holding& right) {
  const auto tag = [](const Consumer& consumer) {
    return consumer.is_get() ? std::to_string(consumer.get_tag) : consumer.tag;
  };
  return tag(*left.consumer) < tag(*right.consumer);
}

/// Subscriptions come first, oldest first, and then each basic.get by its delivery tag, compared as
/// text.
bool returns_first(const Holding& left, const Holding& right) {
  const auto rank = [](const Consumer& consumer) {
    return std::tuple(consumer.is_get(), std::to_string(consumer.get_tag), consumer.serial);
  };
  return rank(*left.consumer) < rank(*right.consumer);
}

}  // namespace

QuorumQueue::QuorumQueue(Context& context, QueueIdentity identity, DeadLetterRouter& router)
    : Queue(context, std::move(identity)),
      backlog_(context.messages),
      gate_(context, id()),
      succession_(context.settings.version),
      retained_(context, router, id(), [this] { proceed(); }),
      expiry_(context.deadlines, [this] { expire_on_time(); }),
      auto_settlement_(context.deadlines, [this] { settle_automatically(); }) {}

[[gnu::flatten]] Admission QuorumQueue::enqueue(const Envelope& envelope, Sender* sender) {
  const bool full = settings().overflow == Overflow::reject_publish && over_limit();
  if (sender != nullptr && !gate_.admits(*sender, full)) {
    turn_away(envelope, false);
    return Admission::withheld;
  }
  const MessageId id = admit(envelope);
  shelve(id);
  proceed(id);
  return Admission::taken;
}

/// This runs after every command. A new message can be delivered even if its TTL is 0.
void QuorumQueue::proceed(MessageId newcomer) {
  if (settings().single_active_consumer) succession_.review();
  dispatch(newcomer);
  enforce_limit();
  new_dead_letters_ = 0;
  watch_expiry();
}

void QuorumQueue::watch_expiry() {
  if (ready_count_ > 0) {
    expiry_.set_by(std::max(context_.now, store_[backlog_.front()].expires_at));
  }
}

void QuorumQueue::dispatch(MessageId newcomer) {
  for (expire(newcomer); ready_count_ > 0; expire(newcomer)) {
    Consumer* consumer = line_.next();
    if (consumer == nullptr) return;
    const bool is_held_back = consumer->receiver->shared_prefetch->held_back();
    if (consumer->credit > 0 && !is_held_back) {
      spend_credit(*consumer);
      ConsumerLine::served(*consumer);
      serve(*consumer);
    }
    // Unlike a classic queue, this one does not wait for the consumer's next turn.
    if (consumer->credit == 0 || is_held_back) ConsumerLine::leave(*consumer);
  }
}

void QuorumQueue::spend_credit(Consumer& consumer) {
  if (!consumer.no_ack) {
    ++consumer.unacked;
  } else if (std::ranges::find(settling_, &consumer) == settling_.end()) {
    settling_.push_back(&consumer);
    if (context_.peers == nullptr) auto_settlement_.set_by(context_.now);
  }
  --consumer.credit;
}

/// One consumer at a time, and only after all else that the present command has caused.
void QuorumQueue::settle_automatically() {
  if (settling_.empty()) return;
  if (settling_.size() > 1) auto_settlement_.set_by(context_.now);
  renew_credit(*settling_.front());
}

void QuorumQueue::credit(Receiver& receiver) {
  for (Consumer* consumer : std::vector(settling_)) {
    if (consumer->receiver == &receiver) renew_credit(*consumer);
  }
  if (receiver.shared_prefetch->backpressure == nullptr) return;
  receiver.consumers.for_each([&](Consumer& consumer) {
    if (consumer.queue == this && consumer.subscribed && consumer.credit > 0) {
      return_credit(consumer, 0);
    }
  });
  proceed();
}

void QuorumQueue::renew_credit(Consumer& consumer) {
  std::erase(settling_, &consumer);
  consumer.credit = free_credit(consumer);
  return_credit(consumer, 0);
  proceed();
}

void QuorumQueue::serve(Consumer& consumer) {
  const MessageId id = backlog_.take_front();
  const Entry& entry = store_[id];
  const Annotations* notes = store_.annotations(entry.envelope);
  // Until it is first returned here, a message shows its failures in earlier quorum queues.
  const bool inherits_count = entry.deliveries() == 0 && notes != nullptr;
  hand_over(consumer, id, inherits_count ? notes->failed_deliveries : entry.deliveries());
}

/// An expiry is an entry in the log, so it needs a leader with a majority.
void QuorumQueue::expire_on_time() {
  if (!is_dormant()) proceed();
}

void QuorumQueue::wake() {
  retained_.wake();
  watch_expiry();
}

void QuorumQueue::expire(MessageId newcomer) {
  while (ready_count_ > 0) {
    const MessageId head = backlog_.front();
    if (store_[head].expires_at > context_.now || head == newcomer) return;
    kill(backlog_.take_front(), Place::ready, DeathReason::expired);
  }
}

bool QuorumQueue::over_limit() const {
  return limit_.exceeded_by(ready_count_ + retained_.count(), ready_bytes_ + retained_.bytes());
}

void QuorumQueue::enforce_limit() {
  if (limit_.count == kNoLimit && limit_.bytes == kNoLimit) {
    // On 3.13, senders that were told to stop never hear that the limit has gone.
    if (!is_v3_13()) gate_.open();
    had_room_ = false;
    return;
  }
  const bool drops_head = settings().overflow == Overflow::drop_head;
  if (drops_head && over_limit()) drop_excess();

  const LengthLimit low{low_water_mark(limit_.count), low_water_mark(limit_.bytes)};
  const bool has_room =
      !low.exceeded_by(ready_count_ + retained_.count(), ready_bytes_ + retained_.bytes());
  if (over_limit()) gate_.close();
  if (!drops_head && has_room && !had_room_) gate_.open();
  had_room_ = has_room;
}

[[gnu::noinline]] void QuorumQueue::drop_excess() {
  const std::size_t earlier = new_dead_letters_;
  while (over_limit()) kill(backlog_.take_front(), Place::ready, DeathReason::maxlen);
  if (!is_v3_13()) return;
  // 3.13 sends these newest first, and ahead of the command's other dead letters.
  context_.dead_letters.reverse_last(new_dead_letters_);
  context_.dead_letters.reverse_last(earlier);
}

[[gnu::flatten]] void QuorumQueue::settle(Consumer& consumer, Messages messages) {
  for (const MessageId id : messages) remove(id, Place::unacked, RemovalReason::acked);
  return_credit(consumer, messages.size());
  proceed();
}

void QuorumQueue::requeue(Consumer& consumer, Messages messages) {
  if (settings().delivery_limit) {
    for (const MessageId id : messages) put_back(id);
    return_credit(consumer, messages.size());
    proceed();
    return;
  }
  // With no limit to end a loop, each is appended afresh so that the log can be truncated.
  for (const MessageId id : messages) {
    take_back(id);
    store_[id].set_counts(++last_sequence_, store_[id].deliveries());
    backlog_.add_as_normal(id);
    return_credit(consumer, 1);
    proceed();
  }
}

void QuorumQueue::put_back(MessageId id) {
  const auto& limit = settings().delivery_limit;
  if (limit && store_[id].deliveries() > *limit) {
    kill(id, Place::unacked, DeathReason::delivery_limit);
  } else {
    take_back(id);
    backlog_.put_back(id);
  }
}

void QuorumQueue::discard(Consumer& consumer, Messages messages) {
  for (const MessageId id : messages) {
    count_failure(id);
    kill(id, Place::unacked, DeathReason::rejected);
  }
  return_credit(consumer, messages.size());
  proceed();
}

/// On 3.13 a message's count ends with its queue.
void QuorumQueue::count_failure(MessageId id) {
  if (!is_v3_13()) ++store_.edit(store_[id].envelope).failed_deliveries;
}

void QuorumQueue::return_credit(Consumer& consumer, std::size_t count) {
  invariant(count <= consumer.unacked, "a consumer settles only what it was delivered");
  consumer.unacked -= static_cast<std::uint32_t>(count);
  if (!consumer.subscribed) {
    release_if_finished(consumer);
    return;
  }
  consumer.credit =
      std::min(full_credit(consumer), consumer.credit + static_cast<std::int64_t>(count));
  if (consumer.in_line.linked()) {
    ConsumerLine::load_changed(consumer);
  } else if (!settings().single_active_consumer || succession_.may_receive(consumer)) {
    ConsumerLine::join(consumer);
  }
}

void QuorumQueue::release_if_finished(Consumer& consumer) {
  if (!consumer.finished()) return;
  detach(consumer);
  renew_lease();
}

/// An exclusive subscription is accepted, and treated like any other.
Status QuorumQueue::check_subscription(const Consumer& consumer) const {
  if (!consumer.receiver->shared_prefetch->active()) return {};
  return refuse(ReplyCode::not_implemented,
                on_wire("{} does not support global qos", resource().in_full()),
                "quorum queue '{}' does not support a global prefetch", name_);
}

void QuorumQueue::subscribe(Consumer& consumer) {
  begin_subscription(consumer);
  renew_lease();
  consumer.credit = free_credit(consumer);
  if (settings().single_active_consumer) {
    succession_.add(consumer);
  } else if (consumer.credit > 0) {
    ConsumerLine::join(consumer);
  }
  proceed();
}

void QuorumQueue::cancel(Consumer& consumer) {
  end_subscription(consumer);
  succession_.remove(consumer);
  std::erase(settling_, &consumer);
  release_if_finished(consumer);
  proceed();
}

void QuorumQueue::disconnect(std::span<Holding> holdings) {
  std::ranges::sort(holdings, is_v3_13() ? has_lower_tag : returns_first);
  for (const auto& [consumer, messages] : holdings) {
    end_subscription(*consumer);
    succession_.remove(*consumer);
    std::erase(settling_, consumer);
    for (const MessageId id : messages) {
      count_failure(id);
      put_back(id);
    }
    consumer->unacked = 0;
    release_if_finished(*consumer);
  }
  proceed();
}

Status QuorumQueue::check_get() const {
  if (!settings().single_active_consumer) return {};
  return refuse(
      ReplyCode::resource_locked,
      on_wire("cannot obtain access to locked {}. basic.get operations are not supported by "
              "<<\"quorum\">> queues with single active consumer",
              resource().in_full()),
      "quorum queue '{}' has a single active consumer, which rules out basic.get", name_);
}

std::uint64_t QuorumQueue::get(Consumer& consumer) {
  if (!consumer.no_ack) {
    attach(consumer);
    consumer.unacked = 1;
    renew_lease();
  }
  serve(consumer);
  // Only a no_ack get is settled before its reply, so only then do the messages behind it expire
  // first.
  if (consumer.no_ack) expire(kNone<MessageId>);
  const std::uint64_t left = ready_count_;
  proceed();
  return left;
}

Status QuorumQueue::check_deletion(bool if_unused, bool if_empty) const {
  if (!if_unused && !if_empty) return {};
  return refuse(ReplyCode::not_implemented,
                on_wire("cannot delete {}. queue.delete operations with {} flag set are not "
                        "supported by quorum queues",
                        resource().in_full(), if_unused ? "if-unused" : "if-empty"),
                "quorum queue '{}' cannot be deleted on a condition", name_);
}

std::uint64_t QuorumQueue::purge() {
  const std::uint64_t count = remove_all_ready(RemovalReason::purged);
  backlog_.restart_turns();
  enforce_limit();
  return count;
}

void QuorumQueue::configure(const QueueConfiguration& configuration) {
  adopt(configuration);
  if (settings().dead_letters_at_least_once) {
    retained_.redirect(configuration.dead_letter_exchange, configuration.dead_letter_routing_key);
  } else {
    retained_.drop_all();
  }
  proceed();
}

/// Counts whoever may receive or still holds a message, an unacked basic.get included.
std::uint32_t QuorumQueue::declared() {
  return attached_count_ - static_cast<std::uint32_t>(succession_.standby_count());
}

void QuorumQueue::dissolve(RemovalReason reason) {
  retained_.drop_all();
  Queue::dissolve(reason);
}

void QuorumQueue::send_dead_letter(const Envelope& envelope) {
  if (settings().dead_letters_at_least_once) {
    retained_.add(envelope);
  } else {
    Queue::send_dead_letter(envelope);
    ++new_dead_letters_;
  }
}

void QuorumQueue::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  Queue::for_each_copy(visit);
  retained_.for_each_copy(visit);
}

}  // namespace brokersim::engine
