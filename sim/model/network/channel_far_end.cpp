#include "sim/model/network/channel_far_end.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/core/overloaded.hpp"
#include "sim/model/network/channel.hpp"

namespace brokersim {

ChannelFarEnd::ChannelFarEnd(Connection& connection, Channel& near_end, ChannelUser& user,
                             const ClientDeclarer* declarer, const std::string& subject)
    : services_(connection.services()),
      ledger_(services_.recorder.ledger()),
      connection_(connection),
      endpoint_(connection.endpoint()),
      near_end_(near_end),
      number_(connection.add_far_end(*this)),
      declares_on_publish_(declarer != nullptr && declarer->when() == Declarations::When::publish),
      user_(user),
      declarer_(declarer),
      subject_(subject) {}

// Arrivals from the client.

void ChannelFarEnd::open(std::uint32_t attempt) {
  user_.closed_at_broker();
  std::vector<engine::Method> setup;
  if (declarer_ != nullptr && !declares_on_publish_) setup = declarer_->methods();
  user_.add_setup(setup);
  setup_size_ = setup.size();
  // The client may have given up on an earlier opening that the broker still has.
  send(engine::CloseChannel{});
  send(engine::OpenChannel{attempt});
  for (const engine::Method& method : setup) send(method);
}

[[gnu::noinline, gnu::flatten]] void ChannelFarEnd::publish(Body body) {
  if (rarely(declares_on_publish_)) declare_before_publishing();
  MessageClass& messages = services_.messages.of(body);
  messages.compose(ledger_, body).reply_to = reply_to_;
  send(messages.composed());
}

void ChannelFarEnd::publish_ahead(Time arrival, Body body, MessageClass& messages) {
  const bool is_done = endpoint_.try_publish(arrival, number_, messages.compose(ledger_, body));
  usually(is_done) ? ledger_.release(body) : send(messages.composed());
}

[[gnu::noinline]] void ChannelFarEnd::declare_before_publishing() {
  unanswered_ += declarer_->methods().size();
  for (const engine::Method& method : declarer_->methods()) send(method);
}

void ChannelFarEnd::forward() {
  if (declares_on_publish_) declare_before_publishing();
  auto [message, from, onward] = near_end_.forwards_.take_front();
  if (from != kNone<QueueId>) {
    // The job is marked as forwarded first, because routing may lead straight back to the job's own
    // queue.
    Fate& fate = ledger_.job(message.body, from).fate;
    pending_forwards_.push_back({message.body, from, std::exchange(fate, std::max(fate, onward))});
    ledger_[message.body].transit = Fate::open;
  }
  send(std::move(message));
}

[[gnu::noinline]] void ChannelFarEnd::settle(PackedSettle packed) {
  std::get<engine::Settle>(services_.settle) = packed.unpack();
  send(services_.settle);
}

void ChannelFarEnd::ack_ahead(Time arrival, engine::DeliveryTag tag) {
  if (rarely(!endpoint_.try_ack(arrival, number_, tag))) settle(PackedSettle({tag}));
}

void ChannelFarEnd::send_next() {
  ++unanswered_;
  const engine::Method method = near_end_.methods_.take_front();
  send(method);
  if (std::holds_alternative<engine::CloseChannel>(method)) user_.closed_at_broker();
}

void ChannelFarEnd::await_answers() {
  awaits_answers_ = true;
  report_if_all_answered();
}

// What the endpoint says.

void ChannelFarEnd::deliver(const engine::Delivery& delivery) {
  Task& task = services_.tasks.acquire();
  task.tag = delivery.tag;
  task.body = delivery.body;
  task.queue = delivery.queue;
  task.routing_key = delivery.routing_key;
  task.opening = attempt_;
  task.earlier_deliveries = delivery.earlier_deliveries;
  const bool is_rare = (index_of(delivery.reply_to) | delivery.deaths) != 0 || delivery.offset >= 0;
  if (rarely(std::exchange(task.has_rare_members, is_rare)) || rarely(is_rare)) {
    task.reply_to = delivery.reply_to;
    task.deaths = delivery.deaths;
    task.place_in_stream = is_rare ? static_cast<std::uint32_t>(delivery.offset) : 0;
  }
  Scheduler& scheduler = services_.scheduler;
  if (usually(near_end_.only_buffers_at(scheduler.arrival())) &&
      usually(scheduler.is_clear_ahead())) {
    return near_end_.user_.delivered_ahead(task, scheduler.arrival());
  }
  ++near_end_.deliveries_on_the_way_;
  if (rarely(!scheduler.has_fixed_hops())) return send_down_link(task, delivery.size_bytes);
  scheduler.schedule_sorted(scheduler.arrival(),
                            call<&Channel::receive_delivery>(&near_end_, &task));
}

[[gnu::noinline, gnu::flatten]] void ChannelFarEnd::deliver_among_many(
    const engine::Delivery& delivery) {
  services_.hints.follow_line(id_);
  deliver(delivery);
}

[[gnu::noinline]] void ChannelFarEnd::send_down_link(Task& task, std::uint32_t size_bytes) {
  connection_.downlink().transmit(size_bytes);
  connection_.downlink().send(call<&Channel::receive_delivery>(&near_end_, &task));
}

void ChannelFarEnd::release(Body body, bool was_routed) {
  if (is_reply(body)) return;
  rarely(!pending_forwards_.empty()) ? end_forward(body, was_routed) : ledger_.release(body);
}

[[gnu::noinline]] void ChannelFarEnd::end_forward(Body body, bool was_routed) {
  const auto pending = std::ranges::find(pending_forwards_, body, &PendingForward::body);
  if (pending == pending_forwards_.end()) return ledger_.release(body);
  if (!was_routed) {
    Fate& fate = ledger_.job(body, pending->from).fate;
    if (fate == Fate::forwarded || fate == Fate::moved) fate = pending->otherwise;
    ledger_[body].transit = Fate::forwarded;
  }
  pending_forwards_.erase(pending);
  ledger_.release(body);
}

void ChannelFarEnd::reply(const engine::Reply& reply) {
  Link& link = connection_.downlink();
  Channel* client = &near_end_;
  std::visit(Overloaded{
                 [&](const engine::Confirm& confirm) {
                   link.send(confirm.accepted
                                 ? call<&Channel::receive_ack>(client, confirm.number)
                                 : call<&Channel::receive_nack>(client, confirm.number));
                 },
                 [&](const engine::Returned& returned) {
                   services_.recorder.trace("returned", returned.message.body);
                   link.transmit(returned.message.size_bytes);
                   link.send(call<&Channel::receive<&Channel::hear_return>>(client));
                 },
                 [&](engine::Committed) {
                   link.send(call<&Channel::receive<&Channel::hear_committed>>(client));
                   answered();
                 },
                 [&](const engine::Fetched& fetched) {
                   if (!fetched.messages_left) {
                     link.send(call<&Channel::receive<&Channel::hear_empty>>(client));
                   }
                   answered();
                 },
                 [&](engine::ConsumerCancelled) {
                   services_.scheduler.add_barrier_at_arrival();
                   link.send(call<&Channel::receive<&Channel::hear_cancel>>(client));
                 },
                 [&](const engine::ChannelClosed& closed) { closed_by_broker(closed.why); },
                 [&](const engine::ChannelOpened& opened) {
                   attempt_ = opened.attempt;
                   id_ = opened.channel;
                   answers_due_ = unanswered_ = setup_size_ + 1;
                   awaits_answers_ = false;
                   answered();
                 },
                 [&](const engine::DeclaredQueue& declared) {
                   if (answers_due_ > 0) user_.queue_declared(declared.queue);
                   answered();
                 },
                 [&](engine::Subscribed) { answered(true); },
                 [&](const auto& /*answer*/) { answered(); },
             },
             reply);
}

void ChannelFarEnd::report_if_all_answered() {
  if (unanswered_ > 0 || !std::exchange(awaits_answers_, false)) return;
  connection_.downlink().send(call<&Channel::receive<&Channel::hear_all_answered>>(&near_end_));
}

void ChannelFarEnd::answered(bool is_subscribed) {
  if (unanswered_ > 0) --unanswered_;
  report_if_all_answered();
  if (answers_due_ == 0) return;
  answers_due_ = is_subscribed ? 0 : answers_due_ - 1;
  if (answers_due_ > 0) return;
  connection_.send_handshake(connection_.downlink(),
                             call<&Channel::receive_opened>(&near_end_, attempt_));
  user_.opened_at_broker();
}

void ChannelFarEnd::closed_by_broker(const engine::Refusal& why) {
  services_.scheduler.add_barrier_at_arrival();
  answers_due_ = 0;
  user_.closed_at_broker();
  services_.warn({"channel-closed", subject_,
                  fmt::format("The broker closed a channel of {} with code {}: {}.", subject_,
                              static_cast<int>(why.code), why.text)});
  connection_.send_handshake(connection_.downlink(),
                             call<&Channel::receive_closed>(&near_end_, attempt_));
}

}  // namespace brokersim
