#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/live/run/run_context.hpp"

namespace brokersim::live {

/// One opening of a client's channel on the real broker. It turns the client's requests into
/// methods, and the broker's frames into what the simulated broker would have sent.
class RealChannel {
 public:
  RealChannel(RunContext& context, AmqpConnection& amqp, amqp_channel_t number,
              ChannelFarEnd& client);

  [[nodiscard]] bool serves(const ChannelFarEnd& client) const {
    return &client == &client_ && state_ == State::open;
  }
  /// No method waits for its answer.
  [[nodiscard]] bool is_settled() const { return !is_waiting_; }
  [[nodiscard]] bool is_closed() const { return state_ == State::closed; }
  [[nodiscard]] std::size_t held_back() const { return held_back_.size(); }

  void relay(const ChannelRequest& request);
  void on_frame(const amqp_frame_t& frame);
  void close();
  /// The channel is gone, and what it held goes back to the queues.
  void abandon();

  /// For a request that no channel can take any more.
  static void drop(RunContext& context, ChannelFarEnd& client, const ChannelRequest& request);

 private:
  enum class State : std::uint8_t { open, closing, closed };

  struct Step {
    Outgoing outgoing;
    bool has_answer = false;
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
  };

  void set_up();
  void declare();
  void subscribe_to_replies(const RpcSpec& rpc);
  /// Later frames are held back until the broker has answered this method.
  void call(Method method);
  void send(Outgoing outgoing);
  void proceed();

  void publish(Forward message);
  void track_uncommitted();
  void get(QueueId queue, bool no_ack);
  void unsubscribe(const std::string& consumer_tag);
  void settle(engine::DeliveryTag first, engine::DeliveryTag last,
              void (CopyTracker::*entry)(Body, QueueId));

  void on_method(const amqp_method_t& method);
  void on_answer(amqp_method_number_t answer);
  void on_confirm(std::uint64_t number, bool multiple, bool accepted);
  void on_close(const amqp_channel_close_t& refusal);
  void check_consumer_timeout(std::string_view refusal);
  void announce(engine::DeliveryTag tag, QueueId queue, amqp_bytes_t key, bool redelivered,
                bool needs_ack);
  void on_header(const amqp_basic_properties_t& properties, std::uint64_t size_bytes);
  void read_deaths(const amqp_table_t& headers);
  void deliver();

  RunContext& context_;
  AmqpConnection& amqp_;
  amqp_channel_t number_;
  ChannelFarEnd& client_;
  /// Null for a consumer.
  const ProducerSpec* producer_ = nullptr;
  std::string vhost_;
  State state_ = State::open;
  bool has_told_client_ = false;

  std::deque<Step> held_back_;
  bool is_waiting_ = false;
  std::vector<Declaration> declarations_;

  std::string_view reply_to_;
  std::vector<std::pair<Forward, const Destination*>> uncommitted_;
  /// Whether each publish from `first_unconfirmed_` on has been acked or nacked.
  std::deque<bool> is_confirmed_;
  std::uint64_t first_unconfirmed_ = 1;

  /// By consumer tag. One that is cancelled may still have deliveries on the way.
  std::map<std::string, const Source*, std::less<>> sources_;
  std::map<std::string, QueueId, std::less<>> subscribed_;
  QueueId polled_{};
  bool poll_needs_ack_ = false;
  std::map<engine::DeliveryTag, Unacked> unacked_;

  std::optional<Announced> announced_;
  engine::Delivery delivery_;
  std::uint64_t body_left_ = 0;
};

}  // namespace brokersim::live
