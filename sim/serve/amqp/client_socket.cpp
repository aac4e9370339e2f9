#include "sim/serve/amqp/client_socket.hpp"

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <span>
#include <string_view>
#include <utility>

#include "sim/serve/amqp/limits.hpp"

namespace brokersim::serve {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

/// One turn of a connection, before the others have theirs.
constexpr std::size_t kReadBytes = 128 << 10;
/// Asio writes no more than this at once.
constexpr std::size_t kMostPieces = 64;
/// Heartbeats are checked twice in an interval. RabbitMQ gives up after two to three intervals.
constexpr int kMostQuietChecks = 5;

}  // namespace

ClientSocket::ClientSocket(SocketContext& context, tcp::socket socket, ConnectionInfo info,
                           std::function<void()> on_closed)
    : context_(context),
      socket_(std::move(socket)),
      timer_(socket_.get_executor()),
      on_closed_(std::move(on_closed)),
      connection_(context.broker, context.access, std::move(info), [this] { wake(); }) {}

void ClientSocket::start() {
  error_code ignored;
  socket_.non_blocking(true, ignored);
  socket_.set_option(tcp::no_delay(true), ignored);
  set_timer(kHandshakeTime);
  work(true);
}

void ClientSocket::wake() {
  if (std::exchange(is_awake_, true)) return;
  boost::asio::post(socket_.get_executor(), [self = shared_from_this()] {
    self->is_awake_ = false;
    self->work(false);
  });
}

bool ClientSocket::is_silent() const {
  return context_.broker.state_of(connection_.info().node) == NodeState::silent;
}

void ClientSocket::work(bool is_readable) {
  if (!socket_.is_open() || is_silent()) return;
  // What the input causes is written below, so it needs no waking.
  const bool was_awake = std::exchange(is_awake_, true);
  const bool has_read = read(is_readable);
  connection_.catch_up();
  is_awake_ = was_awake;
  if (connection_.state() == State::reset) return close(true);
  if (!write() || !has_read) return close(false);
  connection_.catch_up();
  choose_timing();
  wait_for_socket();
}

bool ClientSocket::read(bool is_readable) {
  if (!connection_.takes_input() || (!is_readable && !was_stopped_)) return true;
  std::string& buffer = context_.read_buffer;
  buffer.resize(std::max(buffer.size(), unread_.size() + kReadBytes));
  std::size_t size = unread_.copy(buffer.data(), unread_.size());
  if (!was_stopped_) {
    error_code error;
    const std::size_t count =
        socket_.read_some(boost::asio::buffer(&buffer[size], kReadBytes), error);
    if (error) return error == boost::asio::error::would_block;
    size += count;
    connection_.info().octets_in += count;
    quiet_checks_ = 0;
  }
  const std::string_view bytes(buffer.data(), size);
  std::string(bytes.substr(connection_.receive(bytes))).swap(unread_);
  was_stopped_ = !connection_.takes_input();
  return true;
}

bool ClientSocket::write() {
  wire::Output& output = connection_.output();
  error_code error;
  while (output.size() > 0 && !awaits_room_ && !error) {
    std::array<std::string_view, kMostPieces> pieces;
    std::array<boost::asio::const_buffer, kMostPieces> buffers;
    const std::size_t count = output.gather(pieces);
    for (std::size_t index = 0; index < count; ++index) {
      buffers[index] = {pieces[index].data(), pieces[index].size()};
    }
    const std::size_t written = socket_.write_some(std::span(buffers.data(), count), error);
    output.sent(written);
    connection_.info().octets_out += written;
    has_written_ = true;
  }
  if (error) return error == boost::asio::error::would_block;
  // Closing a socket with unread input would reset it, and the client might lose its last frames.
  if (output.size() == 0 && connection_.state() == State::ended &&
      !std::exchange(has_sent_end_, true)) {
    socket_.shutdown(tcp::socket::shutdown_send, error);
  }
  return !error;
}

void ClientSocket::wait_for_socket() {
  if (connection_.output().size() > 0 && !std::exchange(awaits_room_, true)) {
    socket_.async_wait(tcp::socket::wait_write, [self = shared_from_this()](error_code) {
      self->awaits_room_ = false;
      self->work(false);
    });
  }
  if (!connection_.takes_input()) return;
  if (was_stopped_) return wake();
  if (std::exchange(awaits_input_, true)) return;
  socket_.async_wait(tcp::socket::wait_read, [self = shared_from_this()](error_code) {
    self->awaits_input_ = false;
    self->work(true);
  });
}

// Times.

void ClientSocket::choose_timing() {
  const std::chrono::milliseconds interval = std::chrono::seconds(connection_.info().heartbeat);
  const Timing timing = connection_.state() < State::running   ? Timing::handshake
                        : connection_.state() >= State::closed ? Timing::closing
                        : interval.count() > 0                 ? Timing::heartbeats
                                                               : Timing::none;
  if (std::exchange(timing_, timing) == timing || timing == Timing::none) return;
  set_timer(timing == Timing::closing ? kClosingTime : interval / 2);
}

void ClientSocket::set_timer(std::chrono::milliseconds delay) {
  timer_.expires_after(delay);
  timer_.async_wait([self = shared_from_this(), serial = ++timer_serial_](error_code error) {
    if (!error && serial == self->timer_serial_ && self->socket_.is_open()) self->time_is_up();
  });
}

void ClientSocket::time_is_up() {
  if (timing_ == Timing::none) return;
  if (timing_ == Timing::heartbeats) return check_heartbeats();
  is_silent() ? set_timer(kHandshakeTime) : close(false);
}

void ClientSocket::check_heartbeats() {
  set_timer(std::chrono::milliseconds(connection_.info().heartbeat * 500));
  const bool is_frozen = is_silent();
  quiet_checks_ = is_frozen || connection_.is_held_up() ? 0 : quiet_checks_ + 1;
  if (quiet_checks_ >= kMostQuietChecks) return close(false);
  if (is_frozen || connection_.state() > State::closing) return;
  if (!has_written_ && connection_.output().size() == 0) connection_.output().heartbeat();
  work(false);
  has_written_ = false;
}

// The end.

void ClientSocket::reset_unless_open() {
  if (connection_.state() < State::connecting) close(true);
}

void ClientSocket::shut_down(const engine::Refusal& why) {
  is_awake_ = true;
  connection_.close(why);
  write();
  close(false);
}

void ClientSocket::close(bool with_reset) {
  error_code ignored;
  if (with_reset) socket_.set_option(tcp::socket::linger(true, 0), ignored);
  socket_.close(ignored);
  timer_.cancel();
  connection_.end();
  // The bodies that it refers to count towards the broker's memory.
  connection_.output() = {};
  on_closed_();
}

}  // namespace brokersim::serve
