#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "engine/amqp/message.hpp"
#include "sim/metrics/meters.hpp"
#include "sim/model/cluster/episodes.hpp"
#include "sim/model/cluster/fabric.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim::cluster {

/// What a queue's messages take on each node that has it.
struct Footprint {
  std::int64_t memory_bytes = 0;
  std::int64_t disk_bytes = 0;
};

/// A stretch of a Raft log.
struct LogSize {
  std::int64_t entries = 0;
  std::int64_t body_bytes = 0;
  std::int64_t memory_bytes = 0;

  LogSize& operator+=(const LogSize& more) {
    entries += more.entries;
    body_bytes += more.body_bytes;
    memory_bytes += more.memory_bytes;
    return *this;
  }
  LogSize operator-(const LogSize& less) const {
    return {entries - less.entries, body_bytes - less.body_bytes, memory_bytes - less.memory_bytes};
  }
};

/// The latest entries of a quorum queue's log, which one member keeps in memory.
struct MemTable {
  NodeId node = 0;
  /// The node's write-ahead log that has these entries. Once it has a later one, they are gone.
  std::uint32_t wal_number = 0;
  /// Where in the log it begins.
  LogSize start;
};

/// A quorum queue's log, and each member's table.
struct MemTables {
  NodeSet members;
  std::vector<MemTable> tables;
  LogSize log;
  /// The batch in which the tables were last compared with their nodes' write-ahead logs.
  std::uint64_t checked_in = 0;
};

/// Each node's memory and disk, and the alarms that they or the timeline raise.
class ResourceUsage final : public MembershipListener {
 public:
  /// `on_cleared` is called when an alarm has ended.
  ResourceUsage(Process& environment, const Fabric& fabric, const BrokerSpec& limits,
                std::vector<NodeMeters>& meters, Episodes& episodes, Action on_cleared);

  void add(std::span<const NodeId> nodes, Footprint change);
  /// Writes entries to each member's write-ahead log and table, and charges it for their effect.
  void append(MemTables& queue, const LogSize& entries, Footprint change) {
    if (queue.checked_in != batch_.number) check_tables(queue);
    queue.log += entries;
    if (!batch_.take(queue.members, entries, change, scheduler_.now())) {
      append_to_each(queue, entries, change);
    }
  }
  /// After a snapshot, each table keeps at most that much.
  void truncate(MemTables& queue, const LogSize& tail);
  /// A classic queue has put the message in the message store, which caches its current file.
  void store(std::span<const NodeId> nodes, engine::Body body, std::uint32_t size_bytes,
             bool persistent);
  /// The entries that a node that is down must read again to boot.
  [[nodiscard]] std::int64_t entries_to_replay(NodeId node) {
    end_batch();
    return nodes_[node].wal.entries;
  }
  /// Brings the nodes and their meters up to date with append().
  void end_batch();

  /// Adds 1 to the node's alarms from the timeline, or -1.
  void force_alarm(NodeAlarm::Kind kind, NodeId node, int change);
  /// Whether the node itself has that alarm, whatever its peers have.
  [[nodiscard]] bool has_alarm(NodeAlarm::Kind kind, NodeId node) const;
  /// Whether the node has an alarm, or knows of a peer that has.
  [[nodiscard]] bool blocks_publishers(NodeId node) const {
    return alarmed_.any() && hears_alarm(node);
  }

  void node_died(NodeId node, NodeFailure failure) override;
  void node_started(NodeId node) override;
  void membership_changed() override;

 private:
  struct Node {
    /// Of all its queues, without their tables.
    Footprint queues;
    LogSize tables;
    LogSize wal;
    std::uint32_t wal_number = 0;
    /// There is one store for transient messages, and one for persistent ones.
    std::array<std::int64_t, 2> store_caches{};
    /// A message that goes to several queues is stored once.
    engine::Body last_stored{};
    Time last_stored_at = -1;
    /// The size below which the allocator has not yet let the process shrink.
    std::int64_t retained_bytes = 0;
    Time next_forced_rollover = 0;
    // The episodes of the alarms that are on.
    std::optional<std::size_t> memory_alarm;
    std::optional<std::size_t> disk_alarm;
    /// By kind.
    std::array<int, 2> forced_alarms{};

    [[nodiscard]] std::int64_t live_bytes() const {
      return queues.memory_bytes + tables.memory_bytes + store_caches[0] + store_caches[1];
    }
    [[nodiscard]] std::int64_t resident_bytes() const {
      return std::max(live_bytes(), retained_bytes);
    }
    void write(const LogSize& entries, Footprint change, bool is_alive);
    void free_entries(LogSize entries, std::int64_t scratch_bytes);
    void roll_wal_over();
  };

  /// The values that a quantity may take before it crosses a threshold.
  struct Leeway {
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();

    /// Narrows it to the changes that leave the value on its side of the threshold.
    void keep_side(std::int64_t value, std::int64_t threshold);
    [[nodiscard]] bool allows(std::int64_t change) const {
      return change >= least && change <= most;
    }
  };

  /// An entry has the same effect on every member, until one of them crosses a threshold. So a run
  /// of entries for the same members is summed here once, and given to each when anything else
  /// happens.
  struct Batch {
    std::uint64_t number = 1;
    /// None between batches.
    NodeSet members;
    NodeSet alive;
    /// Those whose resident memory follows the entries, because the allocator retains less.
    NodeSet growing;
    LogSize entries;
    Level memory_bytes;
    Level disk_bytes;
    Leeway wal_entries_leeway;
    Leeway wal_bytes_leeway;
    Leeway memory_leeway;
    Leeway disk_leeway;

    bool take(NodeSet nodes, const LogSize& more, Footprint change, Time now) {
      const std::int64_t memory = more.memory_bytes + change.memory_bytes;
      if (nodes != members || entries.entries + more.entries > wal_entries_leeway.most ||
          entries.body_bytes + more.body_bytes > wal_bytes_leeway.most ||
          !memory_leeway.allows(memory_bytes.value() + memory) ||
          !disk_leeway.allows(disk_bytes.value() + change.disk_bytes)) {
        return false;
      }
      entries += more;
      memory_bytes.add(memory, now);
      disk_bytes.add(change.disk_bytes, now);
      return true;
    }
  };

  void check_tables(MemTables& queue);
  void append_to_each(const MemTables& queue, const LogSize& entries, Footprint change);
  void begin_batch(const MemTables& queue);
  void watch(NodeId node);
  void check_nodes();
  void check(NodeId node);
  void end(std::optional<std::size_t>& alarm);
  void show_alarm(NodeId node);
  [[nodiscard]] bool hears_alarm(NodeId node) const;

  Scheduler& scheduler_;
  const Fabric& fabric_;
  Footprint limit_;
  std::vector<NodeMeters>& meters_;
  Episodes& episodes_;
  Action on_cleared_;
  std::vector<Node> nodes_;
  NodeSet alarmed_;
  Batch batch_;
  /// It runs only while a check would change something.
  Timer<ResourceUsage, &ResourceUsage::check_nodes> check_timer_;
};

}  // namespace brokersim::cluster
