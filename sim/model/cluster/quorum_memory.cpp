#include "sim/model/cluster/quorum_memory.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::cluster {
namespace {

// Measured on 4.2.5: an enqueue in a table, without its body; any other entry; a message's index.
constexpr std::int64_t kEnqueueBytes = 800;
constexpr std::int64_t kCommandBytes = 300;
constexpr std::int64_t kIndexBytes = 60;

// When rabbit_fifo takes a checkpoint.
constexpr Duration kCheckpointInterval = kSecond;
constexpr std::int64_t kCheckpointEntriesIfEmpty = 32;
constexpr std::int64_t kMostCheckpointEntries = 666'667;
constexpr std::int64_t kCheckpointBytes = 128'000'000;

}  // namespace

QuorumMemory::QuorumMemory(Process& environment, ResourceUsage& resources,
                           const std::vector<NodeId>& members)
    : scheduler_(environment.scheduler()), resources_(resources), idle_timer_(environment, this) {
  for (const NodeId member : members) {
    tables_.members.set(member);
    tables_.tables.push_back({.node = member});
  }
}

void QuorumMemory::message_added(const engine::Entry& entry) {
  const std::int64_t size = entry.envelope.size_bytes;
  enqueued_ += {1, size, size + kEnqueueBytes};
  ++messages_;
  message_bytes_ += size;
  next_.sequence = entry.sequence();
  ++next_.messages;
}

void QuorumMemory::message_removed(const engine::Entry& entry) {
  --messages_;
  message_bytes_ -= entry.envelope.size_bytes;
  const auto later =
      std::ranges::lower_bound(checkpoints_, entry.sequence(), {}, &Checkpoint::sequence);
  --(later != checkpoints_.end() ? *later : next_).messages;
}

void QuorumMemory::entry_applied() {
  // Read field by field, since a copy of a struct that was just written stalls the processor.
  const bool is_enqueue = enqueued_.entries > 0;
  const LogSize entries{is_enqueue ? enqueued_.entries : 1, enqueued_.body_bytes,
                        is_enqueue ? enqueued_.memory_bytes : kCommandBytes};
  enqueued_ = {};
  const Footprint old = std::exchange(charged_, {kIndexBytes * messages_, message_bytes_});
  resources_.append(tables_, entries,
                    {charged_.memory_bytes - old.memory_bytes, message_bytes_ - old.disk_bytes});
  consider_snapshot();
}

void QuorumMemory::consider_snapshot() {
  const LogSize since = tables_.log - last_checkpoint_;
  const Time due = last_checkpoint_at_ + kCheckpointInterval;
  const bool is_long =
      since.entries > (messages_ == 0 ? kCheckpointEntriesIfEmpty : checkpoint_entries_);
  if (since.body_bytes > kCheckpointBytes || (is_long && scheduler_.now() >= due)) {
    take_checkpoint();
  } else if (is_long && !idle_timer_.armed()) {
    idle_timer_.set(due);
  }
  if (!checkpoints_.empty() && checkpoints_.front().messages == 0) take_snapshot();
}

[[gnu::noinline]] void QuorumMemory::take_snapshot() {
  const auto pinned = std::ranges::find_if(
      checkpoints_, [](const Checkpoint& checkpoint) { return checkpoint.messages > 0; });
  snapshot_ = (pinned - 1)->log;
  checkpoints_.erase(checkpoints_.begin(), pinned);
  resources_.truncate(tables_, tables_.log - snapshot_);
}

void QuorumMemory::take_checkpoint() {
  last_checkpoint_ = next_.log = tables_.log;
  last_checkpoint_at_ = scheduler_.now();
  checkpoint_entries_ = std::clamp(messages_, kLeastCheckpointEntries, kMostCheckpointEntries);
  checkpoints_.push_back(next_);
  next_.messages = 0;
}

void QuorumMemory::release() {
  idle_timer_.cancel();
  resources_.append(tables_, {}, {-charged_.memory_bytes, -charged_.disk_bytes});
  resources_.truncate(tables_, {});
  tables_.members.reset();
  tables_.tables.clear();
}

}  // namespace brokersim::cluster
