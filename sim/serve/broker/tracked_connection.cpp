#include "sim/serve/broker/tracked_connection.hpp"

#include <utility>
#include <variant>

#include "engine/amqp/refusals.hpp"
#include "sim/serve/broker/served_run.hpp"

namespace brokersim::serve {

TrackedConnection::TrackedConnection(ServedRun& run, RealClient& client, NodeId node,
                                     std::function<void()> before_use)
    : run_(&run),
      client_(&client),
      node_(node),
      before_use_(std::move(before_use)),
      endpoint_(run.engine().connect(*this, node)) {}

ConnectionHandle TrackedConnection::make_handle() {
  share_of_handle_ = shared_from_this();
  return ConnectionHandle(this);
}

// From the front end.

bool TrackedConnection::may_read() {
  if (run_ == nullptr) return false;
  before_use_();
  if (!loss_ && !is_blocked_ && !is_stopped_ && !is_silent()) return true;
  if (!std::exchange(is_held_, true)) run_->attend_to(*this);
  return false;
}

bool TrackedConnection::is_silent() const {
  return run_ != nullptr && run_->state_of(node_) == NodeState::silent;
}

bool TrackedConnection::admits_publish() {
  if (run_ == nullptr) return false;
  before_use_();
  if (!run_->blocks_publishers(node_)) return !is_blocked_;
  if (!std::exchange(is_blocked_, true)) {
    is_held_ = true;
    run_->attend_to(*this);
    run_->messages().producer().blocked_instances.add(1, run_->now());
    if (client_ != nullptr) client_->reply(0, engine::Blocked{true});
  }
  return false;
}

bool TrackedConnection::begin_sending() {
  if (run_ == nullptr) return false;
  before_use_();
  run_->note_input();
  return client_ != nullptr && !loss_ && !is_silent();
}

void TrackedConnection::send(engine::ChannelNumber channel, const engine::Method& method) {
  if (!begin_sending()) return;
  if (const auto* opening = std::get_if<engine::OpenConnection>(&method)) {
    vhost_ = opening->vhost;
    if (const engine::Status room = run_->check_room(node_); !room.ok()) {
      return reply(0, engine::ConnectionClosed{opening->attempt, room.refusal()});
    }
  } else if (std::holds_alternative<engine::CloseConnection>(method)) {
    is_closing_ = true;
  } else if (std::holds_alternative<engine::OpenChannel>(method)) {
    channels_.try_emplace(channel, run_->messages(), run_->recorder(), run_->record() != nullptr);
  } else if (std::holds_alternative<engine::CloseChannel>(method)) {
    end_channel(channel);
  } else if (ChannelLedger* ledger = ledger_of(channel)) {
    ledger->sending(method);
  }
  endpoint_->send(run_->now(), channel, method);
}

void TrackedConnection::publish(engine::ChannelNumber channel, Payload payload) {
  if (!begin_sending()) return;
  if (RunRecord* record = run_->record()) record->note_publish(vhost_, payload.message);
  engine::Message message = run_->messages().enter(std::move(payload));
  if (ChannelLedger* ledger = ledger_of(channel)) ledger->publishing(message.body);
  endpoint_->send(run_->now(), channel, std::move(message));
}

void TrackedConnection::hang_up() {
  const auto last_share = std::exchange(share_of_handle_, nullptr);
  client_ = nullptr;
  if (run_ == nullptr) return;
  before_use_();
  run_->note_input();
  run_->attend_to(*this);
}

// From the engine.

void TrackedConnection::deliver(engine::ChannelNumber channel, const engine::Delivery& delivery) {
  engine::Message message = run_->engine().inspect(delivery);
  const auto payload = run_->messages().present(delivery, message);
  const bool is_heard = payload && client_ != nullptr && !loss_;
  if (delivery.queue != kNone<QueueId> && !is_reply(delivery.body)) {
    ChannelLedger* ledger = is_heard ? ledger_of(channel) : nullptr;
    ledger != nullptr ? ledger->delivered(delivery)
                      : run_->recorder().delivery_lost(delivery.body, delivery.queue);
    if (RunRecord* record = run_->record()) record->note_delivery(delivery.queue);
  }
  if (!std::exchange(is_consumer_, true)) run_->messages().consumer().instances.add(1, run_->now());
  if (is_heard) client_->deliver(channel, delivery, message, payload);
}

void TrackedConnection::reply(engine::ChannelNumber channel, const engine::Reply& reply) {
  run_->note_answer();
  if (const auto* flow = std::get_if<engine::Flow>(&reply)) {
    is_stopped_ = flow->is_stopped;
    return run_->attend_to(*this);
  }
  RealClient* const client = loss_ ? nullptr : client_;
  if (channel == 0) {
    hear_of_connection(reply);
  } else if (std::holds_alternative<engine::ChannelClosed>(reply)) {
    end_channel(channel);
  } else if (ChannelLedger* ledger = ledger_of(channel)) {
    ledger->answered(reply);
  }
  if (client != nullptr) client->reply(channel, reply);
}

void TrackedConnection::hear_of_connection(const engine::Reply& reply) {
  set_open(std::holds_alternative<engine::ConnectionOpened>(reply));
  if (is_open_) return;
  is_stopped_ = false;
  end_channels();
  run_->attend_to(*this);
}

void TrackedConnection::release(engine::ChannelNumber /*channel*/, Body body, bool /*was_routed*/) {
  run_->messages().release(body);
}

// The end.

void TrackedConnection::lose(ConnectionLoss loss) {
  if (!loss_) loss_ = loss;
  set_open(false);
  end_channels();
  run_->attend_to(*this);
}

void TrackedConnection::attend() {
  if (run_ == nullptr) return;
  if (is_silent()) {
    is_held_ = true;
    return;
  }
  if (loss_ || (client_ == nullptr && !is_open_)) return detach();
  if (client_ == nullptr) {
    if (!std::exchange(is_closing_, true))
      endpoint_->send(run_->now(), 0, engine::CloseConnection{});
    return;
  }
  if (is_blocked_ && !run_->blocks_publishers(node_)) {
    is_blocked_ = false;
    run_->messages().producer().blocked_instances.add(-1, run_->now());
    client_->reply(0, engine::Blocked{false});
  }
  if (!is_blocked_ && !is_stopped_ && std::exchange(is_held_, false)) client_->resume();
}

void TrackedConnection::detach() {
  const auto share = shared_from_this();
  const Time now = run_->now();
  // This closes what a node has left open, and does nothing to what is closed.
  endpoint_->time_out(now);
  endpoint_.reset();
  if (is_blocked_) run_->messages().producer().blocked_instances.add(-1, now);
  if (is_consumer_) run_->messages().consumer().instances.add(-1, now);
  std::exchange(run_, nullptr)->forget(*this);

  RealClient* const client = std::exchange(client_, nullptr);
  if (client == nullptr || !loss_) return;
  if (loss_ == ConnectionLoss::crash) return client->reset();
  const char* why = loss_ == ConnectionLoss::drain
                        ? "Node was put into maintenance mode"
                        : "broker forced connection closure with reason 'shutdown'";
  client->reply(0, engine::ConnectionClosed{
                       0, engine::refuse(engine::ReplyCode::connection_forced, "{}", why)});
}

void TrackedConnection::abandon() {
  endpoint_.reset();
  channels_.clear();
  run_ = nullptr;
}

void TrackedConnection::set_open(bool is_open) {
  if (std::exchange(is_open_, is_open) != is_open) run_->count_connection(node_, is_open ? 1 : -1);
}

void TrackedConnection::end_channel(engine::ChannelNumber channel) {
  if (auto ended = channels_.extract(channel)) ended.mapped().let_go_of_all();
}

void TrackedConnection::end_channels() {
  while (!channels_.empty()) end_channel(channels_.begin()->first);
}

ChannelLedger* TrackedConnection::ledger_of(engine::ChannelNumber channel) {
  const auto found = channels_.find(channel);
  return found != channels_.end() ? &found->second : nullptr;
}

}  // namespace brokersim::serve
