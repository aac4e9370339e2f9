#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "sim/serve/amqp/amqp_connection.hpp"

namespace brokersim::serve {

/// What all sockets share.
struct SocketContext {
  ServedBroker& broker;
  const Access& access;
  /// Every socket reads into this, and keeps only what it cannot use yet.
  std::string read_buffer;
};

/// Moves the bytes of one AmqpConnection, and keeps its times by the wall clock.
class ClientSocket : public std::enable_shared_from_this<ClientSocket> {
 public:
  /// `on_closed` is called once, and may drop the last reference from outside.
  ClientSocket(SocketContext& context, boost::asio::ip::tcp::socket socket, ConnectionInfo info,
               std::function<void()> on_closed);

  [[nodiscard]] AmqpConnection& connection() { return connection_; }

  void start();
  /// Has it look at its connection and its node, once the present handler is over.
  void wake();
  /// Its node has gone. A connection that the broker knows of is ended by the broker.
  void reset_unless_open();
  /// Writes what fits, and closes.
  void shut_down(const engine::Refusal& why);

 private:
  using State = AmqpConnection::State;
  enum class Timing : std::uint8_t { handshake, none, heartbeats, closing };

  void work(bool is_readable);
  /// These two are false if the socket has failed or ended.
  bool read(bool is_readable);
  bool write();
  void wait_for_socket();
  void choose_timing();
  void set_timer(std::chrono::milliseconds delay);
  void time_is_up();
  void check_heartbeats();
  [[nodiscard]] bool is_silent() const;
  void close(bool with_reset);

  SocketContext& context_;
  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer timer_;
  std::function<void()> on_closed_;
  AmqpConnection connection_;
  std::string unread_;
  /// `unread_` may have whole frames.
  bool was_stopped_ = false;
  bool is_awake_ = false;
  bool awaits_input_ = false;
  bool awaits_room_ = false;
  bool has_sent_end_ = false;
  Timing timing_ = Timing::handshake;
  /// Tells a wait of the timer from earlier ones, which may have expired already.
  std::uint32_t timer_serial_ = 0;
  // Since the last check of heartbeats, or the last input.
  bool has_written_ = false;
  int quiet_checks_ = 0;
};

}  // namespace brokersim::serve
