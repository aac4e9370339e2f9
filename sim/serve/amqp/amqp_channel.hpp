#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/core/ring.hpp"
#include "sim/serve/access/permit.hpp"
#include "sim/serve/amqp/confirm_batch.hpp"
#include "sim/serve/broker/served_broker.hpp"
#include "sim/wire/output.hpp"
#include "sim/wire/properties.hpp"

namespace brokersim::serve {

/// What the channels of an open connection share.
struct ChannelContext {
  ServedBroker& broker;
  engine::Broker& engine;
  wire::Output& output;
  ConnectionHandle connection;
  Permit permit;
  engine::VhostId vhost{};
  std::uint32_t frame_max = 0;
  std::uint32_t max_message_bytes = 0;
  bool wants_cancel_notice = false;
  // See limits.hpp.
  std::size_t waiting_methods = 0;
  std::uint64_t unfinished_bytes = 0;
};

/// Turns one channel's frames into the engine's methods, and its replies into frames. It knows only
/// what the engine does not: which method an answer belongs to, and how a channel closes.
class AmqpChannel {
 public:
  /// The client may choose any number, and the engine wants small ones.
  AmqpChannel(ChannelContext& context, std::uint16_t number, engine::ChannelNumber in_engine)
      : context_(context), number_(number), in_engine_(in_engine) {}

  [[nodiscard]] std::uint16_t number() const { return number_; }
  [[nodiscard]] engine::ChannelNumber in_engine() const { return in_engine_; }
  /// Both sides have closed it, so its numbers are free.
  [[nodiscard]] bool is_over() const { return state_ == State::over; }
  /// The oldest method that waits for an answer, or 0.
  [[nodiscard]] wire::MethodId oldest_call() const;

  /// Throws ProtocolError.
  void receive(const wire::Frame& frame);

  // From the engine.
  void deliver(const engine::Delivery& delivery, const engine::Message& message,
               const std::shared_ptr<const Payload>& payload);
  void reply(const engine::Reply& reply);

  [[nodiscard]] bool holds_confirms() const { return !confirms_.empty(); }
  void send_confirms() { confirms_.send(context_.output, number_); }

 private:
  enum class State : std::uint8_t {
    unopened,
    open,
    /// The engine has been asked to close it.
    closing,
    /// The client has been told of an error, and owes its channel.close-ok.
    refused,
    over,
  };
  enum class Expects : std::uint8_t { method, header, body };

  /// A method that waits for its answer.
  struct Call {
    wire::MethodId method = 0;
    bool no_wait = false;
    /// For basic.cancel-ok.
    std::string consumer_tag;
  };

  struct Failure {
    engine::Refusal why;
    wire::MethodId method = 0;
  };

  /// The delivery of a basic.get, until the engine says how many messages are left.
  struct Fetch {
    engine::DeliveryTag tag = 0;
    bool redelivered = false;
    std::string exchange;
    std::string routing_key;
    std::string properties;
    std::shared_ptr<const Payload> payload;
  };

  /// The latest basic.publish. Its properties are decoded only if the next one's differ.
  struct Publication {
    std::string exchange;
    std::string routing_key;
    bool mandatory = false;
    std::uint64_t body_size = 0;
    std::string body;
    std::string encoded_properties;
    std::optional<wire::SortedProperties> properties;
  };

  // amqp_channel.cpp: the client's methods.
  void receive_method(const wire::Frame& frame);
  template <typename Method>
  void take(Method& method);
  void run(const wire::ChannelOpen& method);
  void run(const wire::ChannelFlow& method);
  void run(const wire::AccessRequest& method);
  void run(wire::ExchangeDeclare& method);
  void run(const wire::ExchangeDelete& method);
  void run(wire::ExchangeBind& method);
  void run(wire::ExchangeUnbind& method);
  void run(wire::QueueDeclare& method);
  void run(wire::QueueBind& method);
  void run(wire::QueueUnbind& method);
  void run(const wire::QueuePurge& method);
  void run(const wire::QueueDelete& method);
  void run(const wire::BasicQos& method);
  void run(wire::BasicConsume& method);
  void run(const wire::BasicCancel& method);
  void run(const wire::BasicPublish& method);
  void run(const wire::BasicGet& method);
  void run(const wire::BasicAck& method);
  void run(const wire::BasicNack& method);
  void run(const wire::BasicReject& method);
  void run(const wire::BasicRecover& method);
  void run(const wire::BasicRecoverAsync& method);
  void run(const wire::ConfirmSelect& method);
  void run(const wire::TxSelect& method);
  void run(const wire::TxCommit& method);
  void run(const wire::TxRollback& method);
  void call(Call awaited, const engine::Method& method);
  void ask_engine(Call awaited, const engine::Method& method);
  void settle(wire::MethodId id, const engine::Settle& method);
  void count_if_waiting();
  [[nodiscard]] std::string queue_named(std::string_view name) const;
  template <typename Method>
  engine::Binding queue_binding(Method& method) const;
  void take_close();
  /// For what the engine does not check. The client is told after the answers that it is owed.
  void refuse(engine::Refusal why, wire::MethodId method);
  void close_in_engine();

  // amqp_publishing.cpp: the frames of a message.
  void receive_header(const wire::Frame& frame);
  void receive_body(const wire::Frame& frame);
  void publish();
  /// Gives what there is of the body.
  std::string end_body();

  // amqp_replies.cpp: what the client is sent.
  void hear(engine::Done done);
  void hear(const engine::ChannelOpened& opened);
  void hear(const engine::DeclaredQueue& declared);
  void hear(const engine::MessageCount& messages);
  void hear(const engine::Subscribed& subscribed);
  void hear(const engine::Fetched& fetched);
  void hear(engine::Committed committed);
  void hear(const engine::ChannelClosed& closed);
  void hear(const engine::Confirm& confirm);
  void hear(const engine::Returned& returned);
  void hear(const engine::ConsumerCancelled& cancelled);
  template <typename Method>
  void answer(const Method& method);
  template <typename Method>
  void send_answer(const Method& method);
  void end_call();
  /// Answers the oldest calls, if they are not for the engine.
  void answer_own_calls();
  void keep_close_ok_last();
  void closed_in_engine();
  [[nodiscard]] std::string encoded_properties(const engine::Message& message,
                                               const Payload& payload) const;
  void send_content(std::string_view properties, const std::shared_ptr<const Payload>& payload);

  ChannelContext& context_;
  std::uint16_t number_;
  engine::ChannelNumber in_engine_;
  State state_ = State::unopened;
  Expects expects_ = Expects::method;
  bool owes_close_ok_ = false;
  std::optional<Failure> failure_;
  Ring<Call> calls_;
  /// Where the answer to the call that the engine is running belongs, in the output.
  std::optional<std::size_t> answer_place_;
  /// Its share of the context's.
  std::size_t waiting_methods_ = 0;
  wire::MethodId last_settle_ = 0;
  /// Empty if the broker named it.
  std::string last_queue_;
  Publication publication_;
  ConfirmBatch confirms_;
  std::unique_ptr<Fetch> fetch_;
};

}  // namespace brokersim::serve
