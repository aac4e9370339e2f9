#include "sim/model/consumer/worker.hpp"

#include "sim/model/consumer/consumer.hpp"

namespace brokersim {

Worker::Worker(Consumer& consumer, const ConsumerContext& context, const WorkerTools& tools)
    : handling_timer_(context.process, this),
      consumer_(consumer),
      context_(context),
      busy_workers_(tools.busy_workers),
      is_alone_(context.spec.concurrency == 1),
      tools_(tools),
      retry_timer_(context_.process, this),
      redelivery_timer_(context_.process, this) {}

std::size_t Worker::tasks_in_hand() const {
  std::size_t count = 0;
  each_task(tasks_, [&](const Task&) { ++count; });
  return count;
}

void Worker::take_from(Inbox& inbox) {
  tasks_ = inbox.take();
  tools_.acknowledger.taken(tasks_);
  taken_at_ = context_.now();
  attempt_ = 0;
  if (rarely(tasks_->earlier_deliveries > 0) && context_.spec.fails_redeliveries) {
    return redelivery_timer_.set(taken_at_);
  }
  begin_attempt();
}

void Worker::fail_redelivery() {
  const Verdict verdict = tools_.on_failure.refuse(*tasks_);
  if (verdict == Verdict::done) context_.services.tasks.release(*std::exchange(tasks_, nullptr));
  proceed(verdict);
}

void Worker::abort() {
  handling_timer_.cancel();
  retry_timer_.cancel();
  redelivery_timer_.cancel();
  if (is_handling_) {
    stop_handling();
    if (tools_.resource != nullptr) tools_.resource->release(*this);
  }
  context_.lose(std::exchange(tasks_, nullptr), "interrupted");
}

void Worker::begin_attempt() {
  ++attempt_;
  is_handling_ = true;
  began_at_ = context_.now();
  busy_workers_.add(1, began_at_);
  if (context_.recorder.is_tracing()) [[unlikely]] {
    trace_handling();
  }
  if (tools_.resource != nullptr) [[unlikely]] {
    return tools_.resource->request(*this);
  }
  handling_timer_.set(began_at_ + handling_time());
}

[[gnu::cold, gnu::noinline]] void Worker::trace_handling() const {
  each_task(tasks_, [&](const Task& task) { context_.trace("handling", task); });
}

// Without a slot the handling is bound to fail. Like any failure it takes its full time, unless
// the worker has already spent its timeout waiting.
void Worker::answered(Resource::Answer answer) {
  handling_timer_.set_after(answer == Resource::Answer::timed_out ? 0 : handling_time());
}

Duration Worker::handling_time() const {
  const Task& first = *tasks_;
  const bool is_drawn =
      first.next == nullptr && attempt_ == 1 && first.received > context_.spec.retimed_at;
  return rarely(!is_drawn) ? draw_handling_time() : first.handling_time;
}

[[gnu::noinline]] Duration Worker::draw_handling_time() const {
  Duration further_work = 0;
  each_task(tasks_->next, [&](const Task& task) {
    further_work = std::min(further_work + context_.recorder.ledger()[task.body].work, kNever);
  });
  return context_.handling_time(*tasks_, further_work);
}

bool Worker::fails(const Task& task, const Job& job) const {
  Recorder& recorder = context_.recorder;
  const MessageRecord& message = recorder.ledger()[task.body];
  return (rarely(message.may_fail) &&
          context_.services.messages.of(task.body).must_fail(message, job.handlings)) ||
         (rarely(context_.spec.failure_chance > 0) && fails_by_chance(task));
}

[[gnu::noinline]] bool Worker::fails_by_chance(const Task& task) const {
  return context_.random_for(task, for_failure).chance(context_.spec.failure_chance);
}

void Worker::stop_handling() {
  is_handling_ = false;
  busy_workers_.add(-1, context_.now());
}

[[gnu::flatten]] void Worker::end_attempt() {
  Task& task = *tasks_;
  MessageRecord& message = context_.recorder.ledger()[task.body];
  usually(is_plain_success(task, message)) ? end_plain_success(task, message) : end_in_steps();
}

bool Worker::is_plain_success(const Task& task, const MessageRecord& message) const {
  return usually(task.is_plain) && usually(context_.spec.just_acks) &&
         usually(consumer_.is_running()) && usually(context_.channel.owns(task)) &&
         usually(message.is_plain_job(task.queue)) &&
         (usually(!(context_.spec.failure_chance > 0)) || !fails_by_chance(task));
}

/// What end_in_steps() does in the commonest case, with the ack moved to the end so that the broker
/// can take it at once. A traced run never comes here, and a test holds the two to equal results.
void Worker::end_plain_success(Task& task, MessageRecord& message) {
  Scheduler& scheduler = context_.scheduler;
  const Time now = scheduler.now();
  const engine::DeliveryTag tag = task.tag;
  context_.recorder.readings().add(context_.meters.service, now - began_at_);
  Ledger::complete_plain_job(message);
  const ClientTime spent{.in_buffer = taken_at_ - task.received, .in_handling = now - taken_at_};
  context_.recorder.count_completion({task.body, task.routing_key, spent}, message, task.queue,
                                     context_.meters);
  context_.services.tasks.release(task);
  tasks_ = nullptr;

  const Task* next = consumer_.inbox().next();
  if (next == nullptr) {
    stop_handling();
    consumer_.worker_is_idle(*this);
  } else if (usually(next->is_plain) && usually(scheduler.has_fixed_hops()) &&
             usually(next->received > context_.spec.retimed_at)) {
    take_plain(consumer_.inbox().take_one(now), now);
  } else {
    return ack_and_go_on(tag);
  }
  context_.channel.ack_last(scheduler, tag);
}

void Worker::begin_plain(Task& task) {
  is_handling_ = true;
  busy_workers_.add(1, task.received);
  take_plain(task, task.received);
}

void Worker::take_plain(Task& task, Time now) {
  tasks_ = &task;
  taken_at_ = began_at_ = now;
  attempt_ = 1;
  const Time end = now + task.handling_time;
  if (usually(is_alone_)) context_.channel.set_busy_until(end);
  handling_timer_.set(end);
}

[[gnu::noinline]] void Worker::ack_and_go_on(engine::DeliveryTag tag) {
  stop_handling();
  context_.channel.settle({tag});
  consumer_.worker_is_free(*this);
}

[[gnu::noinline, gnu::flatten]] void Worker::end_in_steps() {
  stop_handling();
  context_.recorder.readings().add(context_.meters.service, context_.now() - began_at_);
  const bool resource_failed =
      rarely(tools_.resource != nullptr) && !tools_.resource->release(*this);
  if (tasks_->next != nullptr) [[unlikely]] {
    return end_batch(resource_failed);
  }
  const Verdict verdict = end_task(*tasks_, resource_failed);
  if (verdict == Verdict::done) context_.services.tasks.release(*std::exchange(tasks_, nullptr));
  proceed(verdict);
}

[[gnu::noinline]] void Worker::end_batch(bool resource_failed) {
  Verdict worst = Verdict::done;
  TaskList left;
  each_task(tasks_, [&](Task& task) {
    const Verdict verdict = end_task(task, resource_failed);
    worst = std::max(worst, verdict);
    verdict == Verdict::done ? context_.services.tasks.release(task) : left.push_back(task);
  });
  tasks_ = left.take_all();
  proceed(worst);
}

Worker::Verdict Worker::end_task(const Task& task, bool resource_failed) {
  Job& job = context_.recorder.ledger().job(task.body, task.queue);
  const bool failed = resource_failed || fails(task, job);
  ++job.handlings;
  if (failed) [[unlikely]] {
    return tools_.on_failure.apply(task, attempt_);
  }
  tools_.on_success.apply(task, job, taken_at_);
  return Verdict::done;
}

void Worker::proceed(Verdict verdict) {
  if (verdict != Verdict::done) [[unlikely]] {
    return retry_or_crash(verdict);
  }
  consumer_.worker_is_free(*this);
}

[[gnu::noinline]] void Worker::retry_or_crash(Verdict verdict) {
  if (verdict == Verdict::crash) return consumer_.handler_crashed();
  retry_timer_.set_after(tools_.on_failure.pause(*tasks_, attempt_));
}

}  // namespace brokersim
