// A stream's readers.

#include <algorithm>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/core/invariant.hpp"
#include "engine/stream/stream.hpp"

namespace brokersim::engine {
namespace {

bool has_deleted_segment(const StreamReader& reader, const Log& log) {
  return reader.segment != nullptr && reader.segment->base_offset < log.oldest().base_offset;
}

}  // namespace

Status Stream::check_get() const {
  return refuse(ReplyCode::not_implemented,
                on_wire("basic.get not supported by stream queues {}", resource().in_full()),
                "stream '{}' does not support basic.get", name_);
}

Status Stream::check_subscription(const Consumer& consumer) const {
  if (auto start = starting_offset(*consumer.arguments, log_, context_, resource()); !start.ok()) {
    return start.refusal();
  }
  if (consumer.prefetch == 0) {
    return refuse(ReplyCode::precondition_failed,
                  on_wire("consumer prefetch count is not set for stream {}", resource().in_full()),
                  "a consumer of stream '{}' needs a prefetch", name_);
  }
  if (consumer.no_ack) {
    return refuse(
        ReplyCode::not_implemented,
        on_wire("automatic acknowledgement not supported by stream {}", resource().in_full()),
        "stream '{}' does not support no_ack", name_);
  }
  if (consumer.receiver->shared_prefetch->active()) {
    return refuse(ReplyCode::not_implemented,
                  on_wire("{} does not support global qos", resource().in_full()),
                  "stream '{}' does not support a global prefetch", name_);
  }
  if (unserved_[consumer.node]) {
    return refuse(ReplyCode::precondition_failed,
                  on_wire("stream {} does not have a running replica on the local node",
                          resource().in_full()),
                  "stream '{}' has no running replica on the consumer's node", name_);
  }
  if (ChunkFilter(*consumer.arguments, forms_->filter_bytes()).is_empty_list()) {
    return refuse(ReplyCode::internal_error, kCrash, "x-stream-filter is a list without any text");
  }
  return {};
}

/// The answer to a subscription says where it begins, and precedes its deliveries.
void Stream::consume(Consumer& consumer) {
  if (const Status status = check_subscription(consumer); !status.ok()) {
    return consumer.receiver->refused(consumer, status.refusal());
  }
  subscribe(consumer);
  consumer.receiver->subscribed(consumer);
  serve(*consumer.reader);
  roll_while_idle();
}

void Stream::subscribe(Consumer& consumer) {
  const std::uint64_t offset =
      starting_offset(*consumer.arguments, log_, context_, resource()).value();
  consumer.reader = &readers_.emplace_back(
      StreamReader{.consumer = &consumer,
                   .filter = ChunkFilter(*consumer.arguments, forms_->filter_bytes()),
                   .next_offset = offset,
                   .segment = &log_.segment_for(offset)});
  if (offset <= log_.next_offset()) consumer.reader->next_index = log_.find(offset).index;
  consumer.credit = consumer.prefetch;
  begin_subscription(consumer);
}

void Stream::cancel(Consumer& consumer) {
  if (const StreamReader* reader = std::exchange(consumer.reader, nullptr)) {
    readers_.remove_if([&](const StreamReader& other) { return &other == reader; });
    release_unread_segments();
  }
  end_subscription(consumer);
  if (consumer.finished()) detach(consumer);
}

void Stream::disconnect(std::span<Holding> holdings) {
  for (const Holding& holding : holdings) {
    Consumer& consumer = *holding.consumer;
    if (consumer.unacked > 0) {
      context_.observer.credited(id_, consumer.id, std::exchange(consumer.unacked, 0), false);
    }
    if (consumer.in_queue.linked()) cancel(consumer);
  }
}

void Stream::settle(Consumer& consumer, Messages messages) {
  give_credit(consumer, messages.size(), true);
}

void Stream::discard(Consumer& consumer, Messages messages) {
  give_credit(consumer, messages.size(), false);
}

void Stream::give_credit(Consumer& consumer, std::size_t count, bool acked) {
  invariant(count <= consumer.unacked, "a channel settles only what it holds");
  const auto settled = static_cast<std::uint32_t>(count);
  consumer.unacked -= settled;
  context_.observer.credited(id_, consumer.id, settled, acked);
  if (consumer.reader != nullptr) {
    consumer.credit += settled;
    if (serve(*consumer.reader)) roll_while_idle();
  } else if (consumer.finished()) {
    detach(consumer);
  }
}

void Stream::credit(Receiver& receiver) {
  bool is_awaited = false;
  for (StreamReader& reader : readers_) {
    if (reader.consumer->receiver == &receiver) is_awaited |= serve(reader);
  }
  if (is_awaited) roll_while_idle();
}

void Stream::reveal(NodeId node, std::uint64_t end) {
  if (end <= revealed_[node]) return;
  revealed_[node] = end;
  command_over_.set_by(context_.now);
}

bool Stream::serve(StreamReader& reader) {
  Consumer& consumer = *reader.consumer;
  const std::uint64_t end = std::min(closed_end_, revealed_[consumer.node]);
  // 3.13 sends all of a chunk, even if that overdraws the credit.
  const bool sends_whole_chunks = context_.settings.version == Version::v3_13;
  const auto has_credit = [&] {
    if (consumer.receiver->shared_prefetch->held_back()) return false;
    return consumer.credit > 0 || (sends_whole_chunks && reader.next_offset < reader.chunk_end);
  };
  while (reader.next_offset < end && has_credit()) {
    if (reader.segment == nullptr || reader.next_offset >= reader.segment->end_offset()) {
      open_next_segment(reader);
      if (reader.next_offset >= end) break;
    }
    const RecordPosition position = reader.segment->find(reader.next_offset);
    if (position.record == nullptr || position.offset >= end) break;
    if (position.offset < reader.chunk_end || enter_chunk(reader, position)) send(reader, position);
  }
  if (has_deleted_segment(reader, log_) && reader.next_offset >= reader.segment->end_offset()) {
    release_unread_segments();
  }
  return consumer.credit > 0 && reader.next_offset >= closed_end_;
}

void Stream::open_next_segment(StreamReader& reader) {
  const bool was_deleted = has_deleted_segment(reader, log_);
  reader.segment = &log_.segment_for(reader.next_offset);
  const RecordPosition position = reader.segment->find(reader.next_offset);
  if (position.index > reader.next_index) {
    context_.observer.skipped(id_, reader.consumer->id, position.index - reader.next_index,
                              SkipReason::retention);
  }
  reader.next_offset = position.offset;
  reader.next_index = position.index;
  if (was_deleted) release_unread_segments();
}

/// If the reader's filter does not let the chunk through, it moves on to the next.
bool Stream::enter_chunk(StreamReader& reader, const RecordPosition& position) {
  const std::span<const LogRecord> records = reader.segment->records;
  const auto here = static_cast<std::size_t>(position.record - records.data());
  std::size_t begin = here;
  while (!records[begin].starts_chunk) --begin;
  std::size_t end = here + 1;
  while (end < records.size() && !records[end].starts_chunk) ++end;
  reader.chunk_end = position.offset + (end - here);
  if (!reader.filter.is_active() || reader.filter.matches(records.subspan(begin, end - begin))) {
    return true;
  }
  context_.observer.skipped(id_, reader.consumer->id, end - here, SkipReason::filter);
  reader.next_offset = reader.chunk_end;
  reader.next_index = position.index + (end - here);
  return false;
}

void Stream::send(StreamReader& reader, const RecordPosition& position) {
  Consumer& consumer = *reader.consumer;
  reader.next_offset = position.offset + 1;
  reader.next_index = position.index + 1;
  --consumer.credit;
  ++consumer.unacked;
  context_.observer.read(describe(position), consumer.id);
  const Entry entry = entry_of(position);
  context_.arriving = &entry;
  consumer.receiver->receive(consumer, kNone<MessageId>, entry, 0);
  context_.arriving = nullptr;
}

StreamEntry Stream::describe(const RecordPosition& position) const {
  return {id_, position.record->envelope.body, position.offset, position.index,
          position.record->time};
}

Entry Stream::entry_of(const RecordPosition& position) {
  Entry entry;
  entry.envelope = position.record->envelope;
  entry.ready_since = position.record->time;
  entry.set_counts(position.offset, 0);
  return entry;
}

}  // namespace brokersim::engine
