#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/core/time.hpp"
#include "sim/kernel/random.hpp"

namespace brokersim {

using engine::Body;
using engine::QueueId;

/// What became of a job, or will if nothing else happens to it.
enum class Fate : std::uint8_t {
  open,
  lost,
  discarded,
  unroutable,
  dead_letter,  // on its way to `forwarded` or `discarded`
  forwarded,    // it lives on as a job in another queue
  moved,        // the same, by a shovel or federation: handling it here too is a duplicate
  completed,
};

/// Of one message in one place. The ledger stops a run that would have more.
using CopyCount = std::uint16_t;

/// A message in one queue that it was routed to. It needs one successful handling.
struct Job {
  QueueId queue = kNone<QueueId>;
  CopyCount copies_in_broker = 0;
  CopyCount copies_in_consumers = 0;
  /// Finished handlings. It keys their random draws, so wrapping round is harmless.
  std::uint16_t handlings = 0;
  /// Retries that went through the broker, as a client would count them in a header.
  std::uint16_t republished = 0;
  Fate fate = Fate::open;
  /// Its fate has been counted already.
  bool settled : 1 = true;
  /// It has been counted as lost or discarded, and a later copy does not make that twice.
  bool has_failed : 1 = false;
  /// Its last copy came while a queue held a dead letter of the message, which may come again.
  bool awaits_dead_letter : 1 = false;
  /// The queue refused its last copy.
  bool was_refused : 1 = false;
  /// A relay has sent it on and awaits the confirm. Until then it counts as a held dead letter.
  bool is_unconfirmed : 1 = false;
  /// `queue` is the id of a ReaderAccount, which keeps what it needs once the job is settled.
  bool is_reading : 1 = false;
  /// For a reading: a worker has finished with the message; an earlier job of it was completed.
  bool was_read : 1 = false;
  bool was_completed : 1 = false;

  [[nodiscard]] bool has_copies() const { return (copies_in_broker | copies_in_consumers) != 0; }

  /// A stream's own job is never handled, so its two counts hold the low bits of its place there.
  [[nodiscard]] std::uint32_t index_in_stream() const {
    return std::uint32_t{republished} << 16U | handlings;
  }
  void set_index_in_stream(std::uint64_t index) {
    handlings = static_cast<std::uint16_t>(index);
    republished = static_cast<std::uint16_t>(index >> 16U);
  }
};

/// Time that a message and its ancestors spent in clients.
struct ClientTime {
  Duration in_producer = 0;
  Duration in_buffer = 0;
  Duration in_handling = 0;
};

/// What a message's properties are drawn from.
struct Lineage {
  RandomKey key;
  std::uint32_t message_class = 0;
};

struct Payload;

/// What few messages have.
struct MessageExtras {
  struct Child {
    QueueId parent_queue;
    std::uint32_t message_class;
    Body body;
  };

  /// A retry that consumers of that queue hold until then.
  struct Countdown {
    QueueId queue;
    Time end;
  };

  /// Jobs after the first, sorted by queue.
  std::vector<Job> jobs;
  std::uint32_t unsettled_jobs = 0;
  /// Those of them that are readings of a stream.
  std::uint32_t unsettled_readings = 0;
  bool has_readings = false;
  /// Copies that have left a queue as dead letters, and that it still holds.
  std::uint32_t dead_letters = 0;
  /// The queues of the jobs that await those.
  std::vector<QueueId> awaiting;
  Time last_refusal = 0;
  /// Kept while the parent may be handled again, so that it then sends the same child again.
  std::vector<Child> children;
  ClientTime spent;
  /// These two are only for a child.
  Lineage lineage;
  Time made_at = 0;
  std::vector<Countdown> countdowns;
  /// Only a real client's message has one. It is a child, with no parent.
  std::shared_ptr<const Payload> payload;
};

enum class ExtrasId : std::uint32_t {};

/// A message's identity. A child keeps the birth, producer, instance and sequence of its parent.
struct Identity {
  Time born = 0;
  /// All its draws derive from this, so few of them need storing.
  RandomKey key;
  Duration work = 0;
  std::uint64_t sequence = 0;
  /// Numbers the producer instances of the whole scenario.
  std::uint32_t sender = 0;
  std::uint32_t message_class = 0;
};

/// The simulator's side of a message. The broker knows only its Body, which is this record's id.
struct MessageRecord {
  Time born = 0;
  Duration work = 0;
  std::uint64_t sequence : 48 = 0;
  /// The fate of its latest publication: `forwarded` once a queue has been offered it.
  Fate transit = Fate::open;
  /// Its lineage is among its extras, and does not follow from its sender and sequence.
  bool is_child : 1 = false;
  bool is_held : 1 = false;
  bool poisoned : 1 = false;
  /// It is poisoned, or its trace says that some handlings fail.
  bool may_fail : 1 = false;
  bool confirmed : 1 = false;
  /// A child that a reader has published before, when it first read the parent.
  bool is_made_again : 1 = false;
  std::uint32_t sender = 0;
  ExtrasId extras = kNone<ExtrasId>;
  [[no_unique_address]] Job first_job;
  /// Claims from outside the queues: a sender that may send it, a link, a delay, a transaction.
  CopyCount claims = 0;

  /// Its only job is in that queue, which still has it, and nothing about it is unusual.
  [[nodiscard]] bool is_plain_job(QueueId queue) const {
    return extras == kNone<ExtrasId> && first_job.queue == queue && !may_fail &&
           first_job.fate != Fate::completed && first_job.copies_in_broker > 0;
  }
  [[nodiscard]] bool has_been_queued() const { return first_job.queue != kNone<QueueId>; }
};

static_assert(sizeof(MessageRecord) <= 48, "with the engine's entry, this is a backlog's cost");

// An RPC reply is no job and has no record: its Body is a flag and the correlation id.
inline constexpr std::uint32_t kReplyFlag = 1U << 31U;

constexpr bool is_reply(Body body) { return (index_of(body) & kReplyFlag) != 0; }

constexpr Body reply_body(std::uint64_t request_sequence) {
  return Body{static_cast<std::uint32_t>(request_sequence) | kReplyFlag};
}

}  // namespace brokersim
