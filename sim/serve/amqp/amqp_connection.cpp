#include "sim/serve/amqp/amqp_connection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <variant>
#include <vector>

#include "sim/serve/amqp/handshake.hpp"
#include "sim/serve/amqp/limits.hpp"
#include "sim/serve/amqp/protocol_error.hpp"

namespace brokersim::serve {
namespace {

/// 0-9 differs from 0-9-1 in nothing that a client of RabbitMQ uses.
constexpr std::string_view kOlderProtocolHeader{"AMQP\1\1\0\x09", 8};

bool is_known(const wire::Frame& frame) {
  switch (frame.type) {
    case wire::FrameType::method: return frame.size >= sizeof(wire::MethodId);
    case wire::FrameType::header: return frame.size >= wire::ContentHeader::kFixedBytes;
    case wire::FrameType::body: return true;
    case wire::FrameType::heartbeat: return frame.size == 0;
  }
  return false;
}

std::string reason_for_blocking(const ServedBroker& broker) {
  const auto nodes = static_cast<NodeId>(broker.scenario().cluster.nodes.size());
  std::vector<std::string_view> resources;
  for (const auto& [kind, resource] : kAlarms) {
    bool is_raised = false;
    for (NodeId node = 0; node < nodes; ++node) is_raised |= broker.has_alarm(kind, node);
    if (is_raised) resources.emplace_back(resource);
  }
  return fmt::format("low on {}", fmt::join(resources, " & "));
}

}  // namespace

AmqpConnection::AmqpConnection(ServedBroker& broker, const Access& access, ConnectionInfo info,
                               std::function<void()> wake)
    : broker_(broker), access_(access), info_(std::move(info)), wake_(std::move(wake)) {
  info_.frame_max = least_frame_max(version());
}

// Input.

bool AmqpConnection::is_held_up() const {
  if (!is_in_broker()) return false;
  return state_ == State::connecting || !context_->connection->may_read() ||
         context_->waiting_methods >= kMostWaitingMethods;
}

bool AmqpConnection::takes_input() const {
  return state_ >= State::ended ||
         (!is_held_up() && output_.size() < delivered_size_ + kMostReplyBytes);
}

std::size_t AmqpConnection::receive(std::string_view bytes) {
  // What has fallen due by now must not come in the middle of a frame.
  broker_.engine();
  std::size_t taken = 0;
  try {
    while (state_ < State::ended && takes_input()) {
      const std::string_view rest = bytes.substr(taken);
      const std::size_t count =
          state_ == State::unknown ? receive_protocol_header(rest) : receive_frame(rest);
      if (count == 0) break;
      taken += count;
    }
  } catch (const ProtocolError& error) {
    close(error.why, error.method);
    // What follows may not even begin with a frame, so no close-ok is awaited.
    if (error.why.code == engine::ReplyCode::frame_error) end();
    // The frame comes again, and is ignored.
    return taken + receive(bytes.substr(taken));
  }
  return state_ < State::ended ? taken : bytes.size();
}

std::size_t AmqpConnection::receive_protocol_header(std::string_view bytes) {
  if (bytes.size() < wire::kProtocolHeader.size()) return 0;
  if (bytes.starts_with(wire::kProtocolHeader) || bytes.starts_with(kOlderProtocolHeader)) {
    output_.method(0, greeting(version()));
    state_ = State::starting;
  } else {
    output_.bytes(wire::kProtocolHeader);
    end();
  }
  return wire::kProtocolHeader.size();
}

std::size_t AmqpConnection::receive_frame(std::string_view bytes) {
  const std::optional<wire::Frame> frame = wire::peek_frame(bytes);
  if (!frame) return 0;
  // RabbitMQ forgives a client that leaves the frame's overhead out of its count.
  if (frame->size > info_.frame_max) {
    throw frame_error({frame->type}, fmt::format("{{frame_too_large,{},{}}}", frame->size,
                                                 info_.frame_max - wire::kFrameOverhead));
  }
  if (!frame->is_whole) return 0;
  if (frame->end != wire::kFrameEnd) {
    throw frame_error(*frame, fmt::format("{{invalid_frame_end_marker,{}}}", frame->end));
  }
  const std::size_t size = frame->size + wire::kFrameOverhead;
  const bool is_method = frame->type == wire::FrameType::method && is_known(*frame);
  if (state_ >= State::closing && (frame->channel != 0 || !is_method)) return size;
  if (!is_known(*frame)) throw frame_error(*frame, "unknown_frame");

  const bool is_heartbeat = frame->type == wire::FrameType::heartbeat;
  if (frame->channel == 0 ? !is_method && !is_heartbeat
                          : is_heartbeat || state_ != State::running) {
    throw unexpected_frame(*frame);
  }
  if (frame->channel != 0 && is_method && frame->method_id() == wire::BasicPublish::kId &&
      !context_->connection->admits_publish()) {
    return 0;
  }
  try {
    if (frame->channel != 0) {
      receive_on_channel(*frame);
    } else if (is_method) {
      receive_own_method(*frame);
    }
  } catch (const wire::Malformed& error) {
    throw undecodable(*frame, error);
  }
  return size;
}

void AmqpConnection::receive_on_channel(const wire::Frame& frame) {
  AmqpChannel& channel = channel_for(frame.channel);
  channel.receive(frame);
  free_if_over(channel);
}

AmqpChannel& AmqpConnection::channel_for(std::uint16_t number) {
  if (const auto known = by_number_.find(number); known != by_number_.end()) return *known->second;
  if (by_number_.size() >= info_.channel_max) {
    throw ProtocolError(
        engine::ReplyCode::not_allowed,
        fmt::format("number of channels opened ({}) has reached the negotiated channel_max ({})",
                    by_number_.size(), info_.channel_max));
  }
  if (free_numbers_.empty()) {
    channels_.emplace_back();
    info_.channel_numbers.emplace_back();
    free_numbers_.push_back(static_cast<engine::ChannelNumber>(channels_.size()));
  }
  const engine::ChannelNumber in_engine = free_numbers_.back();
  free_numbers_.pop_back();
  info_.channel_numbers[in_engine - 1] = number;
  channels_[in_engine - 1] = std::make_unique<AmqpChannel>(*context_, number, in_engine);
  return *(by_number_[number] = channels_[in_engine - 1].get());
}

void AmqpConnection::free_if_over(const AmqpChannel& channel) {
  if (channel.is_over() && by_number_.erase(channel.number()) > 0) {
    free_numbers_.push_back(channel.in_engine());
  }
}

void AmqpConnection::receive_own_method(const wire::Frame& frame) {
  const wire::MethodId id = frame.method_id();
  const auto is = [&](wire::MethodId method, State state) {
    return id == method && state_ == state;
  };
  if (is(wire::ConnectionStartOk::kId, State::starting)) {
    run(wire::decode<wire::ConnectionStartOk>(frame.fields()));
  } else if (is(wire::ConnectionTuneOk::kId, State::tuning)) {
    run(wire::decode<wire::ConnectionTuneOk>(frame.fields()));
  } else if (is(wire::ConnectionOpen::kId, State::opening)) {
    run(wire::decode<wire::ConnectionOpen>(frame.fields()));
  } else if (is(wire::ConnectionUpdateSecret::kId, State::running)) {
    // A secret matters only to RabbitMQ's OAuth plugin.
    wire::decode<wire::ConnectionUpdateSecret>(frame.fields());
    output_.method(0, wire::ConnectionUpdateSecretOk{});
  } else if (is(wire::ConnectionClose::kId, State::running)) {
    wire::decode<wire::ConnectionClose>(frame.fields());
    state_ = State::closing;
    context_->connection->send(0, engine::CloseConnection{});
  } else if (is(wire::ConnectionClose::kId, State::closed)) {
    output_.method(0, wire::ConnectionCloseOk{});
  } else if (is(wire::ConnectionCloseOk::kId, State::closed)) {
    end();
  } else if (state_ < State::closing) {
    throw ProtocolError(engine::ReplyCode::channel_error,
                        fmt::format("unexpected method in connection state {}",
                                    state_ == State::running ? "running" : "opening"),
                        id);
  }
}

// The handshake. A client that gets it wrong is told nothing, as the specification prescribes.

void AmqpConnection::run(wire::ConnectionStartOk method) {
  const std::optional<Login> login = login_of(method, version());
  if (!login) return end();
  info_.client_properties = std::move(method.client_properties);
  info_.mechanism = method.mechanism;
  const User* user = access_.log_in(login->user, login->password, info_.is_from_loopback);
  if (user == nullptr) {
    if (!has_capability(info_.client_properties, "authentication_failure_close")) return end();
    send_close(output_, 0, login_refusal(method.mechanism), 0);
    state_ = State::closed;
    return;
  }
  info_.user = user->name;
  may_impersonate_ = user->has_tag("impersonator");
  output_.method(0, wire::ConnectionTune{kChannelMax, kFrameMax, kHeartbeatSeconds});
  state_ = State::tuning;
}

void AmqpConnection::run(const wire::ConnectionTuneOk& method) {
  if (method.frame_max < least_frame_max(version()) || method.frame_max > kFrameMax ||
      method.channel_max == 0 || method.channel_max > kChannelMax) {
    return end();
  }
  info_.frame_max = method.frame_max;
  info_.channel_max = method.channel_max;
  info_.heartbeat = method.heartbeat;
  state_ = State::opening;
}

void AmqpConnection::run(const wire::ConnectionOpen& method) {
  info_.vhost = method.virtual_host;
  if (const engine::Status entry = access_.check_entry(info_.user, info_.vhost); !entry.ok()) {
    return close(entry.refusal(), wire::ConnectionOpen::kId);
  }
  if (broker_.state_of(info_.node) != NodeState::running) return reset();
  engine::Broker& broker = broker_.engine();
  const engine::VhostId vhost =
      broker.vhost(broker_.vhost_at(info_.node, info_.vhost), engine::Keep::while_used);
  context_.emplace(ChannelContext{
      .broker = broker_,
      .engine = broker,
      .output = output_,
      .connection = broker_.connect(*this, info_.node),
      .permit = Permit(access_, broker, info_.user, info_.vhost),
      .vhost = vhost,
      .frame_max = info_.frame_max,
      .max_message_bytes = broker_.scenario().broker.max_message_bytes.value_or(
          engine::settings_of(version()).max_message_bytes),
      .wants_cancel_notice = has_capability(info_.client_properties, "consumer_cancel_notify")});
  backpressure_ = std::make_shared<engine::Backpressure>();
  state_ = State::connecting;
  engine::OpenConnection opening{.vhost = vhost, .backpressure = backpressure_};
  opening.user = info_.user;
  opening.may_impersonate = may_impersonate_;
  context_->connection->send(0, opening);
}

// From the broker.

void AmqpConnection::deliver(engine::ChannelNumber channel, const engine::Delivery& delivery,
                             const engine::Message& message,
                             const std::shared_ptr<const Payload>& payload) {
  const bool is_direct_reply = delivery.queue == kNone<engine::QueueId>;
  if (!is_in_broker() || (is_direct_reply && output_.size() > kMostDirectReplyBytes)) return;
  channels_[channel - 1]->deliver(delivery, message, payload);
  if (delivery.consumer != kNone<engine::ConsumerId>) delivered_size_ = output_.size();
  if (output_.size() >= kFullOutputBytes) backpressure_->is_on = true;
  wake_();
}

void AmqpConnection::reply(engine::ChannelNumber channel, const engine::Reply& reply) {
  if (!is_in_broker()) return;
  wake_();
  if (channel == 0) return hear(reply);
  AmqpChannel& target = *channels_[channel - 1];
  const bool held_confirms = target.holds_confirms();
  target.reply(reply);
  if (!held_confirms && target.holds_confirms()) confirming_.push_back(channel);
  free_if_over(target);
}

void AmqpConnection::hear(const engine::Reply& reply) {
  send_confirms();
  if (const auto* opened = std::get_if<engine::ConnectionOpened>(&reply)) {
    info_.id = opened->connection;
    output_.method(0, wire::ConnectionOpenOk{});
    state_ = State::running;
  } else if (const auto* closed = std::get_if<engine::ConnectionClosed>(&reply)) {
    const bool has_crossed = state_ == State::closing;
    tell_closed(closed->why, closed->channel != 0 ? channels_[closed->channel - 1]->oldest_call()
                             : state_ == State::connecting ? wire::ConnectionOpen::kId
                                                           : 0);
    if (has_crossed) output_.method(0, wire::ConnectionCloseOk{});
  } else if (const auto* blocked = std::get_if<engine::Blocked>(&reply)) {
    info_.is_blocked = blocked->is_blocked;
    if (!has_capability(info_.client_properties, "connection.blocked")) return;
    blocked->is_blocked ? output_.method(0, wire::ConnectionBlocked{reason_for_blocking(broker_)})
                        : output_.method(0, wire::ConnectionUnblocked{});
  } else {
    output_.method(0, wire::ConnectionCloseOk{});
    state_ = State::closed;
  }
}

void AmqpConnection::send_confirms() {
  for (const engine::ChannelNumber channel : confirming_) channels_[channel - 1]->send_confirms();
  confirming_.clear();
}

void AmqpConnection::catch_up() {
  if (!is_in_broker()) return leave_broker();
  // While the socket is full, any number of confirms take the room of one.
  if (output_.size() >= kFullOutputBytes) return;
  send_confirms();
  if (!backpressure_->is_on) return;
  broker_.engine();
  if (!is_in_broker()) return;
  backpressure_->is_on = false;
  backpressure_->resume(broker_.now());
}

// The end.

void AmqpConnection::tell_closed(const engine::Refusal& why, wire::MethodId culprit) {
  if (state_ >= State::closed) return;
  if (state_ < State::opening) {
    state_ = State::ended;
    return;
  }
  send_confirms();
  send_close(output_, 0, why, culprit);
  state_ = State::closed;
}

void AmqpConnection::close(const engine::Refusal& why, wire::MethodId culprit) {
  tell_closed(why, culprit);
  leave_broker();
  wake_();
}

void AmqpConnection::end() {
  if (state_ != State::reset) state_ = State::ended;
  leave_broker();
}

void AmqpConnection::reset() {
  state_ = State::reset;
  wake_();
}

void AmqpConnection::leave_broker() {
  confirming_.clear();
  by_number_.clear();
  channels_.clear();
  context_.reset();
}

}  // namespace brokersim::serve
