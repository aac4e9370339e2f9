#include "sim/model/producer/rpc_caller.hpp"

namespace brokersim {
namespace {

constexpr const char* kDirectReplyTo = "amq.rabbitmq.reply-to";

}  // namespace

RpcCaller::RpcCaller(const ProducerContext& context, const RpcSpec& spec)
    : context_(context), spec_(spec), timer_(context.process, this) {
  context.channel.far_end().set_reply_to(context.names.intern(kDirectReplyTo));
}

std::size_t RpcCaller::setup_round_trips() const {
  return spec_.reply_to == RpcSpec::ReplyTo::exclusive ? 2 : 1;
}

void RpcCaller::add_setup(std::vector<engine::Method>& methods) const {
  const bool has_queue = spec_.reply_to == RpcSpec::ReplyTo::exclusive;
  if (has_queue)
    methods.emplace_back(engine::QueueDeclaration{.exclusive = true, .auto_delete = true});
  // An empty name stands for the queue that was declared last.
  methods.emplace_back(
      engine::Subscription{.queue = has_queue ? "" : kDirectReplyTo, .no_ack = true});
}

/// The queue for replies is the last that a set-up declares.
void RpcCaller::queue_declared(QueueId queue) {
  if (spec_.reply_to != RpcSpec::ReplyTo::exclusive) return;
  engine::Broker& names = context_.names;
  context_.channel.far_end().set_reply_to(names.intern(names.name_of(queue)));
}

[[gnu::noinline]] void RpcCaller::called(const MessageRecord& request) {
  const Body reply = reply_body(request.sequence);
  // A trace skips the rows that fell due while its producer was stopped.
  while (!calls_.empty() && calls_.size() < distance_from_oldest(reply)) {
    calls_.push_back({.is_over = true});
  }
  calls_.push_back({request.born, context_.now(), reply});
  ++waiting_;
  watch_timeout();
}

void RpcCaller::answered(Body reply) {
  Call* call = find(reply);
  if (call == nullptr || call->is_over) return;
  context_.meters.rpc.record(context_.now() - call->born);
  end(*call);
}

void RpcCaller::channel_lost() {
  while (!calls_.empty()) fail_oldest();
}

RpcCaller::Call* RpcCaller::find(Body reply) {
  if (calls_.empty()) return nullptr;
  const std::size_t offset = distance_from_oldest(reply);
  return offset < calls_.size() ? &calls_[offset] : nullptr;
}

std::size_t RpcCaller::distance_from_oldest(Body reply) const {
  return (index_of(reply) - index_of(calls_.front().reply)) & ~kReplyFlag;
}

void RpcCaller::end(Call& call) {
  call.is_over = true;
  --waiting_;
  while (!calls_.empty() && calls_.front().is_over) calls_.pop_front();
}

void RpcCaller::fail_oldest() {
  ++context_.meters.rpc_timeouts;
  end(calls_.front());
}

void RpcCaller::watch_timeout() {
  if (spec_.timeout && !calls_.empty() && !timer_.armed()) {
    timer_.set(calls_.front().sent + *spec_.timeout);
  }
}

void RpcCaller::time_out() {
  const Time sent_by = context_.now() - spec_.timeout.value_or(kNever);
  while (!calls_.empty() && calls_.front().sent <= sent_by) fail_oldest();
  watch_timeout();
  context_.unblocked();
}

}  // namespace brokersim
