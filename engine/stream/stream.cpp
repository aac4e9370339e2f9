// A stream's writing and retention.

#include "engine/stream/stream.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/amqp/refusals.hpp"

namespace brokersim::engine {
namespace {

// What RabbitMQ writes around the messages, in bytes. A writer's name has 35 of them, give or take
// one or two.
constexpr std::uint64_t kSegmentHeaderBytes = 8;
constexpr std::uint64_t kChunkHeaderBytes = 48;
constexpr std::uint64_t kEntryHeaderBytes = 4;
constexpr std::uint64_t kWriterInChunkBytes = 45;
constexpr std::uint64_t kWriterInSnapshotBytes = 53;

constexpr std::uint32_t kMostWritersInSnapshot = 255;
constexpr std::uint32_t kMostChunksInSegment = 256'000;
constexpr Duration kAgeCheckInterval = kHour;
constexpr Duration kStatisticsInterval = 5 * kSecond;

}  // namespace

Stream::Stream(Context& context, QueueIdentity identity, const Catalog& catalog)
    : Queue(context, std::move(identity)),
      catalog_(catalog),
      command_over_(context.deadlines, [this] { close_chunk(); }),
      age_check_(context.deadlines, [this] { apply_retention(); }) {
  log_.add_bytes(kSegmentHeaderBytes);
  if (context.peers == nullptr) revealed_.fill(std::numeric_limits<std::uint64_t>::max());
}

/// A policy changes the retention at once, but not the sizes that the stream began with.
void Stream::configure(const QueueConfiguration& configuration) {
  adopt(configuration);
  const StreamSettings& chosen = settings().stream;
  retention_ = {limit_.bytes, kNever};
  if (chosen.max_age_ms) retention_.max_age = *chosen.max_age_ms * kMillisecond;
  if (!forms_) {
    forms_.emplace(context_, catalog_, chosen.filter_bytes);
    segment_bytes_ = static_cast<std::uint64_t>(chosen.segment_bytes);
  }
  apply_retention();
  roll_while_idle();
}

Status Stream::check_purge() const {
  return refuse(ReplyCode::not_implemented,
                on_wire("queue.purge not supported by stream queues {}", resource().in_full()),
                "stream '{}' cannot be purged", name_);
}

// Writing.

Admission Stream::enqueue(const Envelope& envelope, Sender* sender) {
  note_count();
  const bool starts_chunk = !std::exchange(is_chunk_open_, true);
  const StoredForm form = forms_->of(envelope);
  std::uint64_t bytes = kEntryHeaderBytes + form.bytes;
  const bool is_new_in_chunk = sender != nullptr && std::exchange(chunk_writer_, sender) != sender;
  if (is_new_in_chunk) note_writer(*sender);
  if (starts_chunk) {
    chunk_began_segment_ = is_segment_full();
    if (chunk_began_segment_) roll();
    ++chunks_in_segment_;
    bytes += kChunkHeaderBytes;
    command_over_.set_by(context_.now);
  }
  // The snapshot before a segment's first chunk already has its sequence numbers.
  if (is_new_in_chunk && !chunk_began_segment_) bytes += kWriterInChunkBytes;
  if (form.filter_bits != 0 && !std::exchange(chunk_has_filter_, true)) {
    bytes += forms_->filter_bytes();
  }
  LogRecord record{.envelope = keep(envelope), .starts_chunk = starts_chunk, .time = context_.now};
  record.filter_bits = form.filter_bits & LogRecord::kFilterBitsMask;
  const RecordPosition position = log_.newest().find(log_.append(record, bytes));
  ++ready_count_;
  context_.observer.appended(describe(position));
  if (QueueWatcher* replica = watcher()) replica->admitted(entry_of(position));
  return Admission::taken;
}

/// The annotations tell a channel that a delivery has an offset, so that others pay nothing for it.
Envelope Stream::keep(const Envelope& envelope) {
  Envelope kept = envelope;
  if (envelope.annotated()) {
    store_.share(kept);
    store_.edit(kept).is_in_stream = true;
  } else {
    if (!plain_.annotated()) store_.edit(plain_).is_in_stream = true;
    kept.annotations = store_.share(plain_).annotations;
  }
  return kept;
}

void Stream::note_writer(Sender& sender) {
  std::uint64_t& known_since = sender.gate_states[id_].known_since;
  if (known_since > serial()) return;
  known_since = context_.next_serial();
  writers_ = std::min(writers_ + 1, kMostWritersInSnapshot);
}

void Stream::close_chunk() {
  is_chunk_open_ = chunk_has_filter_ = false;
  chunk_writer_ = nullptr;
  closed_end_ = log_.next_offset();
  if (std::exchange(chunk_began_segment_, false)) apply_retention();
  bool is_awaited = false;
  for (StreamReader& reader : readers_) is_awaited |= serve(reader);
  if (is_awaited) roll_while_idle();
}

bool Stream::is_segment_full() const {
  const Segment& segment = log_.newest();
  return !segment.records.empty() &&
         (segment.bytes >= segment_bytes_ || chunks_in_segment_ >= kMostChunksInSegment);
}

/// The snapshot of the writers' sequence numbers is a chunk, and uses up an offset.
void Stream::roll() {
  const bool has_snapshot = writers_ > 0;
  log_.roll(has_snapshot ? 1 : 0);
  log_.add_bytes(kSegmentHeaderBytes);
  chunks_in_segment_ = has_snapshot ? 1 : 0;
  if (has_snapshot) {
    log_.add_bytes(kChunkHeaderBytes + kEntryHeaderBytes + (writers_ * kWriterInSnapshotBytes));
  }
}

/// The writer looks at its segment whenever it is spoken to, as by a reader that waits for more.
void Stream::roll_while_idle() {
  if (is_chunk_open_ || writers_ == 0 || !is_segment_full()) return;
  note_count();
  roll();
  apply_retention();
}

// Retention.

/// Besides on each new segment and policy, this runs hourly while there is a limit on age.
void Stream::apply_retention() {
  note_count();
  const Time now = context_.now;
  while (log_.is_too_large(retention_)) delete_oldest(RemovalReason::overflowed);
  while (log_.oldest_expires_at(retention_) < now) delete_oldest(RemovalReason::expired);
  release_unread_segments();
  const Time expiry = log_.oldest_expires_at(retention_);
  age_check_.set(expiry >= kNever
                     ? kNever
                     : expiry + kAgeCheckInterval - ((expiry - now) % kAgeCheckInterval));
}

void Stream::delete_oldest(RemovalReason reason) {
  deleted_.push_back({log_.take_oldest(), reason});
}

void Stream::release_unread_segments() {
  std::erase_if(deleted_, [&](const DeletedSegment& deleted) {
    const Segment* segment = deleted.segment.get();
    const auto is_inside = [&](const StreamReader& reader) {
      return reader.segment == segment && reader.next_offset < segment->end_offset();
    };
    if (std::ranges::any_of(readers_, is_inside)) return false;
    for (StreamReader& reader : readers_) {
      if (reader.segment == segment) reader.segment = nullptr;
    }
    release(*segment, deleted.reason);
    return true;
  });
}

void Stream::release(const Segment& segment, RemovalReason reason) {
  for (std::uint64_t offset = segment.first_offset; offset < segment.end_offset(); ++offset) {
    release(segment.find(offset), reason);
  }
}

void Stream::release(const RecordPosition& position, RemovalReason reason) {
  --ready_count_;
  if (QueueWatcher* replica = watcher()) replica->leaving(entry_of(position), false);
  context_.observer.trimmed(describe(position), reason);
  store_.drop(position.record->envelope);
}

void Stream::lose_from(std::uint64_t offset) {
  note_count();
  const std::uint64_t kept = log_.find(offset).index;
  while (log_.appended() > kept) {
    const Segment& last = log_.newest_with_records();
    release(last.find(last.end_offset() - 1), RemovalReason::lost);
    log_.drop_last_record(last.bytes / last.records.size());
  }
  closed_end_ = log_.next_offset();
  is_chunk_open_ = false;
  chunks_in_segment_ = static_cast<std::uint32_t>(std::ranges::count_if(
      log_.newest().records, [](auto& record) { return record.starts_chunk; }));
  for (std::uint64_t& end : revealed_) end = std::min(end, closed_end_);
  for (StreamReader& reader : readers_) {
    if (reader.next_offset < log_.oldest().base_offset) continue;
    const bool waits_beyond_end = reader.next_index == std::numeric_limits<std::uint64_t>::max();
    if (reader.next_offset >= closed_end_ && !waits_beyond_end) {
      reader.next_offset = closed_end_;
      reader.next_index = log_.appended();
    }
    reader.segment = &log_.segment_for(reader.next_offset);
    reader.chunk_end = std::min(reader.chunk_end, closed_end_);
  }
}

void Stream::dissolve(RemovalReason reason) {
  for (const DeletedSegment& deleted : deleted_) release(*deleted.segment, deleted.reason);
  for (const auto& segment : log_.segments()) release(*segment, reason);
  store_.drop(plain_);
  for (StreamReader& reader : readers_) reader.consumer->reader = nullptr;
  Queue::dissolve(reason);
}

void Stream::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  const auto visit_all = [&](const Segment& segment) {
    for (const LogRecord& record : segment.records) {
      visit({.place = Place::ready, .body = record.envelope.body, .queue = id_});
    }
  };
  for (const DeletedSegment& deleted : deleted_) visit_all(*deleted.segment);
  for (const auto& segment : log_.segments()) visit_all(*segment);
}

// A declaration gives the count that the node's statistics last took.

std::uint64_t Stream::offset_span() const { return log_.next_offset() - log_.oldest().base_offset; }

std::uint64_t Stream::declared_count() const {
  const bool has_ticked = context_.now / kStatisticsInterval > changed_at_ / kStatisticsInterval;
  return has_ticked ? offset_span() : ticked_count_;
}

/// Precedes each change, so that no timer is needed.
void Stream::note_count() {
  ticked_count_ = declared_count();
  changed_at_ = context_.now;
}

}  // namespace brokersim::engine
