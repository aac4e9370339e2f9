// The client's end of a session.

#include "engine/cluster/session.hpp"

#include <algorithm>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/cluster/flow_control.hpp"
#include "engine/core/invariant.hpp"

namespace brokersim::engine {
namespace {

/// How long a channel waits for a quorum queue that has no leader.
constexpr Duration kQuorumCallTimeout = 65 * kSecond;

}  // namespace

Session::Session(Context& context, SessionPool& pool, std::uint32_t number)
    : context_(context),
      pool_(pool),
      number_(number),
      call_timer_(context.deadlines, [this] { time_out(); }),
      auto_settlement_(context.deadlines, [this] { send(Kind::credit); }) {}

void Session::begin(QueueClient& client, SessionHost& host) {
  const Queue& queue = host.replica().queue();
  id_ = queue.id();
  node_ = client.node();
  host_ = &host;
  client_ = &client;
  is_quorum_ = queue.settings().type != QueueType::classic;
  is_stream_ = queue.settings().type == QueueType::stream;
  soft_limit_ = is_stream_ ? kStreamSoftLimit : kQuorumSoftLimit;
  is_stateless_ = client.sender() == nullptr;
  is_enrolled_ = is_stateless_ || !is_quorum_ || is_stream_;
  is_abandoned_ = is_muted_ = is_dismissed_ = false;
  credit_ = kInitialCredit;
  heard_ = applied_ = publishes_taken_ = untransmitted_bytes_ = 0;
  sender_ = {};
  set_writer_blocked(false);
  client.sessions_[id_] = this;
  host.add(*this);
}

// Sending.

/// It is filled in where it will wait, since copying a struct that was just written stalls the
/// processor. Only the fields of its kind count.
Session::Command& Session::add_command(Kind kind) {
  Command& command = commands_.extend();
  command.kind = kind;
  return command;
}

void Session::send_latest() {
  if (call_ != Kind::enrol || commands_.back().kind == Kind::enrol) transmit(false);
}

void Session::send(Kind kind) {
  add_command(kind);
  send_latest();
}

/// Commands after an enrolment are not sent until the queue has answered the enrolment.
void Session::transmit(bool is_resent) {
  const bool is_enrolling = call_ == Kind::enrol;
  const std::uint64_t count = is_enrolling ? call_position_ : applied_ + commands_.size();
  const std::uint64_t bytes = is_enrolling ? 0 : std::exchange(untransmitted_bytes_, 0);
  host_->carry_commands(*this, count, bytes, is_resent);
}

void Session::publish(const Envelope& envelope, QueueClient& client, Ticket ticket) {
  context_.observer.held(copy_of(envelope));
  host_->publish_sent(*this);
  const Sender* sender = client.sender();
  if (rarely(!is_enrolled_)) enrol();
  const bool is_behind = is_quorum_ ? commands_.size() >= soft_limit_ : --credit_ <= 0;
  if (is_behind && (!is_stream_ || ticket != kNoAnswer)) set_congested(true);
  untransmitted_bytes_ += envelope.size_bytes;
  Command& command = add_command(Kind::publish);
  command.envelope = context_.messages.share(envelope);
  command.ticket = ticket;
  command.batch = sender != nullptr ? sender->batch : 0;
  send_latest();
}

[[gnu::noinline]] void Session::enrol() {
  is_enrolled_ = true;
  client_->sender()->gate_states[id_].known_since = context_.next_serial();
  client_->call_began();
  call(Kind::enrol, nullptr);
}

[[gnu::flatten]] void Session::settle(Consumer& consumer, Messages messages) {
  send_verdict(consumer, messages, Verdict::ack);
}

void Session::requeue(Consumer& consumer, Messages messages) {
  send_verdict(consumer, messages, Verdict::requeue);
}

void Session::discard(Consumer& consumer, Messages messages) {
  send_verdict(consumer, messages, Verdict::discard);
}

void Session::send_verdict(Consumer& consumer, Messages messages, Verdict verdict) {
  const auto count = static_cast<std::uint32_t>(messages.size());
  invariant(count <= consumer.unacked, "a channel settles only what it holds");
  consumer.unacked -= count;
  for (const MessageId number : messages) settled_.push_back(number);
  Command& command = add_command(Kind::settle);
  command.verdict = verdict;
  command.count = count;
  send_latest();
}

void Session::synchronise() {
  client_->call_began();
  call(Kind::synchronise, nullptr);
}

void Session::close() {
  leave_client();
  send(Kind::close);
}

void Session::set_congested(bool is_congested) {
  if (std::exchange(is_congested_, is_congested) != is_congested && client_ != nullptr) {
    client_->set_congested(is_congested);
  }
}

// Calls.

void Session::call(Kind kind, Consumer* consumer) {
  invariant(call_ == Kind::nothing, "a client makes one call to a queue at a time");
  call_ = kind;
  caller_ = consumer;
  call_position_ = applied_ + commands_.size() + 1;
  request_ = ConsumerRequest(consumer);
  consumer_timeout_ = host_->replica().queue().consumer_timeout();
  if (is_quorum_) call_timer_.set(context_.now + kQuorumCallTimeout);
  send(kind);
}

void Session::end_call(QueueClient& client, const Refusal* refusal) {
  const Kind kind = std::exchange(call_, Kind::nothing);
  call_timer_.cancel();
  if (kind == Kind::nothing) return;
  if (caller_ == nullptr) return client.call_ended();
  Receiver& receiver = *caller_->receiver;
  if (kind == Kind::unsubscribe) return receiver.cancelled(*caller_);
  if (refusal != nullptr) return receiver.refused(*caller_, *refusal);
  if (kind == Kind::fetch) return receiver.fetched(*caller_, std::exchange(messages_left_, {}));
  caller_->subscribed = true;
  receiver.subscribed(*caller_);
}

/// A publish that cannot enrol is refused, and the next one tries again.
void Session::time_out() {
  if (call_ == Kind::enrol) return sever(Loss::queue_unreachable);
  client_->fail(refuse(ReplyCode::internal_error, kCrash, "a queue did not answer {} in time",
                       call_ == Kind::consume ? "a subscription" : "a method"));
}

// Notices from the queue.

[[gnu::flatten]] void Session::hear(std::uint64_t count) {
  const std::uint32_t generation = generation_;
  while (generation == generation_ && !is_abandoned_ && heard_ < count) {
    ++heard_;
    const Notice& notice = notices_.front();
    notices_.pop_front();
    if (notice.kind == Notice::Kind::delivery && client_ != nullptr) {
      hear_delivery(*notice.consumer, notice.number, notice.entry, notice.delivery_count);
    } else {
      hear_other(notice);
    }
  }
  if (substitute_prefetch_.active() && notices_.size() < kUnsentLimit && is_served()) [[unlikely]] {
    set_writer_blocked(false);
    host_->replica().queue().credit(channel_);
  }
}

[[gnu::noinline]] void Session::hear_other(Notice notice) {
  switch (notice.kind) {
    case Notice::Kind::nothing: return;
    case Notice::Kind::delivery: return withdraw(notice);
    case Notice::Kind::confirm: return conclude(unconfirmed_.take_front(), client_, true);
    case Notice::Kind::credit: credit_ += kCreditGrant; return set_congested(credit_ <= 0);
    case Notice::Kind::answer:
    case Notice::Kind::refusal: break;
  }
  const bool has_enrolled = call_ == Kind::enrol;
  if (client_ != nullptr) {
    end_call(*client_, notice.kind == Notice::Kind::refusal ? &refusal_ : nullptr);
  }
  call_ = Kind::nothing;
  if (has_enrolled && !commands_.empty()) transmit(false);
}

/// The entry is a copy, because a new notice may take the place of this one meanwhile.
void Session::hear_delivery(Consumer& consumer, MessageId number, Entry entry,
                            std::uint32_t delivery_count) {
  if (!consumer.no_ack) {
    ++consumer.unacked;
  } else if (is_quorum_ && !consumer.is_get()) {
    auto_settlement_.set_by(context_.now);
  }
  context_.arriving = &entry;
  consumer.receiver->receive(consumer, number, entry, delivery_count);
  context_.arriving = nullptr;
  context_.messages.drop(entry.envelope);
}

void Session::conclude(const Unconfirmed& publish, QueueClient* client, bool has_arrived) {
  if (publish.envelope) release(*publish.envelope, has_arrived);
  if (client != nullptr && publish.ticket != kNoAnswer) {
    client->answered(publish.ticket, id_, publish.admission);
  }
}

Copy Session::copy_of(const Envelope& envelope) const {
  return {.place = Place::transit, .body = envelope.body, .queue = id_};
}

void Session::release(const Envelope& envelope, bool has_arrived) {
  context_.observer.released(copy_of(envelope), has_arrived);
  context_.messages.drop(envelope);
}

// Failures.

void Session::resend() {
  // Nobody sends again what a closed channel sent last, or what a stateless client sent.
  if (client_ == nullptr || (is_stateless_ && is_quorum_ && !is_stream_)) return abandon();
  untransmitted_bytes_ = 0;
  for (std::size_t position = 0; position < commands_.size(); ++position) {
    const Command& command = commands_[position];
    if (command.kind == Kind::publish) untransmitted_bytes_ += command.envelope.size_bytes;
  }
  transmit(true);
}

void Session::drop_unawaited_after(std::uint64_t count) {
  for (auto position = std::max(count, applied_) - applied_; position < commands_.size();
       ++position) {
    Command& command = commands_[position];
    if (command.kind != Kind::publish || command.ticket != kNoAnswer) continue;
    release(command.envelope, false);
    command = {};
  }
}

/// The client's consumers lose their port. Their delivery tags stay valid.
QueueClient* Session::leave_client() {
  if (client_ == nullptr) return nullptr;
  set_congested(false);
  call_timer_.cancel();
  auto_settlement_.cancel();
  client_->sessions_.erase(id_);
  if (const Receiver* receiver = client_->receiver()) {
    receiver->consumers.for_each([&](Consumer& consumer) {
      if (consumer.queue == this) consumer.queue = nullptr;
    });
  }
  QueueClient* client = std::exchange(client_, nullptr);
  set_writer_blocked(false);
  return client;
}

void Session::abandon() {
  leave_client();
  call_ = Kind::nothing;
  is_abandoned_ = true;
  free_if_done();
}

void Session::tell_client_of_loss() {
  const Refusal why = refuse(ReplyCode::not_found, "the queue is deleted or out of reach");
  end_call(*client_, &why);
  Receiver* receiver = client_->receiver();
  if (receiver == nullptr) return;
  for (Consumer* consumer : receiver->consumers.items()) {
    if (consumer->queue == this) receiver->orphaned(*consumer);
  }
}

void Session::sever(Loss loss, std::size_t publishes_left) {
  const bool is_deleted = loss == Loss::queue_deleted;
  if (is_deleted) hear(heard_ + notices_.size());
  withdraw_notices();
  if (client_ != nullptr) tell_client_of_loss();
  QueueClient* client = leave_client();
  while (!unconfirmed_.empty()) {
    Unconfirmed publish = unconfirmed_.take_front();
    if (!is_deleted) publish.admission = Admission::refused;
    conclude(publish, client, false);
  }
  for (std::size_t left = commands_.size(); left > 0; --left) {
    const Command command = commands_.take_front();
    if (command.kind != Kind::publish) continue;
    if (commands_.size() - (left - 1) < publishes_left) {
      commands_.push_back({.kind = Kind::publish, .envelope = command.envelope});
    } else {
      if (is_deleted) {
        context_.observer.removed({.queue = id_,
                                   .body = command.envelope.body,
                                   .from = Place::arriving,
                                   .reason = RemovalReason::deleted});
      }
      release(command.envelope, is_deleted);
    }
    conclude({command.ticket, 0, is_deleted ? Admission::taken : Admission::refused}, client,
             false);
  }
  abandon();
}

void Session::fail_over(SessionHost& successor, std::uint64_t inherited) {
  if (client_ == nullptr) return sever(Loss::queue_unreachable);
  withdraw_notices();
  std::vector<Consumer*> consumers;
  if (const Receiver* receiver = client_->receiver()) consumers = receiver->consumers.items();
  std::erase_if(consumers, [&](const Consumer* consumer) { return consumer->queue != this; });
  QueueClient& client = *leave_client();
  Session& next = pool_.begin(client, successor);
  next.channel_.skip_numbers_of(channel_);
  next.consumer_timeout_ = consumer_timeout_;
  for (Consumer* consumer : consumers) {
    consumer->queue = &next;
    if (consumer->subscribed) next.channel_.inherit(ConsumerRequest(consumer));
  }
  // The first command starts the inherited subscriptions.
  next.is_muted_ = true;
  next.send(Kind::nothing);

  const auto send_again = [&](const Envelope& envelope, Ticket ticket) {
    next.publish(envelope, client, ticket);
    release(envelope, true);
  };
  while (!unconfirmed_.empty()) {
    const Unconfirmed publish = unconfirmed_.take_front();
    if (publish.admitted > inherited && publish.envelope) {
      send_again(*publish.envelope, publish.ticket);
    } else {
      conclude(publish, &client, true);
    }
  }
  while (!commands_.empty()) {
    const Command command = commands_.take_front();
    if (command.kind == Kind::publish) send_again(command.envelope, command.ticket);
  }
  if (call_ != Kind::nothing) next.call(call_, caller_);
  abandon();
}

}  // namespace brokersim::engine
