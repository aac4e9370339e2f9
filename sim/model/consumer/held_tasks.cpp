#include "sim/model/consumer/held_tasks.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

namespace brokersim {
namespace {

bool is_due_later(const Task* one, const Task* other) {
  return std::tie(one->due, one->tag) > std::tie(other->due, other->tag);
}

}  // namespace

HeldTasks::HeldTasks(const ConsumerContext& context, Subscriptions& subscriptions,
                     std::function<void(Task&)> release, Action on_released)
    : context_(context),
      subscriptions_(subscriptions),
      release_(std::move(release)),
      on_released_(on_released),
      timer_(context.process, this) {}

std::size_t HeldTasks::size() const {
  std::size_t count = scheduled_.size();
  for (const auto& entry : buckets_) count += entry.second.size();
  return count;
}

void HeldTasks::add(Task& task) {
  task.due = due_time(task);
  if (task.due == task.received) return pass_rate_limit(task);
  if (scheduled_.empty() || task.due < scheduled_.front()->due) timer_.set(task.due);
  scheduled_.push_back(&task);
  std::ranges::push_heap(scheduled_, is_due_later);
  subscriptions_.widen_prefetch_by(scheduled_.size());
}

void HeldTasks::move_all_to(TaskList& list) {
  timer_.cancel();
  for (Task* task : scheduled_) list.push_back(*task);
  scheduled_.clear();
  for (auto& entry : buckets_) {
    each_task(entry.second.take_all(), [&](Task& task) { list.push_back(task); });
  }
}

void HeldTasks::refill_buckets() {
  for (auto& entry : buckets_) entry.second.refill();
}

Time HeldTasks::due_time(const Task& task) const {
  const Ledger& ledger = context_.recorder.ledger();
  const MessageClass& messages = context_.services.messages.of(task.body);
  const Identity identity = ledger.identity(task.body);
  return std::max({task.received + messages.hold(identity),
                   ledger.made_at(task.body) + messages.due_in(identity),
                   ledger.end_of_countdown(task.body, task.queue)});
}

void HeldTasks::end_holds() {
  while (!scheduled_.empty() && scheduled_.front()->due <= context_.now()) {
    std::ranges::pop_heap(scheduled_, is_due_later);
    pass_rate_limit(*scheduled_.back());
    scheduled_.pop_back();
  }
  if (!scheduled_.empty()) timer_.set(scheduled_.front()->due);
  subscriptions_.widen_prefetch_by(scheduled_.size());
  on_released_();
}

void HeldTasks::pass_rate_limit(Task& task) {
  const MessageClass& messages = context_.services.messages.of(task.body);
  const std::optional<double> rate = messages.rate_limit();
  if (!rate) return release_(task);
  const Action on_token = call<&HeldTasks::token_arrived>(this, messages.number());
  TokenBucket& bucket =
      buckets_.try_emplace(messages.number(), context_, *rate, on_token).first->second;
  bucket.add(task);
  use_tokens(bucket);
}

void HeldTasks::use_tokens(TokenBucket& bucket) {
  while (Task* task = bucket.take()) {
    task->due = context_.now();
    release_(*task);
  }
}

void HeldTasks::token_arrived(std::uint32_t message_class) {
  use_tokens(buckets_.at(message_class));
  on_released_();
}

}  // namespace brokersim
