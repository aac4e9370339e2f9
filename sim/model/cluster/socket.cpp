#include "sim/model/cluster/socket.hpp"

#include <utility>

#include "engine/cluster/flow_control.hpp"

namespace brokersim::cluster {

void Socket::open(engine::Broker& broker, NodeId node, const engine::OpenConnection& method) {
  node_ = node;
  connection_ = broker.connect(*this, node);
  is_open_ = is_current_ = true;
  has_timed_out_ = is_alarmed_ = is_blocked_ = false;
  context_.meters[node].connections.set(++counts_.open[node], context_.now());
  connection_->send(context_.now(), 0, method);
}

// From the client.

void Socket::write(engine::ChannelNumber channel, const engine::Method& method) {
  if (is_open_ && unread_.empty() && may_read(method)) [[likely]] {
    return connection_->send(context_.now(), channel, method);
  }
  leave_unread(channel, method);
}

[[gnu::noinline]] void Socket::leave_unread(engine::ChannelNumber channel,
                                            const engine::Method& method) {
  if (!is_open_) return engine::discard(client_, channel, method);
  unread_.push_back({channel, method});
  if (const auto* message = std::get_if<engine::Message>(&method)) buffer_.add(message->size_bytes);
  tell_if_blocked();
}

/// An alarm stops a connection at its next publish, and from then on it reads nothing at all.
inline bool Socket::may_read(const engine::Method& method) {
  if (is_stopped_ || has_timed_out_ || !context_.fabric.is_running(node_)) return false;
  is_alarmed_ = context_.resources.blocks_publishers(node_) &&
                (is_alarmed_ || std::holds_alternative<engine::Message>(method));
  return !is_alarmed_;
}

void Socket::wake() {
  if (!is_open_ || std::exchange(is_waking_, true)) return;
  context_.environment.scheduler().schedule(context_.now(), call<&Socket::woken>(this));
}

void Socket::woken() {
  is_waking_ = false;
  if (!is_open_ || !context_.fabric.is_running(node_)) return;
  if (has_timed_out_) return connection_->time_out(context_.now());
  while (!unread_.empty() && may_read(unread_.front().method)) {
    const auto [channel, method] = take_unread(true);
    connection_->send(context_.now(), channel, method);
  }
  tell_if_blocked();
}

engine::Request Socket::take_unread(bool is_oldest) {
  engine::Request request = std::move(is_oldest ? unread_.front() : unread_.back());
  is_oldest ? unread_.pop_front() : unread_.pop_back();
  if (const auto* message = std::get_if<engine::Message>(&request.method)) {
    buffer_.remove(message->size_bytes);
  }
  return request;
}

/// To a client, a full socket is the same as being blocked.
void Socket::tell_if_blocked() {
  const bool is_blocked = is_alarmed_ || buffer_.is_full();
  if (std::exchange(is_blocked_, is_blocked) != is_blocked && is_current_ && is_open_) {
    client_.reply(0, engine::Blocked{is_blocked});
  }
}

// The end.

void Socket::hang_up() {
  if (std::exchange(is_current_, false)) write(0, engine::CloseConnection{});
}

/// The node passes on as many publishes as it has credit for, and then finds the client gone.
void Socket::abandon() {
  std::size_t kept = 0;
  for (std::int32_t credit = engine::kInitialCredit; kept < unread_.size(); ++kept) {
    if (std::holds_alternative<engine::Message>(unread_[kept].method) && credit-- == 0) break;
  }
  is_current_ = false;
  while (unread_.size() > kept) {
    const auto [channel, method] = take_unread(false);
    engine::discard(client_, channel, method);
  }
  if (!is_open_) return;
  unread_.push_back({0, engine::CloseConnection{}});
  wake();
}

/// A frozen node closes it when it is woken.
void Socket::time_out() {
  has_timed_out_ = true;
  if (is_open_ && context_.fabric.is_running(node_)) connection_->time_out(context_.now());
}

void Socket::closed() {
  if (!std::exchange(is_open_, false)) return;
  context_.meters[node_].connections.set(--counts_.open[node_], context_.now());
  set_stopped(false);
  while (!unread_.empty()) {
    const auto [channel, method] = take_unread(true);
    engine::discard(client_, channel, method);
  }
}

// From the engine.

void Socket::deliver(engine::ChannelNumber channel, const engine::Delivery& delivery) {
  if (is_current_) return client_.deliver(channel, delivery);
  context_.observer.delivery_lost(delivery.body, delivery.queue);
}

void Socket::reply(engine::ChannelNumber channel, const engine::Reply& reply) {
  if (const auto* flow = std::get_if<engine::Flow>(&reply)) {
    set_stopped(flow->is_stopped);
    return flow->is_stopped ? void() : wake();
  }
  if (is_current_) client_.reply(channel, reply);
  if (channel != 0 || std::holds_alternative<engine::ConnectionOpened>(reply)) return;
  is_current_ = false;
  closed();
}

void Socket::set_stopped(bool is_stopped) {
  if (std::exchange(is_stopped_, is_stopped) == is_stopped) return;
  std::uint32_t& stopped = counts_.stopped[node_];
  if (is_stopped ? stopped++ > 0 : --stopped > 0) return;
  context_.meters[node_].flow.set(is_stopped ? 1 : 0, context_.now());
  if (is_stopped) {
    counts_.episodes[node_] = context_.episodes.begin("flow control on", node_);
  } else {
    context_.episodes.end_unless_brief(counts_.episodes[node_]);
  }
}

}  // namespace brokersim::cluster
