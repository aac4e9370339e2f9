#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/serve/amqp/amqp_channel.hpp"
#include "sim/serve/amqp/connection_info.hpp"

namespace brokersim::serve {

/// One client's connection, without its socket or a clock: bytes go in, and frames come out.
class AmqpConnection final : RealClient {
 public:
  enum class State : std::uint8_t {
    // It waits for the protocol header, then start-ok, tune-ok and open, and then for the engine.
    unknown,
    starting,
    tuning,
    opening,
    connecting,
    running,
    /// The client has asked to close, and the engine is finishing what came before.
    closing,
    /// The client has been sent close or close-ok.
    closed,
    /// The socket is to be closed once the output is written.
    ended,
    /// The socket is to be reset.
    reset,
  };

  /// `wake` asks for a call of catch_up(), after the broker's present command.
  AmqpConnection(ServedBroker& broker, const Access& access, ConnectionInfo info,
                 std::function<void()> wake);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] ConnectionInfo& info() { return info_; }
  [[nodiscard]] const ConnectionInfo& info() const { return info_; }
  [[nodiscard]] wire::Output& output() { return output_; }

  /// The broker has stopped reading it, so its silence means nothing.
  [[nodiscard]] bool is_held_up() const;
  [[nodiscard]] bool takes_input() const;
  /// Takes whole frames for as long as it takes input. Gives the number of bytes taken.
  std::size_t receive(std::string_view bytes);
  /// Does what the broker's commands left for later. It belongs before and after each write.
  void catch_up();

  /// Tells the client why, if it is far enough to be told.
  void close(const engine::Refusal& why, wire::MethodId culprit = 0);
  /// The socket has gone.
  void end();

 private:
  void deliver(engine::ChannelNumber channel, const engine::Delivery& delivery,
               const engine::Message& message,
               const std::shared_ptr<const Payload>& payload) override;
  void reply(engine::ChannelNumber channel, const engine::Reply& reply) override;
  void resume() override { wake_(); }
  void reset() override;

  /// These two give the number of bytes taken.
  std::size_t receive_protocol_header(std::string_view bytes);
  std::size_t receive_frame(std::string_view bytes);
  void receive_on_channel(const wire::Frame& frame);
  void receive_own_method(const wire::Frame& frame);
  AmqpChannel& channel_for(std::uint16_t number);
  void free_if_over(const AmqpChannel& channel);

  void run(wire::ConnectionStartOk method);
  void run(const wire::ConnectionTuneOk& method);
  void run(const wire::ConnectionOpen& method);
  void hear(const engine::Reply& reply);
  void send_confirms();
  /// close(), without calling the broker.
  void tell_closed(const engine::Refusal& why, wire::MethodId culprit);
  void leave_broker();

  [[nodiscard]] bool is_in_broker() const {
    return state_ >= State::connecting && state_ <= State::closing;
  }
  [[nodiscard]] engine::Version version() const { return broker_.scenario().broker.version; }

  ServedBroker& broker_;
  const Access& access_;
  ConnectionInfo info_;
  std::function<void()> wake_;
  State state_ = State::unknown;
  bool may_impersonate_ = false;
  wire::Output output_;
  /// The size of the output after the latest delivery. What is beyond that is the client's doing.
  std::size_t delivered_size_ = 0;
  std::shared_ptr<engine::Backpressure> backpressure_;

  /// These are empty unless it is in the broker, or has left it during the present command.
  std::optional<ChannelContext> context_;
  /// By the engine's number, less one. A channel that is over stays until its place is needed.
  std::vector<std::unique_ptr<AmqpChannel>> channels_;
  std::unordered_map<std::uint16_t, AmqpChannel*> by_number_;
  std::vector<engine::ChannelNumber> free_numbers_;
  /// The channels that may hold confirms.
  std::vector<engine::ChannelNumber> confirming_;
};

}  // namespace brokersim::serve
