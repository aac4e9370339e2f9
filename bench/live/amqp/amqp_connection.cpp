#include "bench/live/amqp/amqp_connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "sim/input/quantities.hpp"
#include "sim/wire/properties.hpp"

namespace brokersim::live {
namespace {

constexpr std::uint16_t kChannelsWanted = 2047;
constexpr std::uint32_t kFrameBytesWanted = 131072;
constexpr std::uint32_t kLeastFrameBytes = 4096;

/// All bodies are parts of this. Frames that wait keep the one that they were made from.
const std::shared_ptr<const std::string>& zeros(std::size_t at_least) {
  thread_local std::shared_ptr<const std::string> all;
  if (!all || all->size() < at_least) all = std::make_shared<const std::string>(at_least, '\0');
  return all;
}

/// A broker says 0 for no limit.
template <typename Number>
Number lower_limit(Number ours, Number brokers) {
  return brokers == 0 ? ours : std::min(ours, brokers);
}

}  // namespace

Time wall_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

AmqpConnection::AmqpConnection(boost::asio::io_context& io, const BrokerAddress& address,
                               Duration heartbeat, std::string name)
    : address_(address),
      name_(std::move(name)),
      socket_(io, address),
      tuning_{kChannelsWanted, kFrameBytesWanted,
              static_cast<std::uint16_t>(std::min<Duration>(heartbeat / kSecond, UINT16_MAX))},
      deadline_(wall_clock() + address.target.timeout) {
  socket_.output().bytes(wire::kProtocolHeader);
}

void AmqpConnection::send_heartbeat() {
  if (unsent_bytes() == 0) socket_.output().heartbeat();
}

void AmqpConnection::send(std::uint16_t channel, const Outgoing& outgoing) {
  const auto* method = std::get_if<Method>(&outgoing);
  if (method == nullptr) return publish(channel, std::get<Publication>(outgoing));
  std::string frame;
  wire::put_frame(frame, wire::FrameType::method, channel,
                  [&](wire::Writer& /*out*/) { frame += method->payload; });
  socket_.output().bytes(frame);
}

void AmqpConnection::publish(std::uint16_t channel, const Publication& publication) {
  const engine::Message& message = publication.message;
  engine::Table properties{
      {"message_id", {std::string(publication.id.data(), publication.id.size())}},
      {"delivery_mode", {std::int64_t{message.persistent ? 2 : 1}}}};
  engine::Table headers = *publication.headers;
  if (message.delay_ms) set(headers, "x-delay", {*message.delay_ms});
  if (!headers.empty()) set(properties, "headers", {std::move(headers)});
  if (message.priority) set(properties, "priority", {std::int64_t{*message.priority}});
  if (message.expiration_ms)
    set(properties, "expiration", {std::to_string(*message.expiration_ms)});
  if (!publication.reply_to.empty())
    set(properties, "reply_to", {std::string(publication.reply_to)});

  const auto& body = zeros(message.size_bytes);
  wire::Output& output = socket_.output();
  output.method(channel, wire::BasicPublish{publication.exchange, publication.routing_key,
                                            message.mandatory});
  output.content(channel, wire::encode_properties(properties),
                 std::string_view(*body).substr(0, message.size_bytes), tuning_.frame_max, body);
}

std::optional<wire::Frame> AmqpConnection::next_frame() const {
  return wire::peek_frame(std::string_view(input_).substr(received_));
}

bool AmqpConnection::has_input() const {
  const auto frame = next_frame();
  return (frame && frame->is_whole) || socket_.has_input() || !socket_.failure().empty();
}

std::optional<wire::Frame> AmqpConnection::receive() {
  for (;;) {
    const std::optional<wire::Frame> frame = next_frame();
    if (frame &&
        (frame->size > kFrameBytesWanted || (frame->is_whole && frame->end != wire::kFrameEnd))) {
      lose("it does not speak AMQP 0-9-1 here; check the port, and amqp against amqps");
    }
    if (!frame || !frame->is_whole) {
      if (!socket_.has_input()) break;
      input_.erase(0, std::exchange(received_, 0));
      socket_.take_input(input_);
      continue;
    }
    received_ += frame->size + wire::kFrameOverhead;
    if (frame->type == wire::FrameType::heartbeat) continue;
    if (frame->channel == 0) on_connection_method(*frame);
    if (is_open_) return frame;
    log_in(*frame);
  }
  if (!socket_.failure().empty()) lose(socket_.failure());
  return std::nullopt;
}

void AmqpConnection::log_in(const wire::Frame& frame) {
  if (const auto start = method_in<wire::ConnectionStart>(frame)) {
    broker_ = fmt::format("{} {}", find_text(start->server_properties, "product"),
                          find_text(start->server_properties, "version"));
    // Without these, the broker hangs up on a bad login, and neither blocks nor cancels aloud.
    const engine::Table capabilities{{"authentication_failure_close", {true}},
                                     {"connection.blocked", {true}},
                                     {"consumer_cancel_notify", {true}}};
    const std::string response = '\0' + address_.user + '\0' + address_.password;
    send(0,
         wire::ConnectionStartOk{{{"connection_name", {name_}}, {"capabilities", {capabilities}}},
                                 "PLAIN",
                                 response,
                                 "en_US"});
  } else if (const auto offer = method_in<wire::ConnectionTune>(frame)) {
    tuning_ = {lower_limit(tuning_.channel_max, offer->channel_max),
               std::max(kLeastFrameBytes, lower_limit(tuning_.frame_max, offer->frame_max)),
               lower_limit(tuning_.heartbeat, offer->heartbeat)};
    send(0, tuning_);
    send(0, wire::ConnectionOpen{address_.vhost});
  } else if (method_in<wire::ConnectionOpenOk>(frame)) {
    is_open_ = true;
    deadline_ = wall_clock() + (heartbeat() / 2);
  }
}

void AmqpConnection::on_connection_method(const wire::Frame& frame) {
  if (const auto close = method_in<wire::ConnectionClose>(frame)) {
    throw ConnectionLost(fmt::format("the broker at {} {}: {}", address_.place(),
                                     is_open_ ? "closed a connection" : "refused the login",
                                     close->reply_text));
  }
  if (method_in<wire::ConnectionUnblocked>(frame)) is_blocked_ = false;
  if (const auto blocked = method_in<wire::ConnectionBlocked>(frame)) {
    is_blocked_ = true;
    if (expects_faults_) return;
    throw std::runtime_error(fmt::format(
        "the broker at {} has blocked publishers: {}. Clear its alarm, or put less load on it",
        address_.place(), blocked->reason));
  }
}

void AmqpConnection::keep_time(Time now) {
  const Duration timeout = address_.target.timeout;
  if (socket_.is_connected() && !std::exchange(is_logging_in_, true) && !is_open_) {
    deadline_ = now + timeout;
  }
  if (now < deadline_) return;
  if (!is_open_) lose("no answer in " + duration_text(timeout) + " (--timeout)");
  if (expects_faults_ || heartbeat() == 0) return;
  deadline_ = now + (heartbeat() / 2);
  send_heartbeat();
  if (silence() > 2 * heartbeat() && !has_input()) lose("its heartbeats stopped");
}

void AmqpConnection::lose(std::string_view why) const {
  const char* stage = socket_.is_connected() ? "cannot log in at" : "cannot connect to";
  throw ConnectionLost(
      fmt::format("{} {}: {}", is_open_ ? "lost a connection to" : stage, address_.place(), why));
}

}  // namespace brokersim::live
