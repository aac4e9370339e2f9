#include "bench/live/amqp/amqp_connection.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "bench/live/amqp/fields.hpp"
#include "sim/input/quantities.hpp"

namespace brokersim::live {
namespace {

/// At least what a method, or a publication without its body, takes in a socket.
constexpr std::size_t kHeadBytes = 256;
constexpr int kFrameBytes = AMQP_DEFAULT_FRAME_SIZE;
constexpr int kFrameOverhead = 8;

timeval as_timeval(Duration time) { return {time / kSecond, time % kSecond / kMicrosecond}; }

std::string_view zeros(std::size_t count) {
  static const std::string all(kFrameBytes, '\0');
  return {all.data(), count};
}

std::string explain(int status, Duration timeout) {
  switch (status) {
    case AMQP_STATUS_TIMEOUT: return "no answer in " + duration_text(timeout) + " (--timeout)";
    case AMQP_STATUS_HEARTBEAT_TIMEOUT: return "its heartbeats stopped";
    case AMQP_STATUS_CONNECTION_CLOSED:
    case AMQP_STATUS_SOCKET_CLOSED: return "the other side hung up";
    case AMQP_STATUS_BAD_AMQP_DATA:
    case AMQP_STATUS_INCOMPATIBLE_AMQP_VERSION:
      return "it does not speak AMQP 0-9-1 here; check the port, and amqp against amqps";
    case AMQP_STATUS_SSL_PEER_VERIFY_FAILED:
      return "its certificate is not trusted; name its authority's with --ca-file";
    case AMQP_STATUS_SSL_HOSTNAME_VERIFY_FAILED: return "its certificate is for another host";
    default: return amqp_error_string2(status);
  }
}

}  // namespace

AmqpConnection::AmqpConnection(const BrokerAddress& address, Duration heartbeat,
                               const std::string& name)
    : address_(address), state_(amqp_new_connection(), amqp_destroy_connection) {
  open_socket();
  log_in(heartbeat, name);
}

void AmqpConnection::open_socket() {
  const Target& target = address_.target;
  amqp_socket_t* socket =
      address_.uses_tls ? amqp_ssl_socket_new(state_.get()) : amqp_tcp_socket_new(state_.get());
  if (socket == nullptr) throw std::runtime_error("rabbitmq-c could not make a socket");
  if (address_.uses_tls && amqp_ssl_socket_set_cacert(socket, target.ca_file.c_str()) != 0) {
    throw InputError(origin_named("--ca-file"), target.ca_file + " holds no certificate",
                     "name a PEM file");
  }
  if (!target.cert_file.empty() &&
      amqp_ssl_socket_set_key(socket, target.cert_file.c_str(), target.key_file.c_str()) != 0) {
    throw InputError(origin_named("--cert-file"), "this is not a certificate with that key",
                     "name two PEM files that belong together");
  }
  const timeval timeout = as_timeval(target.timeout);
  const int status =
      amqp_socket_open_noblock(socket, address_.host.c_str(), address_.port, &timeout);
  if (status == AMQP_STATUS_OK) return;
  throw std::runtime_error(fmt::format("cannot connect to {}: {}", address_.place(),
                                       status == AMQP_STATUS_SOCKET_ERROR
                                           ? "it refuses the connection, or cannot be reached"
                                           : explain(status, target.timeout)));
}

void AmqpConnection::log_in(Duration heartbeat, const std::string& name) {
  // Without these capabilities, the broker sends no connection.blocked and no basic.cancel.
  const engine::Table properties{
      {"connection_name", {name}},
      {"capabilities",
       {engine::Table{{"connection.blocked", {true}}, {"consumer_cancel_notify", {true}}}}}};
  const timeval timeout = as_timeval(address_.target.timeout);
  amqp_set_handshake_timeout(state_.get(), &timeout);
  const amqp_rpc_reply_t reply = amqp_login_with_properties(
      state_.get(), address_.vhost.c_str(), AMQP_DEFAULT_MAX_CHANNELS, kFrameBytes,
      static_cast<int>(heartbeat / kSecond), &TableView(properties).get(), AMQP_SASL_METHOD_PLAIN,
      address_.user.c_str(), address_.password.c_str());
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) {
    throw std::runtime_error(
        fmt::format("the broker at {} refused the login: {}", address_.place(),
                    text_of(fields_of<amqp_connection_close_t>(reply.reply).reply_text)));
  }
  throw std::runtime_error(fmt::format("cannot log in at {}: {}", address_.place(),
                                       explain(reply.library_error, address_.target.timeout)));
}

std::string AmqpConnection::broker() const {
  const amqp_table_t& properties = *amqp_get_server_properties(state_.get());
  return fmt::format("{} {}", find_text(properties, "product"), find_text(properties, "version"));
}

pollfd AmqpConnection::interest(bool reads) const {
  const int events = (reads ? POLLIN : 0) | (queued_.empty() ? 0 : POLLOUT);
  return {events == 0 ? -1 : amqp_get_sockfd(state_.get()), static_cast<short>(events), 0};
}

void AmqpConnection::expect_faults() {
  expects_faults_ = true;
  check(amqp_tune_connection(state_.get(), most_channels(), amqp_get_frame_max(state_.get()), 0));
}

// The library swallows heartbeat frames, so only the kernel knows.
Duration AmqpConnection::silence() const {
  tcp_info info{};
  socklen_t length = sizeof info;
  getsockopt(amqp_get_sockfd(state_.get()), IPPROTO_TCP, TCP_INFO, &info, &length);
  return info.tcpi_last_data_recv * kMillisecond;
}

void AmqpConnection::send_heartbeat() {
  if (!queued_.empty()) return;
  send(0, Method([](amqp_connection_state_t state, amqp_channel_t channel) {
         const amqp_frame_t frame{AMQP_FRAME_HEARTBEAT, channel, {}};
         return amqp_send_frame(state, &frame);
       }));
}

void AmqpConnection::send(amqp_channel_t channel, Outgoing outgoing) {
  const auto* publication = std::get_if<Publication>(&outgoing);
  unsent_bytes_ += kHeadBytes + (publication != nullptr ? publication->message.size_bytes : 0);
  queued_.push_back({channel, std::move(outgoing)});
}

void AmqpConnection::flush() {
  if (queued_.empty() || !has_room()) return;
  // The library writes each frame by itself, which would make each a packet.
  const bool is_several = unsent_bytes_ > kHeadBytes || queued_.front().outgoing.index() > 0;
  if (is_several) cork(true);
  while (!queued_.empty() && has_room()) {
    const auto& [channel, outgoing] = queued_.front();
    if (const auto* method = std::get_if<Method>(&outgoing)) {
      check((*method)(state_.get(), channel));
      spend(kHeadBytes);
    } else if (!write(channel, std::get<Publication>(outgoing))) {
      continue;
    }
    queued_.pop_front();
  }
  if (is_several) cork(false);
}

// Linux calls a socket writable when a third of its buffer is free. Using an eighth leaves room for
// the kernel's bookkeeping, and for the heartbeats that the library sends by itself.
bool AmqpConnection::has_room() {
  if (room_ > 0) return true;
  pollfd socket{amqp_get_sockfd(state_.get()), POLLOUT, 0};
  if (poll(&socket, 1, 0) != 1) return false;
  int buffer_bytes = 0;
  socklen_t length = sizeof buffer_bytes;
  getsockopt(socket.fd, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, &length);
  room_ = std::max(1, buffer_bytes / 8);
  return true;
}

bool AmqpConnection::write(amqp_channel_t channel, const Publication& publication) {
  if (!body_left_) {
    write_head(channel, publication);
    spend(kHeadBytes);
    body_left_ = publication.message.size_bytes;
  } else {
    const auto most_in_frame = amqp_get_frame_max(state_.get()) - kFrameOverhead;
    const auto most = std::min<long>(room_, most_in_frame);
    const auto bytes = std::min<std::size_t>(*body_left_, most);
    amqp_frame_t frame{AMQP_FRAME_BODY, channel, {}};
    frame.payload.body_fragment = bytes_of(zeros(bytes));
    check(amqp_send_frame(state_.get(), &frame));
    spend(bytes);
    *body_left_ -= bytes;
  }
  if (*body_left_ > 0) return false;
  body_left_.reset();
  return true;
}

void AmqpConnection::write_head(amqp_channel_t channel, const Publication& publication) {
  const engine::Message& message = publication.message;
  amqp_basic_publish_t publish{.exchange = bytes_of(publication.exchange),
                               .routing_key = bytes_of(publication.routing_key),
                               .mandatory = message.mandatory ? 1 : 0};
  check(amqp_send_method(state_.get(), channel, AMQP_BASIC_PUBLISH_METHOD, &publish));

  engine::Table with_delay;
  if (message.delay_ms) {
    with_delay = *publication.headers;
    engine::set(with_delay, "x-delay", {*message.delay_ms});
  }
  const engine::Table& table = message.delay_ms ? with_delay : *publication.headers;
  std::optional<TableView> headers;
  if (!table.empty()) headers.emplace(table);
  const std::string expiration =
      message.expiration_ms ? std::to_string(*message.expiration_ms) : "";
  amqp_basic_properties_t properties{
      ._flags =
          static_cast<amqp_flags_t>(AMQP_BASIC_MESSAGE_ID_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG |
                                    (headers ? AMQP_BASIC_HEADERS_FLAG : 0) |
                                    (message.priority ? AMQP_BASIC_PRIORITY_FLAG : 0) |
                                    (message.expiration_ms ? AMQP_BASIC_EXPIRATION_FLAG : 0) |
                                    (publication.reply_to.empty() ? 0 : AMQP_BASIC_REPLY_TO_FLAG)),
      .headers = headers ? headers->get() : amqp_empty_table,
      .delivery_mode = static_cast<std::uint8_t>(message.persistent ? AMQP_DELIVERY_PERSISTENT
                                                                    : AMQP_DELIVERY_NONPERSISTENT),
      .priority = message.priority.value_or(0),
      .reply_to = bytes_of(publication.reply_to),
      .expiration = bytes_of(expiration),
      .message_id = bytes_of({publication.id.data(), publication.id.size()})};
  amqp_frame_t frame{AMQP_FRAME_HEADER, channel, {}};
  frame.payload.properties = {AMQP_BASIC_CLASS, message.size_bytes, &properties, {}};
  check(amqp_send_frame(state_.get(), &frame));
}

void AmqpConnection::cork(bool is_corked) const {
  const int value = is_corked ? 1 : 0;
  setsockopt(amqp_get_sockfd(state_.get()), IPPROTO_TCP, TCP_CORK, &value, sizeof value);
}

void AmqpConnection::spend(std::size_t bytes) {
  room_ -= static_cast<std::ptrdiff_t>(bytes);
  unsent_bytes_ -= bytes;
}

void AmqpConnection::check(int status) const {
  if (status == AMQP_STATUS_OK) return;
  throw ConnectionLost(fmt::format("lost a connection to {}: {}", address_.place(),
                                   explain(status, address_.target.timeout)));
}

std::optional<amqp_frame_t> AmqpConnection::receive() {
  amqp_maybe_release_buffers(state_.get());
  amqp_frame_t frame{};
  const timeval no_wait{};
  const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &no_wait);
  if (status == AMQP_STATUS_TIMEOUT) return std::nullopt;
  check(status);
  if (frame.channel == 0 && frame.frame_type == AMQP_FRAME_METHOD) {
    on_connection_method(frame.payload.method);
  }
  return frame;
}

bool AmqpConnection::has_buffered_input() const {
  return amqp_data_in_buffer(state_.get()) != 0 || amqp_frames_enqueued(state_.get()) != 0;
}

void AmqpConnection::on_connection_method(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD) {
    throw ConnectionLost(
        fmt::format("the broker at {} closed a connection: {}", address_.place(),
                    text_of(fields_of<amqp_connection_close_t>(method).reply_text)));
  }
  if (method.id == AMQP_CONNECTION_UNBLOCKED_METHOD) is_blocked_ = false;
  if (method.id == AMQP_CONNECTION_BLOCKED_METHOD) {
    is_blocked_ = true;
    if (expects_faults_) return;
    throw std::runtime_error(fmt::format(
        "the broker at {} has blocked publishers: {}. Clear its alarm, or put less load on it",
        address_.place(), text_of(fields_of<amqp_connection_blocked_t>(method).reason)));
  }
}

}  // namespace brokersim::live
