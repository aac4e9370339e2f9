#include "sim/metrics/streams/stream_ledger.hpp"

#include <utility>

#include "engine/core/invariant.hpp"
#include "sim/metrics/recorder.hpp"

namespace brokersim {

StreamLedger::Stream& StreamLedger::stream_of(QueueId id) {
  if (streams_.size() <= index_of(id)) streams_.resize(index_of(id) + 1);
  std::unique_ptr<Stream>& stream = streams_[index_of(id)];
  if (!stream) stream = std::make_unique<Stream>(Stream{id});
  return *stream;
}

ReaderAccount& StreamLedger::add_account(QueueId stream, QueueId id, ReaderMeters& meters,
                                         StreamFilter filter) {
  ReaderTally& tally = tallies_.try_emplace(&meters, ReaderTally{meters}).first->second;
  ReaderAccount& account =
      accounts_.emplace_back(recorder_, contents_of(stream), stream, id, tally, std::move(filter));
  stream_of(stream).accounts.push_back(&account);
  if (account_by_id_.size() <= index_of(id)) account_by_id_.resize(index_of(id) + 1);
  account_by_id_[index_of(id)] = &account;
  recorder_.watch(id, recorder_.meters_of(stream));
  return account;
}

void StreamLedger::appended(QueueId id, Body body, std::uint64_t offset) {
  Stream& stream = stream_of(id);
  StreamContents& contents = stream.contents;
  recorder_.enqueued(id, body);
  Job& kept = recorder_.ledger().job(body, id);
  const StreamIndex earlier = contents.whole_index(kept.index_in_stream());
  const bool is_repeat = contents.has(earlier) && contents[earlier].body == body;
  kept.fate = Fate::completed;
  if (!is_repeat) kept.set_index_in_stream(contents.end());
  contents.append(offset, body, recorder_.now(), is_repeat);
  for (ReaderAccount* account : stream.accounts) account->message_appended();
  for (const Action action : stream.waiting) action();
  stream.waiting.clear();
  delivery_ended(id);
}

void StreamLedger::read(QueueId stream, Body body, Duration waited) {
  QueueMeters& meters = recorder_.meters_of(stream);
  ++meters.delivered;
  recorder_.readings().add_wait(meters.wait, waited);
  meters.unacked.add(1, recorder_.now());
  recorder_.ledger().copy_received(body, stream);
  recorder_.trace("delivered", body, stream);
}

void StreamLedger::trimmed(QueueId id, Body body, std::uint64_t offset,
                           engine::RemovalReason reason) {
  Stream& stream = stream_of(id);
  Ledger& ledger = recorder_.ledger();
  const StreamIndex index = stream.contents.index_at(offset);
  invariant(stream.contents.has(index) && stream.contents[index].body == body,
            "a stream loses the message that the ledger has at that offset");

  const bool is_lost = reason == engine::RemovalReason::lost;
  if (is_lost) {
    stream.contents.reuse_offsets_from(offset);
    if (!stream.contents[index].is_repeat) ledger.job(body, id).fate = Fate::lost;
  } else if (reason == engine::RemovalReason::deleted) {
    stream.contents.reuse_offsets_from(0);
    recorder_.meters_of(id).unacked.set(0, recorder_.now());
  }
  // The claim keeps its record until its readers' accounts have seen it go.
  ledger.claim(body);
  recorder_.removed({.queue = id, .body = body, .from = engine::Place::ready, .reason = reason});
  if (!is_lost && is_on_its_way(stream, body)) return stream.leaving.push_back(index);
  remove(stream, index, is_lost);
  ledger.release(body);
}

bool StreamLedger::swap_places(QueueId stream, StreamIndex one, StreamIndex other) {
  StreamContents& contents = contents_of(stream);
  if (contents[one].is_repeat || contents[other].is_repeat ||
      contents[one].filter_value != contents[other].filter_value) {
    return false;
  }
  contents.swap_bodies(one, other);
  for (const StreamIndex index : {one, other}) {
    recorder_.ledger().job(contents[index].body, stream).set_index_in_stream(index);
  }
  return true;
}

void StreamLedger::delivery_ended(QueueId id) {
  Stream& stream = stream_of(id);
  while (!stream.leaving.empty()) {
    const StreamIndex index = stream.leaving.front();
    const Body body = stream.contents[index].body;
    if (is_on_its_way(stream, body)) return;
    stream.leaving.pop_front();
    remove(stream, index, false);
    recorder_.ledger().release(body);
  }
}

bool StreamLedger::is_on_its_way(const Stream& stream, Body body) const {
  return recorder_.ledger().job(body, stream.id).copies_in_consumers > 0;
}

void StreamLedger::remove(Stream& stream, StreamIndex index, bool is_lost) {
  stream.contents.mark_as_gone(index);
  for (ReaderAccount* account : stream.accounts) account->message_gone(index, is_lost);
  stream.contents.shorten();
}

void StreamLedger::count_unread(Unfinished& found, Time now) const {
  for (const ReaderAccount& account : accounts_) account.count_unread(found, now);
}

}  // namespace brokersim
