#include "sim/model/consumer/inbox.hpp"

#include <cstdint>

namespace brokersim {

Inbox::Inbox(const ConsumerContext& context, Subscriptions& subscriptions, Action may_be_ready)
    : context_(context),
      batch_size_(context.spec.batch ? context.spec.batch->size : 1),
      subscriptions_(subscriptions),
      may_be_ready_(may_be_ready),
      batch_timer_(context.process, this) {
  // A consumer that polls keeps to the order as it fetches.
  if (context.spec.queue_order == QueueOrder::listed && !context.spec.poll) {
    order_ = std::make_unique<ListedOrder>(context.spec.queues.size());
  }
}

void Inbox::receive(Task& task, Time arrival) const {
  context_.trace("received", task);
  const bool is_unusual = rarely(task.earlier_deliveries != 0) ||
                          (rarely(task.has_rare_members) && task.reply_to != engine::Symbol{}) ||
                          rarely(context_.recorder.ledger()[task.body].is_held);
  // Drawn ahead, so that the scheduler need not wait for it when the handling begins.
  task.handling_time = context_.handling_time(task);
  task.received = task.due = arrival;
  task.is_plain = !is_unusual && usually(task.handling_time > 0);
}

void Inbox::add(Task& task) {
  count(1, task.received);
  if (rarely(!task.is_plain) && context_.recorder.ledger()[task.body].is_held) return hold(task);
  if (rarely(order_ != nullptr)) return enqueue(task);
  waiting_.push_back(task);
}

bool Inbox::add_early(Task& task) {
  Level& buffered = context_.meters.buffered;
  // The broker's clock is at most one hop ahead of the clients'.
  const Time clock = context_.now() - context_.scheduler.latency();
  if (rarely(!task.is_plain) || rarely(held_ != nullptr) ||
      !context_.recorder.early_deliveries().add(buffered, task.received, clock)) {
    return false;
  }
  buffered.add_early(1, task.received);
  waiting_.push_back(task);
  return true;
}

void Inbox::count(std::int64_t change, Time now) const {
  Level& buffered = context_.meters.buffered;
  buffered.add(change, now,
               [&] { return context_.recorder.early_deliveries().on_their_way(buffered, now); });
}

void Inbox::add_buffered(Task& task) {
  const Time received = task.received;
  context_.meters.buffered.add(-1, context_.now());
  receive(task, context_.now());
  add(task);
  task.received = received;
  if (!context_.recorder.ledger()[task.body].is_held) task.due = received;
}

[[gnu::noinline]] Task* Inbox::take_batch() {
  TaskList batch;
  while (batch.size() < batch_size_ && !waiting_.empty()) batch.push_back(take_one(context_.now()));
  return batch.take_all();
}

Task& Inbox::take_one(Time now) {
  Task& task = waiting_.take_front();
  count(-1, now);
  context_.recorder.readings().add_wait(context_.meters.buffer, now - task.due);
  return task;
}

[[gnu::noinline]] void Inbox::drop_all() {
  count(-static_cast<std::int64_t>(size()), context_.now());
  if (held_) held_->move_all_to(waiting_);
  is_closed_ = false;
  context_.lose(waiting_.take_all(), "let-go");
}

void Inbox::drop_from(QueueId queue) {
  TaskList held;
  if (held_) held_->move_all_to(held);
  TaskList dropped;
  each_task(waiting_.take_all(),
            [&](Task& task) { task.queue == queue ? dropped.push_back(task) : enqueue(task); });
  each_task(held.take_all(),
            [&](Task& task) { task.queue == queue ? dropped.push_back(task) : hold(task); });
  context_.meters.buffered.add(-static_cast<std::int64_t>(dropped.size()), context_.now());
  context_.lose(dropped.take_all(), "let-go");
}

void Inbox::process_ended() {
  if (held_) held_->refill_buckets();
}

[[gnu::noinline]] bool Inbox::has_timed_out() {
  if (is_closed_) return true;
  const Time deadline = waiting_.front().due + context_.spec.batch.value_or(BatchSpec{}).timeout;
  if (deadline <= context_.now()) return true;
  // Deadlines only move later, so a timer that is set will do.
  if (!batch_timer_.armed()) batch_timer_.set(deadline);
  return false;
}

[[gnu::noinline]] void Inbox::hold(Task& task) {
  if (!held_) {
    held_ = std::make_unique<HeldTasks>(
        context_, subscriptions_, [this](Task& due) { enqueue(due); }, may_be_ready_);
  }
  held_->add(task);
}

[[gnu::noinline]] void Inbox::enqueue(Task& task) {
  if (!order_) return waiting_.push_back(task);
  order_->insert(waiting_, task,
                 subscriptions_.place_of(context_.services.queues.source_of(task.queue)));
}

}  // namespace brokersim
