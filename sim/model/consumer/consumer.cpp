#include "sim/model/consumer/consumer.hpp"

#include "sim/model/consumer/consumer_group.hpp"

namespace brokersim {

Consumer::Consumer(ConsumerGroup& group, std::uint32_t instance)
    : Client(group, instance),
      context_{scheduler_, recorder_,    services_,      process_,
               channel_,   group.spec(), group.meters(), {&group.meters(), instance}},
      tools_{acknowledger_, on_success_, on_failure_, group.meters().workers.emplace_back().busy,
             group.resource()},
      on_success_(context_, acknowledger_, group.children()),
      concurrency_(group.spec().concurrency),
      is_plain_(!group.spec().blocking && !group.spec().poll && !group.spec().batch),
      acknowledger_(context_),
      inbox_(context_, call<&Consumer::hand_out_work>(this)),
      worker_meters_(group.meters().workers.back()),
      on_failure_(context_, acknowledger_),
      subscriptions_(context_, declarer_.get(), call<&Consumer::hand_out_work>(this)),
      grace_timer_(services_.environment, this) {
  services_.hints.count_consumer();
}

std::uint64_t Consumer::copies_held() const {
  std::uint64_t copies = channel_.deliveries_on_the_way() + inbox_.size();
  for (const auto& worker : workers_) copies += worker->tasks_in_hand();
  return copies;
}

void Consumer::begin_work() { count_as_present(1); }

void Consumer::wind_down() {
  subscriptions_.cancel();
  inbox_.drop_all();
  if (occupied_ == 0) return end_grace();
  grace_timer_.set_after(context_.spec.grace);
}

[[gnu::cold, gnu::noinline]] void Consumer::end_grace() {
  acknowledger_.flush();
  finish_stopping();
}

void Consumer::halt(bool crashed) {
  if (crashed) ++context_.meters.disconnects;
  grace_timer_.cancel();
  forget_deliveries();
  free_worker_ = nullptr;
  for (const auto& worker : workers_) {
    worker->abort();
    keep_free(*worker);
  }
  for (; occupied_ > 0; --occupied_) {
    if (context_.spec.blocking) connection_.speak_again();
  }
  count_as_present(-1);
}

void Consumer::count_as_present(std::int64_t change) {
  context_.meters.instances.add(change, scheduler_.now());
  worker_meters_.present.add(change * context_.spec.concurrency, scheduler_.now());
}

std::size_t Consumer::setup_round_trips() const { return subscriptions_.setup_round_trips(); }

void Consumer::channel_opened() {
  services_.hints.watch(channel_.far_end().id(), *this);
  if (is_stopping()) return subscriptions_.cancel();
  hand_out_work();
}

void Consumer::channel_lost() {
  ++context_.meters.disconnects;
  forget_deliveries();
}

void Consumer::forget_deliveries() {
  inbox_.drop_all();
  acknowledger_.channel_lost();
  subscriptions_.channel_lost();
}

[[gnu::flatten]] void Consumer::delivered(Task& task) {
  inbox_.add(task);
  if (!has_free_worker() && is_plain_ && is_running()) return;
  attend_to_delivery();
}

[[gnu::noinline, gnu::flatten]] void Consumer::attend_to_delivery() {
  if (is_stopping()) [[unlikely]] {
    return inbox_.drop_all();
  }
  if (polls()) subscriptions_.poll_answered(true);
  hand_out_work();
}

void Consumer::found_empty() {
  subscriptions_.poll_answered(false);
  hand_out_work();
}

[[gnu::cold, gnu::noinline]] void Consumer::hire_worker() {
  keep_free(*workers_.emplace_back(std::make_unique<Worker>(*this, context_, tools_)));
}

void Consumer::hand_out_work() {
  while (has_free_worker() && inbox_.is_ready()) {
    if (free_worker_ == nullptr) hire_worker();
    Worker& worker = *std::exchange(free_worker_, free_worker_->next_free);
    ++occupied_;
    if (context_.spec.blocking) connection_.fall_silent();
    worker.take_from(inbox_);
  }
  if (polls() && has_free_worker() && is_running()) subscriptions_.poll();
}

void Consumer::worker_is_free(Worker& worker) {
  if (is_plain_ && inbox_.is_ready()) [[likely]] {
    return worker.take_from(inbox_);
  }
  keep_free(worker);
  --occupied_;
  if (context_.spec.blocking) connection_.speak_again();
  if (is_stopping() && occupied_ == 0) return end_grace();
  hand_out_work();
}

[[gnu::noinline]] void Consumer::handler_crashed() {
  crash();
  scheduler_.schedule(scheduler_.now() + context_.spec.restart, call<&Client::end_outage>(this));
}

}  // namespace brokersim
