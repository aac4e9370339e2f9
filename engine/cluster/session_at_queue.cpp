// The queue's end of a session.

#include <utility>

#include "engine/cluster/flow_control.hpp"
#include "engine/cluster/session.hpp"
#include "engine/core/invariant.hpp"

namespace brokersim::engine {

[[gnu::flatten]] void Session::apply(std::uint64_t count, bool is_resent) {
  if ((is_resent || is_muted_) && is_served()) [[unlikely]] {
    resume();
  }
  const std::uint32_t generation = generation_;
  while (generation == generation_ && applied_ < count && !commands_.empty() && is_served()) {
    const Command command = commands_.take_front();
    // Each command of a stateless client is a log entry of its own, so those before it were lost.
    if (++applied_ < count && is_stateless_ && is_quorum_) {
      if (command.kind == Kind::publish) release(command.envelope, false);
    } else {
      execute(command);
    }
  }
  if (is_quorum_ && commands_.size() < soft_limit_) set_congested(false);
}

/// The client is back, and may have missed notices.
[[gnu::noinline]] void Session::resume() {
  if (!notices_.empty()) send_notices();
  if (!std::exchange(is_muted_, false)) return;
  channel_.leave();
  if (is_served()) channel_.resubscribe(host_->replica().queue());
}

void Session::execute(const Command& command) {
  if (command.kind == Kind::publish) return enqueue(command);
  if (command.kind == Kind::settle)
    return channel_.settle(settled_, command.count, command.verdict);
  execute_rare(command.kind);
}

[[gnu::noinline]] void Session::execute_rare(Kind kind) {
  Queue& queue = host_->replica().queue();
  switch (kind) {
    case Kind::nothing:
    case Kind::publish:
    case Kind::settle: return;
    case Kind::credit: return queue.credit(channel_);
    case Kind::stop_deliveries: return channel_.stop_deliveries();
    case Kind::close: is_abandoned_ = true; return dismiss();
    case Kind::enrol:
    case Kind::synchronise: return send_answer(std::nullopt);
    case Kind::consume: return channel_.consume(queue, request_);
    case Kind::unsubscribe: return channel_.unsubscribe(queue, request_);
    case Kind::fetch: return channel_.fetch(queue, request_);
  }
}

void Session::enqueue(const Command& command) {
  Replica& replica = host_->replica();
  sender_.batch = command.batch;
  const Admission admission =
      replica.queue().enqueue(command.envelope, is_stateless_ ? nullptr : &sender_);
  if (!is_quorum_ && ++publishes_taken_ % kCreditGrant == 0) notify(Notice::Kind::credit);

  const bool is_awaited = command.ticket != kNoAnswer;
  const bool is_kept = host_->may_lose_tail();
  if (!is_kept) release(command.envelope, true);
  if (!is_awaited && !is_kept) return;
  unconfirmed_.push_back({command.ticket, replica.mark().admitted, admission,
                          is_kept ? std::optional(command.envelope) : std::nullopt});
  host_->confirm_when_safe(*this, is_awaited && command.envelope.persistent);
}

// Notices.

void Session::notify(Notice::Kind kind) {
  notices_.extend().kind = kind;
  send_notices();
}

void Session::confirm() { notify(Notice::Kind::confirm); }

void Session::send_delivery(Consumer* original, MessageId number, const Entry& entry,
                            std::uint32_t delivery_count) {
  context_.messages.share(entry.envelope);
  host_->delivery_sent(node_);
  // On a link that works, the limit would only pace a burst by one round trip. A real socket
  // needs that, to fill up before a whole backlog is on its way.
  if (!is_quorum_ && notices_.size() + 1 >= kUnsentLimit &&
      (channel_.shared_prefetch->backpressure != nullptr || !host_->reaches(node_))) {
    set_writer_blocked(true);
  }
  Notice& notice = notices_.extend();
  notice.kind = Notice::Kind::delivery;
  notice.delivery_count = delivery_count;
  notice.number = number;
  notice.consumer = original;
  notice.entry = entry;
  send_notices();
}

void Session::send_answer(std::optional<std::uint64_t> messages_left) {
  messages_left_ = messages_left;
  notify(Notice::Kind::answer);
}

void Session::send_refusal(const Refusal& why) {
  refusal_ = why;
  notify(Notice::Kind::refusal);
}

/// A policy is seen on all nodes at once.
void Session::expect_acks_within(Duration timeout) {
  consumer_timeout_ = timeout;
  if (client_ != nullptr) client_->receiver()->expect_acks_within(timeout);
}

/// A classic queue asks a channel's limiter before each delivery. That call takes no time here.
void Session::set_writer_blocked(bool is_blocked) {
  substitute_prefetch_ = is_blocked ? SharedPrefetch{.limit = 1, .used = 1} : SharedPrefetch{};
  const Receiver* receiver = client_ != nullptr && !is_blocked ? client_->receiver() : nullptr;
  channel_.shared_prefetch =
      receiver != nullptr ? receiver->shared_prefetch : &substitute_prefetch_;
}

/// The client will never get this notice, if it is a delivery.
void Session::withdraw(Notice& notice) {
  if (notice.kind != Notice::Kind::delivery) return;
  notice.kind = Notice::Kind::nothing;
  if (client_ != nullptr) {
    const Consumer& consumer = *notice.consumer;
    if (consumer.is_get()) {
      messages_left_.reset();
    } else if (!is_quorum_ && !consumer.no_ack) {
      --consumer.receiver->shared_prefetch->used;
    }
  }
  host_->delivery_lost(notice.entry.envelope.body);
  context_.messages.drop(notice.entry.envelope);
}

void Session::withdraw_notices() {
  for (std::size_t position = 0; position < notices_.size(); ++position) {
    withdraw(notices_[position]);
  }
}

// The end.

void Session::mute() {
  channel_.stop_deliveries();
  is_muted_ = true;
}

void Session::suspend() {
  if (is_abandoned_) return dismiss();
  is_muted_ = true;
  channel_.leave();
  withdraw_notices();
}

void Session::dismiss() {
  channel_.leave();
  channel_.forget_subscriptions();
  is_dismissed_ = true;
  free_if_done();
}

void Session::free_if_done() {
  if (!is_abandoned_ || !is_dismissed_) return;
  invariant(client_ == nullptr, "a client leaves a session before it is freed");
  withdraw_notices();
  notices_.clear();
  while (!unconfirmed_.empty()) conclude(unconfirmed_.take_front(), nullptr, false);
  while (!commands_.empty()) {
    const Command command = commands_.take_front();
    if (command.kind == Kind::publish) release(command.envelope, false);
  }
  settled_.clear();
  call_ = Kind::nothing;
  ++generation_;
  host_->remove(*this);
  pool_.release(*this);
}

void Session::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (std::size_t position = 0; position < commands_.size(); ++position) {
    const Command& command = commands_[position];
    if (command.kind == Kind::publish) visit(copy_of(command.envelope));
  }
  for (std::size_t position = 0; position < unconfirmed_.size(); ++position) {
    if (const auto& envelope = unconfirmed_[position].envelope) visit(copy_of(*envelope));
  }
}

void Session::for_each_delivery(const std::function<void(Body)>& visit) const {
  for (std::size_t position = 0; position < notices_.size(); ++position) {
    const Notice& notice = notices_[position];
    if (notice.kind == Notice::Kind::delivery) visit(notice.entry.envelope.body);
  }
}

}  // namespace brokersim::engine
