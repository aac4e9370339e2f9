#include "sim/model/network/connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/model/network/channel.hpp"

namespace brokersim {

Connection::Connection(NetworkServices& services, const ClientSpec& spec, engine::VhostId vhost,
                       const NetworkSpec& network, RandomKey key, std::string subject,
                       std::uint32_t instance)
    : services_(services),
      vhost_(vhost),
      subject_(std::move(subject)),
      uplink_(services.scheduler, network, key.with("uplink"), Link::To::broker),
      downlink_(services.scheduler, network, key.with("downlink"), Link::To::client),
      process_(services.scheduler),
      buffer_(call<&Connection::unblock_channels>(this)),
      backoff_(spec.reconnect),
      redial_timer_(process_, this),
      handshake_timer_(process_, this),
      heartbeat_(services.environment, spec.heartbeat, call<&Connection::time_out>(this)),
      endpoint_(services.endpoint_for(*this, spec, instance)) {}

Duration Connection::draw_round_trips(std::size_t count) {
  return draw_round_trips_over(uplink_, downlink_, count);
}

void Connection::send_handshake(Link& link, Action arrival) const {
  services_.scheduler.has_started() ? link.send(arrival) : services_.handshakes.push_back(arrival);
}

// The client's end.

void Connection::attach(Channel& channel) {
  channels_.push_back(&channel);
  if (state_ == State::open) return channel.begin_opening();
  if (state_ == State::closed && !redial_timer_.armed()) dial();
}

void Connection::detach(Channel& channel) {
  std::erase(channels_, &channel);
  if (!channels_.empty()) return;
  if (state_ != State::closed) uplink_.send(call<&Connection::close_at_broker>(this));
  state_ = State::closed;
  ++attempt_;
  backoff_.reset();
  redial_timer_.cancel();
  handshake_timer_.cancel();
}

void Connection::fall_silent() {
  process_.pause();
  heartbeat_.silence_began();
}

void Connection::speak_again() {
  heartbeat_.silence_ended();
  process_.resume();
}

void Connection::dial() {
  state_ = State::opening;
  ++attempt_;
  if (!services_.scheduler.has_started()) return send_open();
  handshake_timer_.set_after(draw_round_trips(kRoundTripsBeforeOpen));
}

void Connection::send_open() {
  send_handshake(uplink_, call<&Connection::open_at_broker>(this, attempt_));
}

void Connection::receive_opened(std::uint32_t attempt) {
  process_.run<&Connection::notice_opened>(this, attempt);
}

void Connection::receive_closed(std::uint32_t attempt) {
  process_.run<&Connection::notice_closed>(this, attempt);
}

void Connection::receive_blocked(bool is_blocked) {
  is_blocked_ = is_blocked;
  if (!is_blocked) unblock_channels();
}

void Connection::unblock_channels() {
  for (Channel* channel : std::vector(channels_)) channel->unblock();
}

void Connection::transmit(std::uint32_t size_bytes) {
  uplink_.transmit(size_bytes);
  if (fills_buffer_) buffer_.add(size_bytes);
}

void Connection::notice_opened(std::uint32_t attempt) {
  if (attempt != attempt_) return;
  state_ = State::open;
  is_blocked_ = false;
  backoff_.reset();
  for (Channel* channel : channels_) channel->begin_opening();
}

void Connection::notice_closed(std::uint32_t attempt) {
  if (attempt != attempt_) return;
  state_ = State::closed;
  redial_timer_.set_after(backoff_.next_pause());
  // A copy, because a client that is stopping may detach on the news.
  for (Channel* channel : std::vector(channels_)) channel->lose();
}

// The far end.

engine::ChannelNumber Connection::add_far_end(ChannelFarEnd& channel) {
  far_ends_.push_back(&channel);
  first_far_end_ = far_ends_.front();
  return static_cast<engine::ChannelNumber>(far_ends_.size());
}

void Connection::node_lost(bool is_lost) {
  for (ChannelFarEnd* channel : far_ends_) channel->user().node_lost(is_lost);
}

void Connection::open_at_broker(std::uint32_t attempt) {
  endpoint_.send(services_.scheduler.now(), 0,
                 engine::OpenConnection{.vhost = vhost_, .attempt = attempt, .name = subject_});
}

void Connection::close_at_broker() {
  endpoint_.send(services_.scheduler.now(), 0, engine::CloseConnection{});
  for (ChannelFarEnd* channel : far_ends_) channel->user().closed_at_broker();
}

[[gnu::flatten]] void Connection::deliver(engine::ChannelNumber channel,
                                          const engine::Delivery& delivery) {
  ChannelFarEnd& receiver = far_end(channel);
  rarely(services_.hints.has_long_lines()) ? receiver.deliver_among_many(delivery)
                                           : receiver.deliver(delivery);
}

[[gnu::flatten]] void Connection::release(engine::ChannelNumber channel, Body body,
                                          bool was_routed) {
  far_end(channel).release(body, was_routed);
}

void Connection::reply(engine::ChannelNumber channel, const engine::Reply& reply) {
  if (channel != 0) return far_end(channel).reply(reply);
  if (const auto* opened = std::get_if<engine::ConnectionOpened>(&reply)) {
    heartbeat_.connection_opened();
    send_handshake(downlink_, call<&Connection::receive_opened>(this, opened->attempt));
  } else if (const auto* closed = std::get_if<engine::ConnectionClosed>(&reply)) {
    closed_by_broker(*closed);
  } else if (const auto* blocked = std::get_if<engine::Blocked>(&reply)) {
    downlink_.send(call<&Connection::receive_blocked>(this, blocked->is_blocked));
  }
}

void Connection::closed_by_broker(const engine::ConnectionClosed& closed) {
  services_.scheduler.add_barrier_at_arrival();
  const engine::Refusal& why = closed.why;
  const bool is_error =
      why.closes == engine::Closes::connection && why.code != engine::ReplyCode::connection_forced;
  services_.warn(
      {"connection-closed", subject_,
       fmt::format("The broker closed or refused a connection of {}: {}{}.", subject_, why.text,
                   is_error ? fmt::format(" (code {})", static_cast<int>(why.code)) : "")});
  send_handshake(downlink_, call<&Connection::receive_closed>(this, closed.attempt));
  for (ChannelFarEnd* channel : far_ends_) channel->user().closed_at_broker();
}

}  // namespace brokersim
