#pragma once

#include <poll.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "bench/live/amqp/broker_address.hpp"
#include "bench/live/amqp/methods.hpp"
#include "engine/amqp/message.hpp"

namespace brokersim::live {

class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using MessageIdText = std::array<char, 88>;

/// One basic.publish. The texts must last until it has been sent.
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

/// One AMQP connection. Once it is open, none of its calls blocks.
///
/// rabbitmq-c has no way to send without waiting for room in the socket, and meanwhile it reads
/// nothing. So frames queue here, and are handed to it only while they are sure to fit.
class AmqpConnection {
 public:
  /// Connects and logs in, which takes at most the target's timeout for each. It may run on
  /// any thread.
  AmqpConnection(const BrokerAddress& address, Duration heartbeat, const std::string& name);

  /// "RabbitMQ 4.2.5".
  [[nodiscard]] std::string broker() const;
  /// The interval that client and broker agreed on.
  [[nodiscard]] Duration heartbeat() const { return amqp_get_heartbeat(state_.get()) * kSecond; }
  [[nodiscard]] int most_channels() const { return amqp_get_channel_max(state_.get()); }
  [[nodiscard]] std::size_t unsent_bytes() const { return unsent_bytes_; }
  [[nodiscard]] pollfd interest(bool reads) const;

  /// From now on, being blocked is no error, and heartbeats are the caller's to send and watch.
  void expect_faults();
  [[nodiscard]] bool is_blocked() const { return is_blocked_; }
  /// The time since anything came from the broker.
  [[nodiscard]] Duration silence() const;
  /// Does nothing if other frames are waiting to be sent.
  void send_heartbeat();

  void send(amqp_channel_t channel, Outgoing outgoing);

  // These throw ConnectionLost.
  /// Writes what fits.
  void flush();
  /// Valid until the next call. This is also where the library sends and watches heartbeats.
  /// It throws if the broker blocks the connection, unless faults are expected.
  std::optional<amqp_frame_t> receive();
  /// Whether the last read from the socket brought more than receive() has given.
  [[nodiscard]] bool has_buffered_input() const;

 private:
  struct Queued {
    amqp_channel_t channel = 0;
    Outgoing outgoing;
  };

  void open_socket();
  void log_in(Duration heartbeat, const std::string& name);
  void on_connection_method(const amqp_method_t& method);

  bool has_room();
  /// True once all of it is written.
  bool write(amqp_channel_t channel, const Publication& publication);
  void write_head(amqp_channel_t channel, const Publication& publication);
  void cork(bool is_corked) const;
  void spend(std::size_t bytes);
  void check(int status) const;

  const BrokerAddress& address_;
  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_;
  std::deque<Queued> queued_;
  std::size_t unsent_bytes_ = 0;
  /// How much the socket will take without waiting.
  std::ptrdiff_t room_ = 0;
  /// The unwritten bytes of the first publication's body, once its header is written.
  std::optional<std::size_t> body_left_;
  bool expects_faults_ = false;
  bool is_blocked_ = false;
};

}  // namespace brokersim::live
