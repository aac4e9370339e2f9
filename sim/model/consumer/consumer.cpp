#include "sim/model/consumer/consumer.hpp"

#include <functional>

#include "sim/model/consumer/consumer_group.hpp"
#include "sim/model/log/poll_loop.hpp"
#include "sim/model/reader/reader.hpp"

namespace brokersim {
namespace {

std::unique_ptr<Breaker> breaker_for(const ConsumerContext& context, Action on_trip) {
  const auto& spec = context.spec.breaker;
  return spec ? std::make_unique<Breaker>(context, *spec, on_trip) : nullptr;
}

}  // namespace

Consumer::Consumer(ConsumerGroup& group, std::uint32_t instance)
    : Client(group, instance),
      context_{scheduler_, recorder_,    services_,      process_,
               channel_,   group.spec(), group.meters(), {&group.meters(), instance}},
      concurrency_(group.spec().concurrency),
      is_plain_(!group.spec().blocking && !group.spec().poll && !group.spec().batch &&
                !group.spec().runs_as_jobs()),
      inbox_(context_, subscriptions_, call<&Consumer::hand_out_work>(this)),
      tools_{acknowledger_, on_success_, on_failure_, group.meters().workers.emplace_back().busy,
             group.resource()},
      first_worker_(*this, context_, tools_),
      breaker_(breaker_for(context_, call<&Client::stop, Client>(this))),
      on_success_(context_, acknowledger_, group.children(), breaker_.get()),
      acknowledger_(context_),
      group_(group),
      worker_meters_(group.meters().workers.back()),
      on_failure_(context_, acknowledger_, breaker_.get()),
      subscriptions_(context_, declarer_.get(), call<&Consumer::hand_out_work>(this)),
      grace_timer_(services_.environment, this) {
  keep_free(first_worker_);
  services_.hints.count_consumer();
  if (group.readers() == nullptr) return;
  if (group.log_group != nullptr) {
    const PollLoopTools tools{connection_, inbox_, call<&Consumer::hand_out_work>(this),
                              call<&Consumer::end_grace>(this)};
    reader_ = std::make_unique<PollLoop>(context_, tools, *group.log_group);
  } else {
    reader_ = std::make_unique<Reader>(
        context_, ReaderTools{connection_, subscriptions_, inbox_, acknowledger_}, *group.readers(),
        instance);
  }
  context_.reader = reader_.get();
}

std::uint64_t Consumer::copies_held() const {
  std::uint64_t copies =
      channel_.deliveries_on_the_way() + inbox_.size() + first_worker_.tasks_in_hand();
  for (const auto& worker : more_workers_) copies += worker->tasks_in_hand();
  return copies + (reader_ ? reader_->tasks_held() : 0);
}

void Consumer::begin_work() {
  count_as_present(1);
  if (breaker_) breaker_->instance_started();
}

void Consumer::wind_down() {
  channel_.set_busy_until(0);
  if (context_.spec.on_stop != OnStop::finish) stop_receiving();
  if (!is_draining()) inbox_.drop_all();
  if (reader_) reader_->wind_down();
  if (!has_work_to_finish()) return end_grace();
  grace_timer_.set_after(context_.spec.grace);
}

void Consumer::stop_receiving() {
  subscriptions_.cancel();
  // Deliveries may be on their way until the broker has answered.
  if (is_draining() && channel_.is_open()) channel_.await_answers();
}

void Consumer::all_answered() {
  if (reader_) reader_->all_answered();
  if (!is_draining()) return;
  inbox_.close();
  hand_out_work();
  if (!has_work_to_finish()) end_grace();
}

bool Consumer::has_work_to_finish() const {
  if (occupied_ > 0 || (reader_ && reader_->is_busy())) return true;
  return is_draining() && channel_.is_open() && (!inbox_.is_closed() || inbox_.size() > 0);
}

[[gnu::cold, gnu::noinline]] void Consumer::end_grace() {
  acknowledger_.flush();
  if (reader_) reader_->store_offsets();
  finish_stopping();
}

void Consumer::halt(bool crashed) {
  if (crashed) ++context_.meters.disconnects;
  grace_timer_.cancel();
  forget_deliveries();
  free_worker_ = nullptr;
  const auto abort = [this](Worker& worker) {
    worker.abort();
    keep_free(worker);
  };
  abort(first_worker_);
  for (const auto& worker : more_workers_) abort(*worker);
  for (; occupied_ > 0; --occupied_) {
    if (context_.spec.blocking) connection_.speak_again();
  }
  count_as_present(-1);
  inbox_.process_ended();
  if (reader_) reader_->process_ended(is_enabled());
  if (breaker_ && breaker_->take_trip()) {
    scheduler_.schedule(scheduler_.now() + breaker_->pause(), call<&Client::end_outage>(this));
  }
}

void Consumer::set_frozen(bool is_frozen) {
  if (reader_) reader_->set_frozen(is_frozen);
}

void Consumer::count_as_present(std::int64_t change) {
  context_.meters.instances.add(change, scheduler_.now());
  worker_meters_.present.add(change * context_.spec.concurrency, scheduler_.now());
}

std::size_t Consumer::setup_round_trips() const {
  return subscriptions_.setup_round_trips() + (reader_ ? reader_->setup_round_trips() : 0);
}

void Consumer::add_setup(std::vector<engine::Method>& methods) const {
  if (!reader_) return subscriptions_.add_setup(methods, nullptr);
  subscriptions_.add_setup(methods, std::bind_front(&ReaderPart::prepare, reader_.get()));
}

void Consumer::opened_at_broker() {
  if (reader_) reader_->opened_at_broker();
}

void Consumer::closed_at_broker() {
  if (reader_) reader_->closed_at_broker();
}

void Consumer::node_lost(bool is_lost) {
  if (reader_) reader_->node_lost(is_lost);
}

void Consumer::channel_opened() {
  services_.hints.watch(channel_.far_end().id(), *this);
  if (reader_) reader_->channel_opened();
  if (is_stopping() || (context_.spec.runs_as_jobs() && occupied_ > 0)) return stop_receiving();
  hand_out_work();
}

void Consumer::channel_lost() {
  ++context_.meters.disconnects;
  forget_deliveries();
  if (is_draining() && occupied_ == 0) grace_timer_.set_after(0);
}

void Consumer::forget_deliveries() {
  inbox_.drop_all();
  acknowledger_.channel_lost();
  subscriptions_.channel_lost();
  if (reader_) reader_->channel_lost();
}

[[gnu::flatten]] void Consumer::delivered(Task& task) {
  if (rarely(context_.reader != nullptr) && !reader_->receive(task)) return;
  inbox_.receive(task, scheduler_.now());
  if (usually(free_worker_ != nullptr) && usually(task.is_plain) &&
      usually(context_.spec.just_acks) && usually(is_running())) {
    inbox_.pass_on(task);
    return take_free_worker().begin_plain(task);
  }
  inbox_.add(task);
  if (!has_free_worker() && is_plain_ && is_running()) return;
  attend_to_delivery();
}

[[gnu::flatten]] void Consumer::delivered_ahead(Task& task, Time arrival) {
  inbox_.receive(task, arrival);
  if (rarely(!inbox_.add_early(task))) channel_.deliver_at(arrival, task);
}

[[gnu::noinline, gnu::flatten]] void Consumer::attend_to_delivery() {
  if (is_stopping() && !is_draining()) [[unlikely]] {
    return inbox_.drop_all();
  }
  if (polls()) subscriptions_.poll_answered(true);
  hand_out_work();
}

void Consumer::found_empty() {
  subscriptions_.poll_answered(false);
  hand_out_work();
}

[[gnu::cold, gnu::noinline]] void Consumer::add_worker() {
  keep_free(*more_workers_.emplace_back(std::make_unique<Worker>(*this, context_, tools_)));
}

[[gnu::noinline]] void Consumer::prepare_to_work() {
  if (context_.spec.blocking) connection_.fall_silent();
  if (context_.spec.runs_as_jobs()) subscriptions_.cancel();
}

void Consumer::hand_out_work() {
  while (has_free_worker() && inbox_.is_ready()) {
    if (free_worker_ == nullptr) add_worker();
    Worker& worker = take_free_worker();
    if (rarely(!is_plain_)) prepare_to_work();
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
  if (rarely(!is_plain_)) finish_work();
  if (is_stopping() && !has_work_to_finish()) return end_grace();
  hand_out_work();
}

[[gnu::noinline]] void Consumer::finish_work() {
  if (context_.spec.blocking) connection_.speak_again();
  if (!context_.spec.runs_as_jobs()) return;
  stop();
  group_.ended_jobs().push_back(this);
}

void Consumer::handler_crashed() {
  crash();
  scheduler_.schedule(scheduler_.now() + context_.spec.restart, call<&Client::end_outage>(this));
}

}  // namespace brokersim
