#pragma once

#include <cstdint>
#include <string>

#include "engine/core/ring.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/model/network/channel_far_end.hpp"

namespace brokersim {

/// The client's end of a channel. Between open() and close() it reopens itself when it is lost.
///
/// A frame is a call on the other end that a link delays. Links keep order, so the few payloads
/// that do not fit in an Action wait in rings, and an end that is closed can simply drop what
/// arrives until it is open again.
class Channel {
 public:
  Channel(Connection& connection, Process& process, ChannelUser& user, const ClientSpec& spec,
          const ClientDeclarer* declarer, const std::string& subject);

  void open();
  void close();
  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool is_blocked() const { return connection_.is_blocked(); }
  /// Whether the task's tag still means anything to the broker, as far as the client knows.
  [[nodiscard]] bool owns(const Task& task) const { return is_open_ && task.opening == attempt_; }
  /// When the link can take the next publish.
  [[nodiscard]] Time free_at() const { return connection_.uplink().free_at(); }
  [[nodiscard]] std::size_t deliveries_on_the_way() const { return deliveries_on_the_way_; }

  /// Until then a delivery would only join the user's buffer, so it may be handed over as it is
  /// sent, with no event. Whatever may end that sooner must be a barrier, and set this to 0.
  void set_busy_until(Time end) { busy_until_ = end; }
  /// For a delivery that was handed over early, and must wait for its arrival after all.
  void deliver_at(Time arrival, Task& task);

  // AMQP methods, for an open channel.
  /// Takes over one of the caller's claims on the message.
  void publish(Body body);
  void forward(Forward forward);
  void settle(const engine::Settle& settle) {
    connection_.uplink().send_self_contained(
        call<&ChannelFarEnd::settle>(&far_end_, PackedSettle(settle)));
  }
  // These two are quicker, but the client's event must end with them.
  void publish_last(Scheduler& scheduler, Body body, MessageClass& messages);
  void ack_last(Scheduler& scheduler, engine::DeliveryTag tag);
  /// Any other method.
  void send(engine::Method method);
  /// The same, but like a handshake it takes no time before the clock has started.
  void send_setup(engine::Method method);
  /// Tells the user when the broker has answered all that was sent before, such as a Cancel.
  void await_answers() { transmit<&ChannelFarEnd::await_answers>(); }

  // For the connection.
  void begin_opening();
  void lose();
  void unblock() { process_.run<&ChannelUser::unblocked>(&user_); }

  ChannelFarEnd& far_end() { return far_end_; }

 private:
  friend class CachePrefetcher;
  friend class ChannelFarEnd;

  template <auto Method, typename... Argument>
  void transmit(Argument... argument) {
    connection_.uplink().send(call<Method>(&far_end_, argument...));
  }

  [[nodiscard]] bool only_buffers_at(Time arrival) const {
    return arrival < busy_until_ && deliveries_on_the_way_ == 0;
  }
  void prepare_to_publish(Body body);
  void ack_later(engine::DeliveryTag tag);
  void declare_before_publishing();
  void send_open();
  void reopen_later();

  // A frame is received when it arrives, and heard once the client is not frozen.
  template <auto Hear>
  void receive() {
    process_.run<Hear>(this);
  }
  void receive_delivery(Task* task) { process_.run<&Channel::hear_delivery>(this, task); }
  void receive_opened(std::uint32_t attempt) { process_.run<&Channel::hear_opened>(this, attempt); }
  void receive_closed(std::uint32_t attempt) { process_.run<&Channel::hear_closed>(this, attempt); }
  void receive_ack(std::uint64_t number) { process_.run<&Channel::hear_ack>(this, number); }
  void receive_nack(std::uint64_t number) { process_.run<&Channel::hear_nack>(this, number); }

  void hear_opened(std::uint32_t attempt);
  void hear_closed(std::uint32_t attempt);
  void hear_delivery(Task* task);
  void lose_delivery(Task& task);
  void hear_empty();
  void hear_cancel();
  void hear_ack(std::uint64_t number);
  void hear_nack(std::uint64_t number);
  void hear_return();
  void hear_committed();
  void hear_all_answered();

  Connection& connection_;
  Process& process_;
  ChannelUser& user_;
  const ClientDeclarer* declarer_;
  bool is_wanted_ = false;
  bool is_open_ = false;
  /// Replies carry it, so that those to an earlier attempt are ignored.
  std::uint32_t attempt_ = 0;
  std::size_t deliveries_on_the_way_ = 0;
  Time busy_until_ = 0;
  ChannelFarEnd far_end_;
  // What is on the link.
  Ring<Forward> forwards_;
  Ring<engine::Method> methods_;
  Backoff backoff_;
  Timer<Channel, &Channel::begin_opening> reopen_timer_;
  Timer<Channel, &Channel::send_open> setup_timer_;
};

}  // namespace brokersim
