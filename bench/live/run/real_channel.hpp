#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/live/run/run_context.hpp"

namespace brokersim::live {

/// One opening of a client's channel on the real broker. It gives the client's methods their real
/// names, and turns the broker's frames into the replies that the engine would have given.
class RealChannel {
 public:
  struct Owner {
    Connection& client;
    engine::ChannelNumber number = 0;
    const std::string& vhost;
  };

  RealChannel(RunContext& context, AmqpConnection& amqp, std::uint16_t number, Owner owner,
              const engine::OpenChannel& opening);

  [[nodiscard]] bool serves(engine::ChannelNumber number) const {
    return number == client_number_ && state_ == State::open;
  }
  /// No method waits for its answer.
  [[nodiscard]] bool is_settled() const { return !is_waiting_; }
  [[nodiscard]] bool is_closed() const { return state_ == State::closed; }
  [[nodiscard]] std::size_t held_back() const { return held_back_.size(); }

  void perform(const engine::Method& method);
  void on_frame(const wire::Frame& frame);
  void close();
  /// The channel is gone, and what it held goes back to the queues.
  void abandon();

 private:
  enum class State : std::uint8_t { open, closing, closed };

  struct Step {
    Outgoing outgoing;
    bool has_answer = false;
    /// What the client is told when the broker has answered.
    std::optional<engine::Reply> reply;
  };

  struct Source {
    /// kNone for replies.
    QueueId queue{};
    bool no_ack = false;
  };

  struct Unacked {
    Body body{};
    QueueId queue{};
  };

  /// A delivery whose header is still to come.
  struct Announced {
    engine::DeliveryTag tag = 0;
    Arrival arrival;
    bool needs_ack = false;
    /// Only for basic.get.
    std::optional<std::uint64_t> messages_left;
  };

  void declare(const std::string& key, const Topology& item, const engine::Reply& reply);
  void declare(const engine::QueueDeclaration& queue);
  void declare(const engine::Binding& binding);
  void subscribe(engine::Subscription subscription);
  [[nodiscard]] QueueId id_of(std::string_view queue) const;
  void tell_client(const engine::Reply& reply);
  /// Later frames are held back until the broker has answered this method.
  void call(Method method, std::optional<engine::Reply> reply = engine::Done{});
  void send(Outgoing outgoing);
  void proceed();

  void publish(const engine::Message& message);
  void settle(const engine::Settle& method);
  void track_uncommitted();
  void get(QueueId queue, bool no_ack);
  void unsubscribe(const std::string& consumer_tag);
  void track(engine::DeliveryTag first, engine::DeliveryTag last,
             void (CopyTracker::*entry)(Body, QueueId));

  void on_method(const wire::Frame& frame);
  void on_answer(wire::MethodId answer);
  void on_confirm(const Confirmation& confirmation);
  void on_close(const wire::ChannelClose& refusal);
  void check_consumer_timeout(std::string_view refusal);
  void announce(engine::DeliveryTag tag, QueueId queue, std::string_view key, bool redelivered,
                bool needs_ack);
  void on_header(const engine::Table& properties, std::uint64_t size_bytes);
  void read_deaths(const engine::Table& headers);
  void deliver();

  RunContext& context_;
  AmqpConnection& amqp_;
  std::uint16_t number_;
  Connection& client_;
  engine::ChannelNumber client_number_;
  const std::string& vhost_;
  State state_ = State::open;
  bool has_confirms_ = false;
  bool is_transactional_ = false;

  std::deque<Step> held_back_;
  bool is_waiting_ = false;
  std::optional<engine::Reply> awaited_reply_;
  /// Kept, since a client may declare the same before each publish.
  std::map<std::string, std::vector<Declaration>> declarations_;
  std::vector<engine::Binding> bindings_;

  /// Its real name.
  std::string reply_queue_;
  std::vector<std::pair<engine::Message, const Destination*>> uncommitted_;
  /// Whether each publish from `first_unconfirmed_` on has been acked or nacked.
  std::deque<bool> is_confirmed_;
  std::uint64_t first_unconfirmed_ = 1;

  /// By consumer tag. One that is cancelled may still have deliveries on the way.
  std::map<std::string, Source, std::less<>> sources_;
  std::map<std::string, QueueId, std::less<>> subscribed_;
  QueueId polled_{};
  bool poll_needs_ack_ = false;
  std::map<engine::DeliveryTag, Unacked> unacked_;

  std::optional<Announced> announced_;
  engine::Delivery delivery_;
  std::uint64_t body_left_ = 0;
};

}  // namespace brokersim::live
