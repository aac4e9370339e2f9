#pragma once

#include <cstdint>
#include <vector>

#include "engine/cluster/replica.hpp"
#include "sim/model/cluster/resource_usage.hpp"

namespace brokersim::cluster {

/// What a quorum queue takes on each member. A log entry stays in memory until the node rolls its
/// write-ahead log over, or the queue takes a snapshot. Consuming frees memory only by letting a
/// checkpoint become the snapshot, which needs every older message to be gone.
class QuorumMemory {
 public:
  QuorumMemory(Process& environment, ResourceUsage& resources, const std::vector<NodeId>& members);

  void message_added(const engine::Entry& entry);
  void message_removed(const engine::Entry& entry);
  /// Charges for one command, and for the messages that have come and gone since the last.
  void entry_applied();
  /// The queue has been deleted.
  void release();

  [[nodiscard]] std::int64_t entries_since_snapshot() const {
    return tables_.log.entries - snapshot_.entries;
  }
  [[nodiscard]] bool has_event() const { return idle_timer_.has_event(); }

 private:
  /// The fewest entries between two checkpoints of a queue that is not empty, as in rabbit_fifo.
  static constexpr std::int64_t kLeastCheckpointEntries = 8192;

  struct Checkpoint {
    LogSize log;
    /// The sequence number of the latest message before the checkpoint.
    std::uint64_t sequence = 0;
    /// How many are left of the messages between the previous checkpoint and this one.
    std::int64_t messages = 0;
  };

  void consider_snapshot();
  void take_checkpoint();
  void take_snapshot();

  Scheduler& scheduler_;
  ResourceUsage& resources_;
  MemTables tables_;
  Footprint charged_;
  /// The enqueues that entry_applied() has yet to charge for.
  LogSize enqueued_;
  std::int64_t messages_ = 0;
  std::int64_t message_bytes_ = 0;

  // These count from the start of the log.
  LogSize snapshot_;
  /// Those after the snapshot, oldest first.
  std::vector<Checkpoint> checkpoints_;
  /// The next checkpoint so far. Its `log` is not filled in yet.
  Checkpoint next_;
  LogSize last_checkpoint_;
  Time last_checkpoint_at_ = 0;
  /// After how many entries the next is due, unless the queue is empty.
  std::int64_t checkpoint_entries_ = kLeastCheckpointEntries;
  QueueTimer<QuorumMemory, &QuorumMemory::consider_snapshot> idle_timer_;
};

}  // namespace brokersim::cluster
