#include "sim/metrics/ledger.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "engine/core/invariant.hpp"
#include "sim/metrics/limit_exceeded.hpp"

namespace brokersim {

Body Ledger::create(std::uint32_t sender, std::uint64_t sequence, Time born) {
  const Body body = records_.acquire();
  // Slots are reused, so a slot's number is less than the most messages ever alive at once.
  if (index_of(body) >= live_limit_) [[unlikely]] {
    too_many_messages();
  }
  MessageRecord& record = *std::construct_at(&records_[body]);
  record.born = born;
  record.sequence = sequence & 0xffff'ffff'ffff;
  record.sender = sender;
  record.claims = 1;
  return body;
}

Body Ledger::create_child(const Identity& identity, Time made_at) {
  const Body body = create(identity.sender, identity.sequence, identity.born);
  records_[body].work = identity.work;
  records_[body].is_child = true;
  extras_of(body).lineage = {identity.key, identity.message_class};
  extras_of(body).made_at = made_at;
  return body;
}

Body Ledger::create_real(const Identity& identity, std::shared_ptr<const Payload> payload) {
  const Body body = create_child(identity, identity.born);
  extras_of(body).payload = std::move(payload);
  return body;
}

std::shared_ptr<const Payload> Ledger::payload(Body body) const {
  const ExtrasId id = records_[body].extras;
  return id != kNone<ExtrasId> ? extras_[id].payload : nullptr;
}

const Lineage& Ledger::lineage_of(Body body) const {
  const MessageRecord& record = records_[body];
  if (record.is_child) [[unlikely]] {
    return extras_[record.extras].lineage;
  }
  return senders_[record.sender];
}

Identity Ledger::identity(Body body) const {
  const MessageRecord& record = records_[body];
  const auto [origin, message_class] = lineage_of(body);
  const RandomKey key = record.is_child ? origin : origin.with(record.sequence);
  return {record.born, key, record.work, record.sequence, record.sender, message_class};
}

bool Ledger::is_alive(Body body) const {
  const MessageRecord& record = records_[body];
  return record.claims > 0 || !record.first_job.settled ||
         (record.extras != kNone<ExtrasId> && extras_[record.extras].unsettled_jobs > 0);
}

void Ledger::release(Body body) {
  MessageRecord& record = records_[body];
  invariant(record.claims > 0, "a claim on a message is released once");
  if (--record.claims > 0) return;
  const bool lives_on_in_one_queue = record.first_job.has_copies() &&
                                     record.extras == kNone<ExtrasId> &&
                                     record.transit == Fate::forwarded;
  if (!lives_on_in_one_queue) [[unlikely]] {
    settle_unclaimed(body);
  }
}

[[gnu::noinline]] void Ledger::settle_unclaimed(Body body) {
  MessageRecord& record = records_[body];

  if (record.transit != Fate::forwarded) [[unlikely]] {
    listener_.ended_badly(body, kNone<QueueId>,
                          record.transit == Fate::open ? Fate::lost : record.transit);
    record.transit = Fate::forwarded;
  }
  each_job(*this, body, [&](Job& job) {
    if (!job.has_copies()) stop_awaiting_confirm(body, job, false);
    if (!job.has_copies() && !job.settled && !job.awaits_dead_letter) settle(body, job);
  });
  free_if_dead(body);
}

Job& Ledger::job(Body body, QueueId queue) {
  Job* found = find_job(body, queue);
  invariant(found != nullptr, "a copy belongs to a job");
  return *found;
}

Job* Ledger::find_job(Body body, QueueId queue) {
  MessageRecord& record = records_[body];
  if (record.first_job.queue == queue) [[likely]] {
    return &record.first_job;
  }
  return find_later_job(record, queue);
}

[[gnu::noinline]] Job* Ledger::find_later_job(const MessageRecord& record, QueueId queue) {
  if (record.extras == kNone<ExtrasId>) return nullptr;
  std::vector<Job>& jobs = extras_[record.extras].jobs;
  const auto found = std::ranges::lower_bound(jobs, queue, {}, &Job::queue);
  return found != jobs.end() && found->queue == queue ? &*found : nullptr;
}

void Ledger::copy_entered(Body body, QueueId queue) {
  if (++copies_in_broker_ > live_limit_) [[unlikely]] {
    too_many_messages();
  }
  MessageRecord& record = records_[body];
  record.transit = Fate::forwarded;
  if (record.has_been_queued()) [[unlikely]] {
    return another_copy_entered(body, queue);
  }
  record.first_job.queue = queue;
  record.first_job.copies_in_broker = 1;
  record.first_job.settled = false;
}

void Ledger::another_copy_entered(Body body, QueueId queue) {
  Job* job = find_job(body, queue);
  if (job == nullptr) {
    std::vector<Job>& jobs = extras_of(body).jobs;
    job = &*jobs.insert(std::ranges::lower_bound(jobs, queue, {}, &Job::queue), {.queue = queue});
    if (records_[body].is_made_again) job->fate = Fate::completed;
  }
  if (job->settled && job != &records_[body].first_job) ++extras_of(body).unsettled_jobs;
  job->settled = false;
  job->was_refused = false;
  const ExtrasId extras = records_[body].extras;
  if (extras != kNone<ExtrasId> && extras_[extras].dead_letters > 0 && !job->awaits_dead_letter) {
    job->awaits_dead_letter = true;
    extras_[extras].awaiting.push_back(queue);
  }
  if (job->fate != Fate::completed) job->fate = Fate::open;
  count_up(job->copies_in_broker);
}

void Ledger::copy_kept(Body body, QueueId queue) {
  Job& kept = job(body, queue);
  invariant(!kept.settled, "only a job without a fate has a copy to keep");
  ++copies_in_broker_;
  count_up(kept.copies_in_broker);
}

void Ledger::copy_requeued(Body body, QueueId queue) {
  Job& again = job(body, queue);
  invariant(again.copies_in_broker > 0, "the broker requeues only a copy that it holds");
  if (again.fate < Fate::moved) again.fate = Fate::open;
}

void Ledger::copy_left(Body body, QueueId queue) {
  Job& left = job(body, queue);
  invariant(left.copies_in_broker > 0, "a copy leaves the broker once");
  --copies_in_broker_;
  --left.copies_in_broker;
  copy_gone(body, left);
}

void Ledger::copy_refused(Body body, QueueId queue, Time now) {
  Job& refused = job(body, queue);
  refused.was_refused = true;
  if (refused.awaits_dead_letter) extras_of(body).last_refusal = now;
}

void Ledger::dead_letter_left(Body body, QueueId queue, bool went_on, Time now) {
  // A dead letter that came straight back has reopened its job.
  Fate& fate = job(body, queue).fate;
  if (fate == Fate::dead_letter) fate = went_on ? Fate::forwarded : Fate::discarded;
  MessageExtras& extras = extras_of(body);
  invariant(extras.dead_letters > 0, "a dead letter leaves its queue once");
  // A refusal ends the message only if the dead letter left with it, and was not tried again.
  if (--extras.dead_letters == 0) settle_awaiting(body, went_on && extras.last_refusal == now);
  copy_left(body, queue);
}

void Ledger::settle_awaiting(Body body, bool refusals_are_final) {
  std::vector<QueueId>& awaiting = extras_of(body).awaiting;
  for (const QueueId queue : awaiting) {
    Job& waited = job(body, queue);
    waited.awaits_dead_letter = false;
    if (waited.has_copies()) continue;
    if (waited.was_refused && !refusals_are_final) expect_fate(body, queue, Fate::forwarded);
    if (records_[body].claims == 0) settle(body, waited);
  }
  awaiting.clear();
}

void Ledger::await_confirm(Body body, QueueId queue) {
  Job& sent = job(body, queue);
  if (sent.is_unconfirmed) return;
  sent.is_unconfirmed = true;
  dead_letter_made(body);
}

void Ledger::confirm(Body body, QueueId queue) {
  stop_awaiting_confirm(body, job(body, queue), true);
}

void Ledger::stop_awaiting_confirm(Body body, Job& job, bool refusals_are_final) {
  if (!job.is_unconfirmed) return;
  job.is_unconfirmed = false;
  if (--extras_of(body).dead_letters == 0) settle_awaiting(body, refusals_are_final);
}

// There, a dead letter has left one job and not yet begun the next. A producer's second copy adds
// nothing to the job it has.
void Ledger::entered_delay(Body body) {
  each_job(*this, body, [&](const Job& job) {
    if (job.fate == Fate::dead_letter) records_[body].transit = Fate::open;
  });
}

void Ledger::found_no_queue(Body body) {
  MessageRecord& record = records_[body];
  if (record.transit != Fate::open) return;
  record.transit = record.has_been_queued() ? Fate::discarded : Fate::unroutable;
}

void Ledger::copy_received(Body body, QueueId queue) {
  count_up(job(body, queue).copies_in_consumers);
}

void Ledger::copy_dropped(Body body, QueueId queue) {
  Job& dropped = job(body, queue);
  invariant(dropped.copies_in_consumers > 0, "a consumer lets go of a copy once");
  --dropped.copies_in_consumers;
  copy_gone(body, dropped);
}

void Ledger::copy_gone(Body body, Job& job) {
  const MessageRecord& record = records_[body];
  if (job.has_copies() || record.claims > 0) return;
  if (record.extras != kNone<ExtrasId> || job.fate < Fate::forwarded) [[unlikely]] {
    return last_copy_gone(body, job);
  }
  job.settled = true;
  records_.release(body);
}

[[gnu::noinline]] void Ledger::last_copy_gone(Body body, Job& job) {
  stop_awaiting_confirm(body, job, false);
  if (job.awaits_dead_letter) return;
  if (!job.settled) settle(body, job);
  free_if_dead(body);
}

void Ledger::expect_fate(Body body, QueueId queue, Fate fate) {
  Job& ending = job(body, queue);
  ending.fate = std::max(ending.fate, fate);
}

void Ledger::settle(Body body, Job& job) {
  invariant(!job.settled && !job.has_copies() && records_[body].claims == 0,
            "a job is settled once, when nothing holds a copy of it");
  if (job.is_reading) {
    listener_.reading_settled(body, job);
    --extras_of(body).unsettled_readings;
  } else if (job.fate < Fate::forwarded) [[unlikely]] {
    invariant(job.fate == Fate::lost || job.fate == Fate::discarded, "every job has a fate");
    if (!job.has_failed) listener_.ended_badly(body, job.queue, job.fate);
    job.has_failed = true;
  }
  job.settled = true;
  MessageRecord& record = records_[body];
  if (record.extras == kNone<ExtrasId>) return;
  MessageExtras& extras = extras_[record.extras];
  if (&job != &record.first_job) --extras.unsettled_jobs;
  const QueueId queue = job.queue;
  std::erase_if(extras.children, [&](const MessageExtras::Child& child) {
    if (child.parent_queue == queue) release(child.body);
    return child.parent_queue == queue;
  });
}

void Ledger::free_if_dead(Body body) {
  if (is_alive(body)) return forget_readings(body);
  ExtrasId& extras = records_[body].extras;
  if (extras != kNone<ExtrasId>) {
    invariant(extras_[extras].children.empty() && extras_[extras].dead_letters == 0 &&
                  extras_[extras].awaiting.empty(),
              "a message outlives its claims on children, and its dead letters");
    extras_[extras].payload.reset();
    extras_.release(std::exchange(extras, kNone<ExtrasId>));
  }
  records_.release(body);
}

MessageExtras& Ledger::extras_of(Body body) {
  ExtrasId& id = records_[body].extras;
  if (id == kNone<ExtrasId>) {
    id = extras_.acquire();
    extras_[id].jobs.clear();
    extras_[id].countdowns.clear();
    extras_[id].spent = {};
    extras_[id].has_readings = false;
  }
  return extras_[id];
}

ClientTime Ledger::time_in_clients(Body body) const {
  const ExtrasId id = records_[body].extras;
  return rarely(id != kNone<ExtrasId>) ? extras_[id].spent : ClientTime{};
}

Time Ledger::made_at(Body body) const {
  const MessageRecord& record = records_[body];
  return record.is_child ? extras_[record.extras].made_at : record.born;
}

void Ledger::start_countdown(Body body, QueueId queue, Time end) {
  records_[body].is_held = true;
  auto& countdowns = extras_of(body).countdowns;
  std::erase_if(countdowns, [&](const auto& earlier) { return earlier.queue == queue; });
  countdowns.push_back({queue, end});
}

Time Ledger::end_of_countdown(Body body, QueueId queue) const {
  const ExtrasId id = records_[body].extras;
  if (id == kNone<ExtrasId>) return 0;
  const auto& countdowns = extras_[id].countdowns;
  const auto found = std::ranges::find(countdowns, queue, &MessageExtras::Countdown::queue);
  return found != countdowns.end() ? found->end : 0;
}

std::optional<Body> Ledger::child(Body parent, QueueId queue, std::uint32_t message_class) const {
  const ExtrasId id = records_[parent].extras;
  if (id == kNone<ExtrasId>) return std::nullopt;
  for (const MessageExtras::Child& child : extras_[id].children) {
    if (child.parent_queue == queue && child.message_class == message_class) return child.body;
  }
  return std::nullopt;
}

void Ledger::adopt(Body parent, QueueId queue, Body child) {
  extras_of(parent).children.push_back({queue, message_class(child), child});
}

[[gnu::cold, gnu::noinline]] void Ledger::too_many_messages() const {
  throw LimitExceeded("more than " + std::to_string(live_limit_) +
                      " messages are alive at once (limits.live_messages, which you may raise)");
}

[[gnu::cold, gnu::noinline]] void Ledger::too_many_copies() {
  throw LimitExceeded("one message has more than 65535 copies in one place");
}

}  // namespace brokersim
