#include "sim/serve/amqp/amqp_channel.hpp"

#include <utility>

#include "sim/serve/amqp/protocol_error.hpp"

namespace brokersim::serve {
namespace {

template <typename Method>
engine::Binding exchange_binding(Method& method) {
  return {std::string(method.source), std::string(method.destination),
          engine::DestinationType::exchange, std::string(method.routing_key),
          std::move(method.arguments)};
}

engine::Verdict verdict_of(bool requeue) {
  return requeue ? engine::Verdict::requeue : engine::Verdict::discard;
}

}  // namespace

void AmqpChannel::receive(const wire::Frame& frame) {
  if (expects_ == Expects::header) return receive_header(frame);
  if (expects_ == Expects::body) return receive_body(frame);
  if (frame.type == wire::FrameType::method) return receive_method(frame);
  // A channel that is closing drops whole messages, and the rest of one that it has refused.
  if (state_ == State::closing || state_ == State::refused) return;
  throw ProtocolError(engine::ReplyCode::unexpected_frame,
                      "expected method frame, got non method frame instead");
}

void AmqpChannel::receive_method(const wire::Frame& frame) {
  const wire::MethodId id = frame.method_id();
  if (state_ == State::unopened && id != wire::ChannelOpen::kId) {
    if (id != wire::ChannelCloseOk::kId) {
      throw ProtocolError(engine::ReplyCode::channel_error, "expected 'channel.open'", id);
    }
    state_ = State::over;
  } else if (id == wire::ChannelClose::kId) {
    wire::decode<wire::ChannelClose>(frame.fields());
    take_close();
  } else if (state_ == State::refused || state_ == State::closing) {
    if (state_ == State::refused && id == wire::ChannelCloseOk::kId) state_ = State::over;
  } else if (!wire::visit_method(id, frame.fields(), [this](auto method) { take(method); })) {
    throw ProtocolError(engine::ReplyCode::command_invalid, "unknown method", id);
  }
}

template <typename Method>
void AmqpChannel::take(Method& method) {
  if constexpr (requires { run(method); }) {
    run(method);
  } else {
    throw ProtocolError(engine::ReplyCode::command_invalid, "unimplemented method", Method::kId);
  }
}

void AmqpChannel::call(Call awaited, const engine::Method& method) {
  if (const engine::Status status = context_.permit.check(method); !status.ok()) {
    return refuse(status.refusal(), awaited.method);
  }
  ask_engine(std::move(awaited), method);
  count_if_waiting();
}

/// The engine answers once it has done the work, but a client of RabbitMQ gets the answer before
/// the deliveries and notices that the work causes. Only a commit waits for its queues there.
void AmqpChannel::ask_engine(Call awaited, const engine::Method& method) {
  send_confirms();
  if (calls_.empty() && awaited.method != wire::TxCommit::kId) {
    answer_place_ = context_.output.mark();
  }
  calls_.push_back(std::move(awaited));
  context_.connection->send(in_engine_, method);
  answer_place_.reset();
}

void AmqpChannel::settle(wire::MethodId id, const engine::Settle& method) {
  last_settle_ = id;
  context_.connection->send(in_engine_, method);
  count_if_waiting();
}

/// A channel's first call is free, so that channels cannot wait for each other.
void AmqpChannel::count_if_waiting() {
  if (!calls_.empty() && waiting_methods_++ > 0) ++context_.waiting_methods;
}

// The channel itself.

void AmqpChannel::run(const wire::ChannelOpen& /*method*/) {
  if (std::exchange(state_, State::open) != State::unopened) {
    throw ProtocolError(engine::ReplyCode::channel_error, "second 'channel.open' seen",
                        wire::ChannelOpen::kId);
  }
  call({wire::ChannelOpen::kId}, engine::OpenChannel{});
}

void AmqpChannel::run(const wire::ChannelFlow& method) {
  if (!method.active) {
    throw ProtocolError(engine::ReplyCode::not_implemented, "active=false", wire::ChannelFlow::kId);
  }
  calls_.push_back({wire::ChannelFlow::kId});
  answer_own_calls();
  count_if_waiting();
}

void AmqpChannel::run(const wire::AccessRequest& /*method*/) {
  calls_.push_back({wire::AccessRequest::kId});
  answer_own_calls();
  count_if_waiting();
}

/// If the two closes have crossed, each side answers the other's.
void AmqpChannel::take_close() {
  if (state_ == State::refused) return context_.output.method(number_, wire::ChannelCloseOk{});
  owes_close_ok_ = true;
  if (state_ == State::open) close_in_engine();
}

void AmqpChannel::refuse(engine::Refusal why, wire::MethodId method) {
  failure_ = {std::move(why), method};
  close_in_engine();
}

void AmqpChannel::close_in_engine() {
  state_ = State::closing;
  ask_engine({wire::ChannelClose::kId}, engine::CloseChannel{});
}

// The topology.

void AmqpChannel::run(wire::ExchangeDeclare& method) {
  call({wire::ExchangeDeclare::kId, method.no_wait},
       engine::ExchangeDeclaration{std::string(method.exchange), std::string(method.type),
                                   method.passive, method.durable, method.auto_delete,
                                   method.internal, std::move(method.arguments)});
}

void AmqpChannel::run(const wire::ExchangeDelete& method) {
  call({wire::ExchangeDelete::kId, method.no_wait},
       engine::DeleteExchange{std::string(method.exchange), method.if_unused});
}

void AmqpChannel::run(wire::ExchangeBind& method) {
  call({wire::ExchangeBind::kId, method.no_wait}, engine::Bind{exchange_binding(method)});
}

void AmqpChannel::run(wire::ExchangeUnbind& method) {
  call({wire::ExchangeUnbind::kId, method.no_wait}, engine::Unbind{exchange_binding(method)});
}

void AmqpChannel::run(wire::QueueDeclare& method) {
  last_queue_ = method.queue;
  call({wire::QueueDeclare::kId, method.no_wait},
       engine::QueueDeclaration{last_queue_, method.passive, method.durable, method.exclusive,
                                method.auto_delete, std::move(method.arguments)});
}

/// The engine would fill in the last queue too, but permissions must be checked on its name.
std::string AmqpChannel::queue_named(std::string_view name) const {
  return std::string(name.empty() ? last_queue_ : name);
}

template <typename Method>
engine::Binding AmqpChannel::queue_binding(Method& method) const {
  return {std::string(method.exchange), queue_named(method.queue), engine::DestinationType::queue,
          method.queue.empty() ? queue_named(method.routing_key) : std::string(method.routing_key),
          std::move(method.arguments)};
}

void AmqpChannel::run(wire::QueueBind& method) {
  call({wire::QueueBind::kId, method.no_wait}, engine::Bind{queue_binding(method)});
}

void AmqpChannel::run(wire::QueueUnbind& method) {
  call({wire::QueueUnbind::kId}, engine::Unbind{queue_binding(method)});
}

void AmqpChannel::run(const wire::QueuePurge& method) {
  call({wire::QueuePurge::kId, method.no_wait}, engine::PurgeQueue{queue_named(method.queue)});
}

void AmqpChannel::run(const wire::QueueDelete& method) {
  call({wire::QueueDelete::kId, method.no_wait},
       engine::DeleteQueue{queue_named(method.queue), method.if_unused, method.if_empty});
}

// Consuming.

void AmqpChannel::run(const wire::BasicQos& method) {
  call({wire::BasicQos::kId},
       engine::SetPrefetch{method.prefetch_count, method.global, method.prefetch_size});
}

/// RabbitMQ ignores no-local.
void AmqpChannel::run(wire::BasicConsume& method) {
  call({wire::BasicConsume::kId, method.no_wait},
       engine::Subscription{queue_named(method.queue), std::string(method.consumer_tag),
                            method.no_ack, method.exclusive, std::move(method.arguments)});
}

void AmqpChannel::run(const wire::BasicCancel& method) {
  const std::string tag(method.consumer_tag);
  call({wire::BasicCancel::kId, method.no_wait, tag}, engine::Cancel{tag});
}

void AmqpChannel::run(const wire::BasicGet& method) {
  call({wire::BasicGet::kId},
       engine::Get{kNone<engine::QueueId>, method.no_ack, queue_named(method.queue)});
}

void AmqpChannel::run(const wire::BasicAck& method) {
  settle(wire::BasicAck::kId, {method.delivery_tag, engine::Verdict::ack, method.multiple});
}

void AmqpChannel::run(const wire::BasicNack& method) {
  settle(wire::BasicNack::kId, {method.delivery_tag, verdict_of(method.requeue), method.multiple});
}

void AmqpChannel::run(const wire::BasicReject& method) {
  settle(wire::BasicReject::kId, {method.delivery_tag, verdict_of(method.requeue)});
}

void AmqpChannel::run(const wire::BasicRecover& method) {
  call({wire::BasicRecover::kId}, engine::Recover{method.requeue});
}

void AmqpChannel::run(const wire::BasicRecoverAsync& method) {
  call({.method = wire::BasicRecoverAsync::kId, .no_wait = true}, engine::Recover{method.requeue});
}

// Confirms and transactions.

void AmqpChannel::run(const wire::ConfirmSelect& method) {
  call({wire::ConfirmSelect::kId, method.no_wait}, engine::SelectConfirms{});
}

void AmqpChannel::run(const wire::TxSelect& /*method*/) {
  call({wire::TxSelect::kId}, engine::SelectTransactions{});
}

void AmqpChannel::run(const wire::TxCommit& /*method*/) {
  call({wire::TxCommit::kId}, engine::Commit{});
}

void AmqpChannel::run(const wire::TxRollback& /*method*/) {
  call({wire::TxRollback::kId}, engine::Rollback{});
}

}  // namespace brokersim::serve
