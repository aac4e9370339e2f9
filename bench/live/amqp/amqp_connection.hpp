#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "bench/live/amqp/broker_address.hpp"
#include "bench/live/amqp/methods.hpp"
#include "bench/live/amqp/socket.hpp"
#include "engine/amqp/message.hpp"

namespace brokersim::live {

/// Nanoseconds on the steady clock.
Time wall_clock();

class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using MessageIdText = std::array<char, 88>;

/// One basic.publish. The texts must last until AmqpConnection::send().
struct Publication {
  std::string_view exchange;
  std::string_view routing_key;
  std::string_view reply_to;
  const engine::Table* headers = nullptr;
  MessageIdText id{};
  /// For its size and its other properties.
  engine::Message message;
};

using Outgoing = std::variant<Method, Publication>;

/// One AMQP connection, of which no call blocks.
class AmqpConnection {
 public:
  /// Begins to connect and log in, which may take the target's timeout for each.
  AmqpConnection(boost::asio::io_context& io, const BrokerAddress& address, Duration heartbeat,
                 std::string name);

  /// Nothing may be sent before.
  [[nodiscard]] bool is_open() const { return is_open_; }
  /// "RabbitMQ 4.2.5".
  [[nodiscard]] const std::string& broker() const { return broker_; }
  /// The interval that client and broker agreed on.
  [[nodiscard]] Duration heartbeat() const { return tuning_.heartbeat * kSecond; }
  [[nodiscard]] int most_channels() const { return tuning_.channel_max; }
  [[nodiscard]] std::size_t unsent_bytes() const { return socket_.output().size(); }

  /// From now on, being blocked is no error, and heartbeats are the caller's to send and watch.
  void expect_faults() { expects_faults_ = true; }
  [[nodiscard]] bool is_blocked() const { return is_blocked_; }
  /// The time since anything came from the broker.
  [[nodiscard]] Duration silence() const { return socket_.silence(); }
  /// Does nothing if other frames are waiting to be sent.
  void send_heartbeat();

  void send(std::uint16_t channel, const Outgoing& outgoing);
  void flush() { socket_.flush(); }

  /// Whether receive() has something new to look at.
  [[nodiscard]] bool has_input() const;
  // These throw ConnectionLost.
  /// Valid until the next call. It throws if the broker blocks the connection, unless faults are
  /// expected.
  std::optional<wire::Frame> receive();
  /// Sends and watches heartbeats, and ends a login that takes too long.
  void keep_time(Time now);

 private:
  void publish(std::uint16_t channel, const Publication& publication);
  [[nodiscard]] std::optional<wire::Frame> next_frame() const;
  void log_in(const wire::Frame& frame);
  void on_connection_method(const wire::Frame& frame);
  [[noreturn]] void lose(std::string_view why) const;

  const BrokerAddress& address_;
  std::string name_;
  Socket socket_;
  /// What the client wishes, until the broker has said what it allows.
  wire::ConnectionTuneOk tuning_;
  std::string broker_;
  std::string input_;
  /// How much of `input_` has been handed over.
  std::size_t received_ = 0;
  /// For connecting, then for logging in, and then for the next heartbeat.
  Time deadline_;
  bool is_logging_in_ = false;
  bool is_open_ = false;
  bool expects_faults_ = false;
  bool is_blocked_ = false;
};

}  // namespace brokersim::live
