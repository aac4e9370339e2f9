#include "sim/metrics/recorder.hpp"

#include <utility>

#include "sim/metrics/streams/stream_ledger.hpp"

namespace brokersim {

using engine::Place;
using engine::RemovalReason;

namespace {

template <typename Id, typename T>
void put_at(std::vector<T*>& table, Id id, T& entry) {
  if (table.size() <= index_of(id)) table.resize(index_of(id) + 1);
  table[index_of(id)] = &entry;
}

const char* step_name(RemovalReason reason) {
  switch (reason) {
    case RemovalReason::acked: return "acked";
    case RemovalReason::expired: return "expired";
    case RemovalReason::overflowed: return "dropped";
    case RemovalReason::rejected: return "rejected";
    case RemovalReason::delivery_limit: return "over-delivery-limit";
    case RemovalReason::purged: return "purged";
    case RemovalReason::deleted: return "deleted";
    case RemovalReason::lost: return "wiped";
  }
  return "";
}

}  // namespace

Recorder::Recorder(const Scheduler& scheduler, Meters meters, std::uint64_t live_limit,
                   StepListener listener)
    : scheduler_(scheduler),
      meters_(std::move(meters)),
      ledger_(*this, live_limit),
      sampler_(meters_),
      listener_(std::move(listener)) {}

Recorder::~Recorder() = default;

std::optional<Time> Recorder::take_last_completion() {
  const Time last = std::exchange(last_completion_, kNever);
  return last < kNever ? std::optional(last) : std::nullopt;
}

void Recorder::watch(QueueId queue, QueueMeters& meters) { put_at(queues_, queue, meters); }

void Recorder::watch(engine::ExchangeId exchange, ExchangeMeters& meters) {
  put_at(exchanges_, exchange, meters);
}

std::uint32_t Recorder::add_sender(ProducerMeters& meters, std::uint32_t instance,
                                   const Lineage& lineage) {
  ledger_.add_sender(lineage);
  readings_.add_sender();
  senders_.push_back({&meters, instance});
  return static_cast<std::uint32_t>(senders_.size() - 1);
}

void Recorder::succeeded(const Success& success, Job& job, const Handler& handler) {
  if (std::exchange(job.fate, Fate::completed) >= Fate::moved) [[unlikely]] {
    ++meters_.total.duplicates.count;
    return trace("duplicate", success.body, job.queue, &handler);
  }
  trace("completed", success.body, job.queue, &handler);
  count_completion(success, ledger_[success.body], job.queue, *handler.meters);
}

void Recorder::count_completion(const Success& success, const MessageRecord& message, QueueId queue,
                                ConsumerMeters& consumer) {
  const Time now = last_completion_ = scheduler_.now();
  readings_.add({senders_[message.sender].meters,
                 &consumer,
                 now - message.born,
                 success.spent,
                 {message.sequence, message.sender, queue, success.routing_key},
                 success.is_last_stage});
}

void Recorder::ended_badly(Body body, QueueId queue, Fate fate) {
  if (fate == Fate::discarded) {
    ++producer_of(body).discarded.count;
    trace("discarded", body, queue);
  } else if (fate == Fate::unroutable) {
    ++meters_.total.unroutable;
    trace("unroutable", body, queue);
  } else {
    ++meters_.total.lost.count;
    if (queue != kNone<QueueId>) ++meters_of(queue).lost.count;
    if (ledger_[body].confirmed) ++meters_.total.lost_confirmed.count;
    trace("lost", body, queue);
  }
}

void Recorder::passed(engine::ExchangeId exchange, Body body, engine::RoutingOutcome outcome) {
  ExchangeMeters* meters = meters_of(exchange);
  if (meters == nullptr) return;
  switch (outcome) {
    case engine::RoutingOutcome::routed: ++meters->routed; return trace("routed", body, meters);
    case engine::RoutingOutcome::alternate:
      ++meters->alternate;
      return trace("to-alternate", body, meters);
    case engine::RoutingOutcome::unroutable:
      ++meters->unroutable;
      return trace("unmatched", body, meters);
  }
}

void Recorder::unroutable(Body body) {
  if (!is_reply(body)) ledger_.found_no_queue(body);
}

void Recorder::enqueued(QueueId queue, Body body) {
  if (is_reply(body)) return;
  QueueMeters& meters = meters_of(queue);
  ++meters.enqueued;
  ++meters.ever_enqueued;
  meters.ready.add(1, scheduler_.now());
  ledger_.copy_entered(body, queue);
  trace("enqueued", body, queue);
}

void Recorder::dispatched(QueueId queue, Body body, Duration waited, bool redelivered) {
  if (is_reply(body)) return;
  QueueMeters& meters = meters_of(queue);
  ++meters.delivered;
  if (rarely(redelivered)) ++meters.redelivered;
  readings_.add_wait(meters.wait, waited);
  meters.ready.add(-1, scheduler_.now());
  meters.unacked.add(1, scheduler_.now());
  ledger_.copy_received(body, queue);
  if (is_tracing()) trace(redelivered ? "redelivered" : "delivered", body, queue);
}

[[gnu::flatten]] void Recorder::passed_through(QueueId queue, Body body) {
  if (!is_first_job(body, kNone<QueueId>)) return pass_in_steps(queue, body);
  ledger_.copy_entered(body, queue);
  ledger_.copy_received(body, queue);
  QueueMeters& meters = meters_of(queue);
  ++meters.enqueued;
  ++meters.ever_enqueued;
  ++meters.delivered;
  meters.wait.record_wait(0);
  meters.unacked.add(1, scheduler_.now());
}

[[gnu::noinline]] void Recorder::pass_in_steps(QueueId queue, Body body) {
  Observer::passed_through(queue, body);
}

void Recorder::requeued(QueueId queue, Body body) {
  if (is_reply(body)) return;
  QueueMeters& meters = meters_of(queue);
  meters.unacked.add(-1, scheduler_.now());
  meters.ready.add(1, scheduler_.now());
  ledger_.copy_requeued(body, queue);
  trace("requeued", body, queue);
}

void Recorder::recovered(QueueId queue, Body body) {
  if (is_reply(body)) return;
  meters_of(queue).ready.add(1, scheduler_.now());
  ledger_.copy_kept(body, queue);
  ledger_.copy_requeued(body, queue);
  trace("recovered", body, queue);
}

[[gnu::flatten]] void Recorder::acked(QueueId queue, Body body) {
  is_first_job(body, queue) ? count_ack(queue, body) : ack_in_steps(queue, body);
}

[[gnu::noinline]] void Recorder::ack_in_steps(QueueId queue, Body body) {
  if (is_reply(body)) return;
  trace("acked", body, queue);
  count_ack(queue, body);
}

void Recorder::count_ack(QueueId queue, Body body) {
  QueueMeters& meters = meters_of(queue);
  ++meters.acked;
  meters.unacked.add(-1, scheduler_.now());
  ledger_.copy_left(body, queue);
}

void Recorder::removed(const engine::Removal& removal) {
  if (removal.reason == RemovalReason::acked) return acked(removal.queue, removal.body);
  if (is_reply(removal.body)) return;
  trace(step_name(removal.reason), removal.body, removal.queue);
  QueueMeters& meters = meters_of(removal.queue);
  if (removal.from == Place::arriving) {
    ledger_.copy_entered(removal.body, removal.queue);
    ledger_.copy_refused(removal.body, removal.queue, scheduler_.now());
  } else {
    (removal.from == Place::ready ? meters.ready : meters.unacked).add(-1, scheduler_.now());
  }
  Fate fate = removal.dead_lettering ? Fate::dead_letter : Fate::discarded;
  switch (removal.reason) {
    case RemovalReason::expired:
      ++meters.expired;
      if (removal.dead_lettering) {
        producer_of(removal.body).lateness.record(scheduler_.now() - removal.due);
      }
      break;
    case RemovalReason::overflowed: ++meters.dropped; break;
    case RemovalReason::rejected:
    case RemovalReason::delivery_limit: ++meters.rejected; break;
    case RemovalReason::lost: fate = Fate::lost; break;
    case RemovalReason::acked:
    case RemovalReason::purged:
    case RemovalReason::deleted: break;
  }
  ledger_.expect_fate(removal.body, removal.queue, fate);
  if (removal.dead_lettering) return ledger_.dead_letter_made(removal.body);
  ledger_.copy_left(removal.body, removal.queue);
}

void Recorder::held(const engine::Copy& copy) {
  if (is_reply(copy.body)) return;
  if (copy.place == Place::transit) return ledger_.copy_entered(copy.body, copy.queue);
  if (copy.place == Place::stale) return ledger_.copy_kept(copy.body, copy.queue);
  ledger_.claim(copy.body);
  if (copy.place != Place::delay) return trace("uncommitted", copy.body);
  ledger_.entered_delay(copy.body);
  ExchangeMeters* meters = meters_of(copy.exchange);
  meters->delayed.add(1, scheduler_.now());
  trace("delayed", copy.body, meters);
}

void Recorder::released(const engine::Copy& copy, bool went_on) {
  if (is_reply(copy.body)) return;
  if (copy.place == Place::transit || copy.place == Place::stale) {
    if (!went_on) ledger_.expect_fate(copy.body, copy.queue, Fate::lost);
    return ledger_.copy_left(copy.body, copy.queue);
  }
  if (copy.place == Place::dead_letter) {
    if (went_on) ++meters_of(copy.queue).dead_lettered;
    return ledger_.dead_letter_left(copy.body, copy.queue, went_on, scheduler_.now());
  }
  if (copy.place == Place::delay) {
    meters_of(copy.exchange)->delayed.add(-1, scheduler_.now());
    // Each message has a timer of its own there, so none is ever late.
    if (went_on) producer_of(copy.body).lateness.record(0);
  }
  ledger_.release(copy.body);
}

void Recorder::delivery_lost(Body body, QueueId queue) {
  if (is_reply(body)) return;
  ledger_.expect_fate(body, queue, Fate::lost);
  ledger_.copy_dropped(body, queue);
}

StreamLedger& Recorder::streams() {
  if (!streams_) streams_ = std::make_unique<StreamLedger>(*this);
  return *streams_;
}

void Recorder::appended(const engine::StreamEntry& entry) {
  streams().appended(entry.queue, entry.body, entry.offset);
}

void Recorder::read(const engine::StreamEntry& entry, engine::ConsumerId /*consumer*/) {
  streams().read(entry.queue, entry.body, now() - entry.time);
}

void Recorder::credited(QueueId queue, engine::ConsumerId /*reader*/, std::uint32_t count,
                        bool acked) {
  QueueMeters& meters = meters_of(queue);
  meters.unacked.add(-std::int64_t{count}, now());
  if (acked) meters.acked += count;
}

void Recorder::trimmed(const engine::StreamEntry& entry, RemovalReason reason) {
  streams().trimmed(entry.queue, entry.body, entry.offset, reason);
}

void Recorder::reading_settled(Body body, Job& job) { streams_->job_settled(body, job); }

void Recorder::count_unread(Unfinished& found, Time now) const {
  if (streams_) streams_->count_unread(found, now);
}

ExchangeMeters* Recorder::meters_of(engine::ExchangeId exchange) {
  return index_of(exchange) < exchanges_.size() ? exchanges_[index_of(exchange)] : nullptr;
}

void Recorder::trace(const char* what, Body body, const ExchangeMeters* exchange) {
  if (is_tracing()) send_step(what, body, kNone<QueueId>, nullptr, exchange);
}

[[gnu::noinline]] void Recorder::send_step(const char* what, Body body, QueueId queue,
                                           const Handler* handler, const ExchangeMeters* exchange,
                                           const RelayMeters* relay) {
  if (is_reply(body)) return;
  const Identity message = ledger_.identity(body);
  Step step{.at = scheduler_.now(), .what = what};
  if (exchange != nullptr) step.exchange = exchange->id;
  if (relay != nullptr) step.relay = relay->id;
  step.producer = senders_[message.sender].meters->id;
  step.producer_instance = senders_[message.sender].instance;
  step.sequence = message.sequence;
  step.child_of = child_of_[message.message_class];
  step.record = static_cast<std::uint32_t>(index_of(body));
  if (queue != kNone<QueueId>) step.queue = meters_of(queue).id;
  if (handler != nullptr) {
    step.consumer = handler->meters->id;
    step.consumer_instance = handler->instance;
  }
  listener_(step);
}

}  // namespace brokersim
