#include "engine/channel/connection.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/broker_parts.hpp"

namespace brokersim::engine {
namespace {

constexpr std::uint32_t kChannelMax = 2047;

}  // namespace

Connection::Connection(BrokerParts& parts, EndpointClient& client, NodeId node)
    : parts_(parts),
      context_(parts.context),
      client_(client),
      node_(node),
      wake_up_(context_.deadlines, [this] { work(); }) {}

Connection::~Connection() {
  if (backpressure_) backpressure_->resume = nullptr;
}

[[gnu::flatten]] bool Connection::try_publish(Time now, ChannelNumber number,
                                              const Message& message) {
  Channel* target = channel(number);
  if (rarely(target == nullptr) || !parts_.advance_lone_node(now) ||
      rarely(!target->try_publish(message)))
    return false;
  parts_.finish();
  return true;
}

[[gnu::flatten]] bool Connection::try_ack(Time now, ChannelNumber number, DeliveryTag tag) {
  Channel* target = channel(number);
  if (rarely(target == nullptr) || !parts_.advance_lone_node(now) || rarely(!target->try_ack(tag)))
    return false;
  parts_.finish();
  return true;
}

[[gnu::flatten]] void Connection::send(Time now, ChannelNumber number, const Method& method) {
  parts_.advance(now);
  if (context_.peers == nullptr) {
    perform(number, method);
  } else {
    post(number, method);
  }
  parts_.finish();
}

void Connection::time_out(Time now) {
  parts_.advance(now);
  if (id_ == kNone<ConnectionId>) return;
  fail(refuse(ReplyCode::connection_forced, "it missed its heartbeats"));
  parts_.finish();
}

bool Connection::perform(ChannelNumber number, const Method& method) {
  using Refused = ChannelClosed::Refused;
  Channel* target = channel(number);
  if (target == nullptr) [[unlikely]] {
    perform_without_channel(number, method);
  } else if (const auto* settle = std::get_if<Settle>(&method)) {
    const Status status = target->settle(*settle);
    if (rarely(!status.ok())) refuse_method(number, status.refusal(), Refused::settle);
  } else if (const auto* message = std::get_if<Message>(&method)) {
    const Body body = message->body;
    const Status status = target->publish(*message);
    client_.release(number, body, status.ok());
    if (rarely(!status.ok())) refuse_method(number, status.refusal(), Refused::message);
  } else {
    return perform_rare(number, *target, method);
  }
  return true;
}

[[gnu::noinline]] bool Connection::perform_rare(ChannelNumber number, Channel& channel,
                                                const Method& method) {
  if (std::holds_alternative<CloseChannel>(method)) {
    close_channel(number);
    client_.reply(number, Done{});
    return true;
  }
  const Status status = channel.execute(method);
  if (is_postponed(status)) return false;
  if (!status.ok()) refuse_method(number, status.refusal());
  return true;
}

[[gnu::noinline]] void Connection::perform_without_channel(ChannelNumber number,
                                                           const Method& method) {
  if (const auto* opening = std::get_if<OpenConnection>(&method)) return open(*opening);
  if (id_ == kNone<ConnectionId>) return discard(client_, number, method);
  if (const auto* opening = std::get_if<OpenChannel>(&method)) {
    return open_channel(number, *opening);
  }
  if (!std::holds_alternative<CloseConnection>(method)) return discard(client_, number, method);
  is_closing_ = true;
  close_if_idle();
}

// Opening and closing.

void Connection::open(const OpenConnection& method) {
  invariant(id_ == kNone<ConnectionId>, "a connection is closed before it is opened again");
  attempt_ = method.attempt;
  if (const Vhost& vhost = parts_.catalog[method.vhost]; !vhost.exists) {
    const Refusal why = refuse(ReplyCode::not_allowed, "vhost {} not found", vhost.name);
    return client_.reply(0, ConnectionClosed{attempt_, closing_nothing(why)});
  }
  const Result<ConnectionId> id = parts_.connections.add(*this);
  if (!id.ok()) return client_.reply(0, ConnectionClosed{attempt_, id.refusal()});
  id_ = id.value();
  vhost_ = method.vhost;
  name_ = method.name;
  opened_at_ = context_.now;
  if (context_.statistics != nullptr) ++context_.statistics->churn.connections;
  user_ = method.user.value_or(context_.settings.user);
  if (method.may_impersonate) user_.reset();
  backpressure_ = method.backpressure;
  if (backpressure_) backpressure_->resume = [this](Time now) { resume_deliveries(now); };
  client_.reply(0, ConnectionOpened{attempt_, id_});
}

void Connection::open_channel(ChannelNumber number, const OpenChannel& method) {
  invariant(number > 0, "channel 0 belongs to the connection");
  if (open_channels_ >= kChannelMax) {
    return fail(refuse(
        ReplyCode::not_allowed,
        on_wire("number of channels opened ({0}) has reached the negotiated channel_max ({0})",
                kChannelMax),
        "a connection may have at most {} channels", kChannelMax));
  }
  ++open_channels_;
  if (channels_.size() <= number) channels_.resize(number + 1);
  channels_[number] = &parts_.connections.add_channel([&](ChannelId id) {
    return std::make_unique<Channel>(parts_.services, id,
                                     Caller{vhost_, id_, user_ ? &*user_ : nullptr}, node_,
                                     Responder(context_, client_, number, wake_up_));
  });
  first_channel_ = channels_[1];
  if (backpressure_) channels_[number]->deliveries().obey(*backpressure_);
  client_.reply(number, ChannelOpened{method.attempt, channels_[number]->id()});
}

void Connection::close_channel(ChannelNumber number) {
  channels_[number]->close();
  parts_.connections.remove_channel(std::exchange(channels_[number], nullptr)->id());
  first_channel_ = channels_[1];
  --open_channels_;
}

[[gnu::noinline]] void Connection::refuse_method(ChannelNumber number, const Refusal& why,
                                                 ChannelClosed::Refused refused) {
  if (why.closes == Closes::connection) {
    client_.reply(0, ConnectionClosed{attempt_, why, number});
    return parts_.connections.release(close_channels(), RemovalReason::deleted);
  }
  client_.reply(number, ChannelClosed{why, refused});
  close_channel(number);
}

/// A different channel is first each time, or a busy one could keep the socket to itself.
void Connection::resume_deliveries(Time now) {
  parts_.advance(now);
  const std::size_t first = ++resumptions_;
  for (std::size_t offset = 0; offset < channels_.size(); ++offset) {
    Channel* open = channels_[(first + offset) % channels_.size()];
    if (open != nullptr) open->deliveries().wake_queues();
  }
  parts_.finish();
}

void Connection::fail(const Refusal& why, RemovalReason fate_of_exclusive_queues) {
  client_.reply(0, ConnectionClosed{attempt_, why});
  parts_.connections.release(close_channels(), fate_of_exclusive_queues);
}

void Connection::close_if_idle() {
  for (ChannelNumber number = 0; number < mailboxes_.size(); ++number) {
    if (!mailboxes_[number].methods.empty() || !is_ready(number)) return;
  }
  parts_.connections.release(close_channels(), RemovalReason::deleted);
  client_.reply(0, Done{});
}

void Connection::stop_receiving() {
  for (Channel* open : channels_) {
    if (open != nullptr) open->stop_receiving();
  }
}

ConnectionId Connection::close_channels() {
  stop_receiving();
  for (ChannelNumber number = 0; number < channels_.size(); ++number) {
    if (channels_[number] != nullptr) close_channel(number);
  }
  for (ChannelNumber number = 0; number < mailboxes_.size(); ++number) {
    Ring<Method>& methods = mailboxes_[number].methods;
    while (!methods.empty()) discard(client_, number, methods.take_front());
    mailboxes_[number] = {};
  }
  mailboxes_without_credit_ = 0;
  is_closing_ = false;
  parts_.connections.remove(id_);
  return std::exchange(id_, kNone<ConnectionId>);
}

// Waiting and flow control, in a cluster.

void Connection::post(ChannelNumber number, const Method& method) {
  if (number == 0 || id_ == kNone<ConnectionId>) return perform_without_channel(number, method);
  if (mailboxes_.size() <= number) mailboxes_.resize(number + 1);
  Mailbox& mailbox = mailboxes_[number];
  if (std::holds_alternative<Message>(method) && --mailbox.credit == 0 &&
      mailboxes_without_credit_++ == 0) {
    client_.reply(0, Flow{true});
  }
  if (!mailbox.methods.empty() || !is_ready(number) || !take(number, mailbox, method)) {
    mailbox.methods.push_back(method);
  }
}

bool Connection::is_ready(ChannelNumber number) const {
  const Channel* open = channel(number);
  return open == nullptr || (!open->responder().is_waiting() && !open->responder().failure());
}

/// A channel counts a publish before it routes it, so the one that congests it still earns credit.
bool Connection::take(ChannelNumber number, Mailbox& mailbox, const Method& method) {
  if (std::holds_alternative<Message>(method) && ++mailbox.taken == kCreditGrant) {
    mailbox.owed += std::exchange(mailbox.taken, 0);
    grant_credit(number);
  }
  const bool is_over = perform(number, method);
  if (mailbox.owed > 0) grant_credit(number);
  return is_over;
}

[[gnu::noinline]] void Connection::grant_credit(ChannelNumber number) {
  if (const Channel* open = channel(number); open != nullptr && open->is_congested()) return;
  Mailbox& mailbox = mailboxes_[number];
  const bool had_none = mailbox.credit <= 0;
  mailbox.credit += std::exchange(mailbox.owed, 0);
  if (had_none && mailbox.credit > 0 && --mailboxes_without_credit_ == 0) {
    client_.reply(0, Flow{false});
  }
}

void Connection::work() {
  if (context_.peers != nullptr && !context_.peers->is_running(node_)) return;
  for (ChannelNumber number = 0; number < channels_.size(); ++number) {
    if (channels_[number] == nullptr) continue;
    // A copy, because closing the channel destroys the original.
    if (const auto failure = channels_[number]->responder().failure()) {
      refuse_method(number, *failure);
    }
  }
  for (ChannelNumber number = 0; number < mailboxes_.size(); ++number) {
    grant_credit(number);
    Ring<Method>& methods = mailboxes_[number].methods;
    while (!methods.empty() && is_ready(number)) {
      // It leaves the mailbox first, because a refusal that closes the connection empties that.
      Method method = methods.take_front();
      if (take(number, mailboxes_[number], method)) continue;
      methods.push_front(std::move(method));
      break;
    }
  }
  if (is_closing_) close_if_idle();
}

}  // namespace brokersim::engine
