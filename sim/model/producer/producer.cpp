#include "sim/model/producer/producer.hpp"

#include <limits>

#include "sim/model/producer/confirms.hpp"
#include "sim/model/producer/producer_group.hpp"
#include "sim/model/producer/transactions.hpp"

namespace brokersim {

Producer::Producer(ProducerGroup& group, std::uint32_t instance)
    : Client(group, instance),
      group_(group),
      instance_(instance),
      meters_(group.meters()),
      messages_(group.messages()),
      sender_(recorder_.add_sender(
          meters_, instance,
          {services_.key.with(group.path()).with("messages").with(instance), messages_.number()})),
      is_unlimited_(std::holds_alternative<Unlimited>(group.spec().schedule)),
      messages_left_(group.spec().messages.value_or(std::numeric_limits<std::uint64_t>::max())),
      schedule_(make_schedule(group.spec(), group.curve(), group.trace(),
                              services_.key.with(group.path()).with("arrivals").with(instance))),
      clock_(scheduler_, Process::Kind::client),
      due_timer_(clock_, this),
      pump_timer_(process_, this) {
  const ProducerSpec& spec = group.spec();
  const ProducerContext context{recorder_, services_.names, process_,
                                channel_,  meters_,         call<&Producer::pump>(this)};
  if (spec.confirms) {
    receipts_ = std::make_unique<Confirms>(context, *spec.confirms);
  } else if (spec.transaction_batch) {
    receipts_ = std::make_unique<Transactions>(context, *spec.transaction_batch);
  }
  if (spec.rpc) rpc_ = std::make_unique<RpcCaller>(context, *spec.rpc);
  if (spec.blocking) {
    silence_ = std::make_unique<IdleSilence>(connection_, process_,
                                             [this] { return is_between_publishes(); });
  }
  has_parts_ = receipts_ || rpc_ || silence_;
  is_plain_ = !has_parts_ && scheduler_.has_fixed_hops() && !recorder_.is_tracing();
}

void Producer::begin_work() {
  const double phase = static_cast<double>(instance_) / std::max(group_.count(), instance_ + 1);
  set_next_due(schedule_->resume(scheduler_.now(), phase));
}

void Producer::wind_down() {
  set_next_due(kNever);
  pump();
}

void Producer::halt(bool /*crashed*/) {
  set_next_due(kNever);
  pump_timer_.cancel();
  while (!waiting_.empty()) recorder_.ledger().release(stop_waiting());
  if (receipts_) receipts_->halt();
  if (rpc_) rpc_->channel_lost();
  if (silence_) silence_->end();
}

void Producer::follow(const RateCurve& curve) {
  const Time due = schedule_->follow(curve, scheduler_.now());
  if (is_running()) set_next_due(due);
}

std::size_t Producer::setup_round_trips() const {
  return (receipts_ ? 1 : 0) + (rpc_ ? rpc_->setup_round_trips() : 0);
}

void Producer::add_setup(std::vector<engine::Method>& methods) const {
  if (receipts_) methods.push_back(receipts_->selection());
  if (rpc_) rpc_->add_setup(methods);
}

void Producer::queue_declared(QueueId queue) {
  if (rpc_) rpc_->queue_declared(queue);
}

void Producer::channel_opened() {
  if (silence_) silence_->state_changed();
  // At time zero, consumers may still have to subscribe.
  if (scheduler_.has_started()) pump();
}

void Producer::channel_lost() {
  if (receipts_) receipts_->channel_lost();
  if (rpc_) rpc_->channel_lost();
  pump();
}

void Producer::delivered(Task& reply) {
  if (is_reply(reply.body)) {
    rpc_->answered(reply.body);
  } else if (reply.queue != kNone<QueueId>) {
    // A real client has sent something else to the queue for replies.
    services_.recorder.delivery_lost(reply.body, reply.queue);
  }
  services_.tasks.release(reply);
  pump();
}

void Producer::confirmed(std::uint64_t number, bool accepted) {
  receipts_->confirmed(number, accepted);
  pump();
}

void Producer::committed() {
  receipts_->committed();
  pump();
}

void Producer::set_next_due(Time due) {
  next_due_ = messages_left_ > 0 ? std::max(due, scheduler_.now()) : kNever;
  due_timer_.set(next_due_);
}

[[gnu::flatten]] void Producer::fall_due() {
  if (is_unlimited_) return pump();
  const Body body = generate();
  const bool is_alone = next_due_ > scheduler_.now() && has_more_to_generate() && waiting_.empty();
  if (rarely(!is_plain_ || !is_alone || !is_connected())) return send_all_due(body);
  ++meters_.published;
  due_timer_.set(next_due_);
  channel_.publish_last(scheduler_, body, messages_);
}

[[gnu::noinline, gnu::flatten]] void Producer::send_all_due(Body first) {
  for (Body body = first;; body = generate()) {
    waiting_.empty() && can_send_new() ? send(body) : start_waiting(body);
    if (next_due_ > scheduler_.now()) break;
  }
  due_timer_.set(next_due_);
  if (!waiting_.empty() || !has_more_to_generate()) pump();
}

Body Producer::generate() {
  const std::uint64_t sequence = schedule_->sequence();
  if (rarely(services_.hints.are_needed()) && group_.count() <= MessageClass::kSendersAhead) {
    services_.hints.expect_messages(messages_, sender_, sequence);
  }
  const Body body = recorder_.ledger().create(sender_, sequence, scheduler_.now());
  messages_.draw_properties(recorder_.ledger(), body);
  ++meters_.generated;
  recorder_.trace("due", body);
  next_due_ = schedule_->advance();
  if (--messages_left_ == 0) next_due_ = kNever;
  return body;
}

bool Producer::can_publish() const {
  return is_connected() && channel_.free_at() <= scheduler_.now() &&
         (usually(!receipts_) || receipts_->has_room());
}

void Producer::send(Body body) {
  ++meters_.published;
  recorder_.trace("published", body);
  channel_.publish(body);
  if (rarely(has_parts_)) tell_parts_of(body);
}

void Producer::tell_parts_of(Body body) {
  if (silence_) silence_->published();
  if (rpc_) rpc_->called(recorder_.ledger()[body]);
  if (!receipts_) return;
  recorder_.ledger().claim(body);
  receipts_->track(body);
}

bool Producer::is_between_publishes() const {
  // An open transaction waits for nothing until it is committed.
  const bool awaits_receipt =
      receipts_ && !(group_.spec().confirms ? receipts_->is_idle() : receipts_->has_room());
  return channel_.is_open() && waiting_.empty() && !awaits_receipt && (!rpc_ || rpc_->is_idle());
}

[[gnu::noinline]] void Producer::start_waiting(Body body) {
  if (waiting_.empty()) meters_.blocked_instances.add(1, scheduler_.now());
  meters_.waiting.add(1, scheduler_.now());
  waiting_.push_back(body);
}

Body Producer::stop_waiting() {
  meters_.waiting.add(-1, scheduler_.now());
  if (waiting_.size() == 1) meters_.blocked_instances.add(-1, scheduler_.now());
  return waiting_.take_front();
}

[[gnu::noinline]] void Producer::pump() {
  if (process_.paused()) {
    if (!pump_timer_.armed()) pump_timer_.set(scheduler_.now());
    return;
  }
  while (can_publish()) {
    if (receipts_ && receipts_->retry_one()) continue;
    if (!can_send_new()) break;
    if (!waiting_.empty()) {
      const Body body = stop_waiting();
      recorder_.ledger().set_time_in_clients(body,
                                             {scheduler_.now() - recorder_.ledger()[body].born});
      send(body);
    } else if (is_unlimited_ && has_more_to_generate()) {
      send(generate());
    } else {
      break;
    }
  }
  if (channel_.free_at() > scheduler_.now() && !pump_timer_.armed()) {
    pump_timer_.set(channel_.free_at());
  }
  end_pumping();
}

void Producer::end_pumping() {
  const bool has_sent_all = !has_more_to_generate() && waiting_.empty();
  if (has_sent_all && receipts_) receipts_->flush();
  if (silence_) silence_->state_changed();
  if (!has_sent_all) return;
  const bool is_idle = (!receipts_ || receipts_->is_idle()) && (!rpc_ || rpc_->is_idle());
  if (is_stopping() && is_idle) finish_stopping();
}

}  // namespace brokersim
