#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/core/invariant.hpp"
#include "engine/core/pool.hpp"
#include "sim/metrics/message_record.hpp"
#include "sim/metrics/window.hpp"

namespace brokersim {

namespace engine {
class Broker;
}

/// Keeps every live message and gives each of its jobs exactly one fate. It stands outside the
/// engine, so that each can check the other.
///
/// A job is settled when its last copy is gone and nothing outside the queues could bring another.
/// A record is freed when its last job is settled, so memory follows live messages only.
class Ledger {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    /// A job, or a message that is in no queue, ended as `lost`, `discarded` or `unroutable`.
    virtual void ended_badly(Body body, QueueId queue, Fate fate) = 0;
    /// A reader has let go of a message. The job is forgotten after this.
    virtual void reading_settled(Body /*body*/, Job& /*job*/) {}
    /// Adds the messages that wait in streams for their readers, which have no jobs yet.
    virtual void count_unread(Unfinished& /*found*/, Time /*now*/) const {}
  };

  Ledger(Listener& listener, std::uint64_t live_limit)
      : listener_(listener), live_limit_(live_limit) {}

  MessageRecord& operator[](Body body) { return records_[body]; }
  const MessageRecord& operator[](Body body) const { return records_[body]; }
  /// The job must exist.
  Job& job(Body body, QueueId queue);
  /// Null if there is none.
  Job* find_job(Body body, QueueId queue);

  /// Senders are numbered in the order of these calls. A message's key is theirs with its sequence.
  void add_sender(const Lineage& lineage) { senders_.push_back(lineage); }

  // A new message, with one claim for the caller. Earlier references to records become invalid.
  Body create(std::uint32_t sender, std::uint64_t sequence, Time born);
  Body create_child(const Identity& identity, Time made_at);
  /// The payload is let go with the last copy.
  Body create_real(const Identity& identity, std::shared_ptr<const Payload> payload);

  /// Of a message that a producer has made, or will.
  [[nodiscard]] RandomKey key_of(std::uint32_t sender, std::uint64_t sequence) const {
    return senders_[sender].key.with(sequence);
  }
  [[nodiscard]] Identity identity(Body body) const;
  [[nodiscard]] std::uint32_t message_class(Body body) const {
    return lineage_of(body).message_class;
  }
  [[nodiscard]] bool is_alive(Body body) const;
  /// Null for a simulated message.
  [[nodiscard]] std::shared_ptr<const Payload> payload(Body body) const;

  void claim(Body body) { count_up(records_[body].claims); }
  void release(Body body);

  // What the broker does.
  void copy_entered(Body body, QueueId queue);
  /// One more copy of a job that has one, which says nothing about its fate.
  void copy_kept(Body body, QueueId queue);
  void copy_requeued(Body body, QueueId queue);
  void copy_left(Body body, QueueId queue);
  /// Of the copy that has just entered.
  void copy_refused(Body body, QueueId queue, Time now);
  /// A copy becomes a dead letter, which its queue holds until dead_letter_left().
  void dead_letter_made(Body body) { ++extras_of(body).dead_letters; }
  void dead_letter_left(Body body, QueueId queue, bool went_on, Time now);
  void entered_delay(Body body);
  void found_no_queue(Body body);

  // What consumers do.
  /// A handling has succeeded, and the consumer lets go of its copy: see is_plain_job().
  static void complete_plain_job(MessageRecord& record) {
    Job& job = record.first_job;
    invariant(job.copies_in_consumers > 0, "a consumer lets go of a copy once");
    --job.copies_in_consumers;
    ++job.handlings;
    job.fate = Fate::completed;
  }
  void copy_received(Body body, QueueId queue);
  void copy_dropped(Body body, QueueId queue);
  /// A copy that was received from a stream passes to a reader's job, which begins as `reading`
  /// unless it is still unsettled.
  void copy_read(Body body, QueueId stream, const Job& reading);

  // What shovels and federation links do. While a job is unconfirmed it may be sent again, so no
  // job that it begins is given up.
  void await_confirm(Body body, QueueId queue);
  void confirm(Body body, QueueId queue);

  /// Notes what will have become of the job if no copy succeeds. The better fate wins.
  void expect_fate(Body body, QueueId queue, Fate fate);

  [[nodiscard]] ClientTime time_in_clients(Body body) const;
  void set_time_in_clients(Body body, const ClientTime& spent) { extras_of(body).spent = spent; }

  /// When it was generated or, for a child, first published.
  [[nodiscard]] Time made_at(Body body) const;
  void start_countdown(Body body, QueueId queue, Time end);
  /// Zero if the job has never had one.
  [[nodiscard]] Time end_of_countdown(Body body, QueueId queue) const;

  [[nodiscard]] std::optional<Body> child(Body parent, QueueId queue,
                                          std::uint32_t message_class) const;
  /// For a new child whose parent was read again: its successes will be duplicates.
  void mark_as_made_again(Body child) {
    records_[child].is_made_again = true;
    records_[child].first_job.fate = Fate::completed;
  }
  /// Takes over the caller's claim on the child, until the parent's job is settled.
  void adopt(Body parent, QueueId queue, Body child);

  /// With any job or copy left. Unlike unfinished(), it takes no walk over the records.
  [[nodiscard]] std::size_t live_messages() const { return records_.live(); }
  [[nodiscard]] std::uint64_t copies_in_broker() const { return copies_in_broker_; }
  [[nodiscard]] Unfinished unfinished(Time now) const;
  /// Adds the payload of each live message, and the queue of each of its jobs.
  void list_live(std::vector<const Payload*>& payloads, std::vector<QueueId>& queues) const;
  /// Throws std::logic_error unless the ledger agrees with what the broker and the consumers hold.
  /// It subtracts each copy as it finds it, so the ledger cannot be used afterwards.
  void audit(const engine::Broker& broker, std::uint64_t copies_in_consumers);

 private:
  /// Its own if it is a child, and else its sender's.
  [[nodiscard]] const Lineage& lineage_of(Body body) const;
  Job* find_later_job(const MessageRecord& record, QueueId queue);
  void another_copy_entered(Body body, QueueId queue);
  MessageExtras& extras_of(Body body);
  void copy_gone(Body body, Job& job);
  void last_copy_gone(Body body, Job& job);
  void settle_unclaimed(Body body);
  void stop_awaiting_confirm(Body body, Job& job, bool refusals_are_final);
  void settle(Body body, Job& job);
  void settle_awaiting(Body body, bool refusals_are_final);
  void free_if_dead(Body body);
  void forget_readings(Body body);
  [[noreturn]] void too_many_messages() const;

  static void count_up(CopyCount& count) {
    if (++count == 0) [[unlikely]] {
      too_many_copies();
    }
  }
  [[noreturn]] static void too_many_copies();

  template <typename Self, typename Visit>
  static void each_job(Self& ledger, Body body, const Visit& visit) {
    auto& record = ledger.records_[body];
    if (record.has_been_queued()) visit(record.first_job);
    if (record.extras == kNone<ExtrasId>) return;
    for (auto& job : ledger.extras_[record.extras].jobs) visit(job);
  }

  Listener& listener_;
  std::uint64_t live_limit_;
  Pool<Body, MessageRecord> records_;
  Pool<ExtrasId, MessageExtras> extras_;
  std::vector<Lineage> senders_;
  std::uint64_t copies_in_broker_ = 0;
};

}  // namespace brokersim
