#include "sim/model/consumer/inbox.hpp"

#include <algorithm>
#include <tuple>

namespace brokersim {
namespace {

bool is_due_later(const Task* one, const Task* other) {
  return std::tie(one->due, one->tag) > std::tie(other->due, other->tag);
}

}  // namespace

Inbox::Inbox(const ConsumerContext& context, Action may_be_ready)
    : context_(context),
      batch_size_(context.spec.batch ? context.spec.batch->size : 1),
      may_be_ready_(may_be_ready),
      hold_timer_(context.process, this),
      batch_timer_(context.process, this) {}

void Inbox::add(Task& task) {
  context_.trace("received", task);
  task.received = task.due = context_.now();
  context_.meters.buffered.add(1, task.received);
  // Drawn ahead, so that the scheduler need not wait for it when the handling begins.
  task.handling_time = context_.handling_time(task);
  if (context_.recorder.ledger()[task.body].is_held) [[unlikely]] {
    return hold(task);
  }
  waiting_.push_back(task);
}

[[gnu::noinline]] Task* Inbox::take_batch() {
  TaskList batch;
  while (batch.size() < batch_size_ && !waiting_.empty()) batch.push_back(take_one());
  return batch.take_all();
}

Task& Inbox::take_one() {
  const Time now = context_.now();
  Task& task = waiting_.take_front();
  context_.meters.buffered.add(-1, now);
  context_.meters.buffer.record_wait(now - task.due);
  return task;
}

[[gnu::noinline]] void Inbox::drop_all() {
  context_.meters.buffered.add(-static_cast<std::int64_t>(size()), context_.now());
  for (Task* task : held_) waiting_.push_back(*task);
  held_.clear();
  hold_timer_.cancel();
  context_.lose(waiting_.take_all(), "let-go");
}

[[gnu::noinline]] bool Inbox::has_timed_out() {
  const Time deadline = waiting_.front().due + context_.spec.batch.value_or(BatchSpec{}).timeout;
  if (deadline <= context_.now()) return true;
  // Deadlines only move later, so a timer that is set will do.
  if (!batch_timer_.armed()) batch_timer_.set(deadline);
  return false;
}

[[gnu::noinline]] void Inbox::hold(Task& task) {
  Recorder& recorder = context_.recorder;
  task.due += context_.services.messages.of(task.body).hold(recorder.ledger().identity(task.body));
  if (task.due == task.received) return waiting_.push_back(task);
  if (held_.empty() || task.due < held_.front()->due) hold_timer_.set(task.due);
  held_.push_back(&task);
  std::ranges::push_heap(held_, is_due_later);
}

void Inbox::end_holds() {
  while (!held_.empty() && held_.front()->due <= context_.now()) {
    std::ranges::pop_heap(held_, is_due_later);
    waiting_.push_back(*held_.back());
    held_.pop_back();
  }
  if (!held_.empty()) hold_timer_.set(held_.front()->due);
  may_be_ready_();
}

}  // namespace brokersim
