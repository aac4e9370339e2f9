// The parts of the ledger that walk every record, which happens seldom.

#include <algorithm>

#include "engine/broker.hpp"
#include "engine/core/invariant.hpp"
#include "sim/metrics/ledger.hpp"

namespace brokersim {

Unfinished Ledger::unfinished(Time now) const {
  Unfinished found;
  for (std::uint32_t slot = 0; slot < records_.slot_count(); ++slot) {
    const MessageRecord& record = records_[Body{slot}];
    if (!is_alive(Body{slot})) continue;
    std::uint64_t jobs = record.transit == Fate::forwarded ? 0 : 1;
    each_job(*this, Body{slot}, [&](const Job& job) {
      // The dead letter that it awaits is counted, as a job of the queue that holds it.
      if (job.awaits_dead_letter && !job.has_copies()) return;
      if (!job.settled && job.fate < Fate::forwarded) ++jobs;
    });
    found.jobs += jobs;
    if (jobs > 0) found.oldest = std::max(found.oldest, now - record.born);
  }
  listener_.count_unread(found, now);
  return found;
}

void Ledger::list_live(std::vector<const Payload*>& payloads, std::vector<QueueId>& queues) const {
  for (std::uint32_t slot = 0; slot < records_.slot_count(); ++slot) {
    const Body body{slot};
    if (!is_alive(body)) continue;
    if (const auto real = payload(body)) payloads.push_back(real.get());
    each_job(*this, body, [&](const Job& job) { queues.push_back(job.queue); });
  }
}

void Ledger::audit(const engine::Broker& broker, std::uint64_t copies_in_consumers) {
  std::uint64_t booked_in_broker = 0;
  std::uint64_t booked_in_consumers = 0;
  std::uint64_t dead_letters = 0;
  for (std::uint32_t slot = 0; slot < records_.slot_count(); ++slot) {
    const Body body{slot};
    if (const ExtrasId extras = records_[body].extras; extras != kNone<ExtrasId>) {
      dead_letters += extras_[extras].dead_letters;
    }
    each_job(*this, body, [&](const Job& job) {
      const bool may_get_copy = records_[body].claims > 0 || job.awaits_dead_letter;
      invariant(job.settled ? !job.has_copies() : job.has_copies() || may_get_copy,
                "a job has been given its fate once it is nowhere, and no sooner");
      dead_letters -= job.is_unconfirmed ? 1 : 0;
      booked_in_broker += job.copies_in_broker;
      booked_in_consumers += job.copies_in_consumers;
    });
  }
  invariant(booked_in_consumers == copies_in_consumers, "every copy in a consumer is booked");

  broker.for_each_copy([&](const engine::Copy& copy) {
    if (is_reply(copy.body)) return;
    if (copy.place == engine::Place::delay || copy.place == engine::Place::transaction) {
      return invariant(records_[copy.body].claims > 0,
                       "the ledger knows what the broker holds back");
    }
    CopyCount& booked = job(copy.body, copy.queue).copies_in_broker;
    invariant(booked > 0, "every copy in the broker is booked");
    --booked;
    --booked_in_broker;
    if (copy.place == engine::Place::dead_letter) --dead_letters;
  });
  invariant(booked_in_broker == 0, "the broker holds every booked copy");
  invariant(dead_letters == 0, "the ledger and the broker know the same dead letters");
}

}  // namespace brokersim
