#include "sim/model/network/channel.hpp"

#include <utility>

namespace brokersim {

Channel::Channel(Connection& connection, Process& process, ChannelUser& user,
                 const ClientSpec& spec, const ClientDeclarer* declarer, const std::string& subject)
    : connection_(connection),
      process_(process),
      user_(user),
      declarer_(declarer),
      far_end_(connection, *this, user, declarer, subject),
      backoff_(spec.reconnect),
      reopen_timer_(process, this),
      setup_timer_(process, this) {}

void Channel::open() {
  if (std::exchange(is_wanted_, true)) return;
  backoff_.reset();
  connection_.attach(*this);
}

void Channel::close() {
  if (!std::exchange(is_wanted_, false)) return;
  is_open_ = false;
  lose();
  send(engine::CloseChannel{});
  connection_.detach(*this);
}

void Channel::begin_opening() {
  ++attempt_;
  if (!process_.scheduler().has_started()) return send_open();
  std::size_t round_trips = 1 + user_.setup_round_trips();
  if (declarer_ != nullptr && declarer_->when() == Declarations::When::connect) {
    round_trips += declarer_->methods().size();
  }
  // Only the last round trip is really sent.
  setup_timer_.set_after(connection_.draw_round_trips(round_trips - 1));
}

void Channel::send_open() {
  connection_.send_handshake(connection_.uplink(), call<&ChannelFarEnd::open>(&far_end_, attempt_));
}

void Channel::lose() {
  busy_until_ = 0;
  ++attempt_;
  reopen_timer_.cancel();
  setup_timer_.cancel();
  if (std::exchange(is_open_, false)) user_.channel_lost();
}

void Channel::reopen_later() {
  lose();
  if (is_wanted_) reopen_timer_.set_after(backoff_.next_pause());
}

[[gnu::noinline]] void Channel::publish(Body body) {
  if (declarer_ != nullptr || connection_.counts_bytes()) [[unlikely]] {
    prepare_to_publish(body);
  }
  connection_.uplink().send_self_contained(call<&ChannelFarEnd::publish>(&far_end_, body));
}

void Channel::publish_last(Scheduler& scheduler, Body body, MessageClass& messages) {
  if (!scheduler.run_ahead([&](Time at) { far_end_.publish_ahead(at, body, messages); }))
    publish(body);
}

void Channel::ack_last(Scheduler& scheduler, engine::DeliveryTag tag) {
  if (!scheduler.run_ahead([&](Time at) { far_end_.ack_ahead(at, tag); })) ack_later(tag);
}

[[gnu::noinline]] void Channel::ack_later(engine::DeliveryTag tag) { settle({tag}); }

void Channel::prepare_to_publish(Body body) {
  if (declarer_ != nullptr) declare_before_publishing();
  if (connection_.counts_bytes())
    connection_.transmit(connection_.services().messages.size_of(body));
}

void Channel::forward(Forward forward) {
  if (!is_reply(forward.message.body))
    connection_.services().recorder.ledger().claim(forward.message.body);
  if (declarer_ != nullptr) declare_before_publishing();
  connection_.transmit(forward.message.size_bytes);
  forwards_.push_back(std::move(forward));
  transmit<&ChannelFarEnd::forward>();
}

void Channel::declare_before_publishing() {
  if (declarer_->when() != Declarations::When::publish) return;
  connection_.uplink().occupy(connection_.draw_round_trips(declarer_->methods().size()));
}

void Channel::send(engine::Method method) {
  methods_.push_back(std::move(method));
  transmit<&ChannelFarEnd::send_next>();
}

void Channel::send_setup(engine::Method method) {
  methods_.push_back(std::move(method));
  connection_.send_handshake(connection_.uplink(), call<&ChannelFarEnd::send_next>(&far_end_));
}

void Channel::hear_opened(std::uint32_t attempt) {
  if (attempt != attempt_) return;
  is_open_ = true;
  backoff_.reset();
  user_.channel_opened();
}

void Channel::hear_closed(std::uint32_t attempt) {
  if (attempt == attempt_) reopen_later();
}

[[gnu::noinline]] void Channel::deliver_at(Time arrival, Task& task) {
  ++deliveries_on_the_way_;
  process_.scheduler().schedule_sorted(arrival, call<&Channel::receive_delivery>(this, &task));
}

void Channel::hear_delivery(Task* task) {
  --deliveries_on_the_way_;
  is_open_ ? user_.delivered(*task) : lose_delivery(*task);
}

void Channel::lose_delivery(Task& task) {
  connection_.services().recorder.delivery_lost(task.body, task.queue);
  connection_.services().tasks.release(task);
}

// Client libraries recover from a cancelled subscription by starting the channel afresh.
void Channel::hear_cancel() {
  if (!is_open_) return;
  send(engine::CloseChannel{});
  reopen_later();
}

void Channel::hear_empty() {
  if (is_open_) user_.found_empty();
}

void Channel::hear_ack(std::uint64_t number) {
  if (is_open_) user_.confirmed(number, true);
}

void Channel::hear_nack(std::uint64_t number) {
  if (is_open_) user_.confirmed(number, false);
}

void Channel::hear_return() {
  if (is_open_) user_.returned();
}

void Channel::hear_all_answered() {
  if (is_open_) user_.all_answered();
}

void Channel::hear_committed() {
  if (is_open_) user_.committed();
}

}  // namespace brokersim
