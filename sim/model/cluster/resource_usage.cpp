#include "sim/model/cluster/resource_usage.hpp"

#include <limits>
#include <utility>

namespace brokersim::cluster {
namespace {

constexpr std::int64_t kNoByteLimit = std::numeric_limits<std::int64_t>::max() / 2;

// From RabbitMQ's source.
constexpr Duration kCheckInterval = kSecond;
constexpr Duration kForcedRolloverInterval = 20 * kSecond;
constexpr std::int64_t kMostWalEntries = 500'000;
constexpr std::int64_t kMostWalBytes = std::int64_t{512} << 20U;
constexpr std::int64_t kStoreFileBytes = std::int64_t{16} << 20U;

// Erlang's allocator gives freed memory back slowly. These are fitted to runs on 4.2.5.
constexpr std::int64_t kRetainedBytes = 23'000'000;
constexpr std::int64_t kRetainedBytesPerEntry = 1800;
constexpr std::int64_t kReturnedBytesPerCheck = 2'000'000;
constexpr std::int64_t kRolloverBytesPerEntry = 500;

bool fills_wal(const LogSize& wal) {
  return wal.entries >= kMostWalEntries || wal.body_bytes >= kMostWalBytes;
}

}  // namespace

/// The table of a member that is down holds what it will have to catch up on.
void ResourceUsage::Node::write(const LogSize& entries, Footprint change, bool is_alive) {
  tables += entries;
  if (is_alive) wal += entries;
  if (fills_wal(wal)) roll_wal_over();
  queues.memory_bytes += change.memory_bytes;
  queues.disk_bytes += change.disk_bytes;
}

void ResourceUsage::Node::free_entries(LogSize entries, std::int64_t scratch_bytes) {
  const std::int64_t peak = resident_bytes() + scratch_bytes;
  const std::int64_t slack = std::max(retained_bytes - live_bytes(), kRetainedBytes) +
                             (kRetainedBytesPerEntry * entries.entries);
  tables = tables - entries;
  retained_bytes = std::min(peak, live_bytes() + slack);
}

/// The tables of all its queues go to disk.
void ResourceUsage::Node::roll_wal_over() {
  if (tables.entries > 0) free_entries(tables, kRolloverBytesPerEntry * tables.entries);
  wal = {};
  ++wal_number;
}

void ResourceUsage::Leeway::keep_side(std::int64_t value, std::int64_t threshold) {
  if (value > threshold) {
    least = std::max(least, threshold - value + 1);
  } else {
    most = std::min(most, threshold - value);
  }
}

ResourceUsage::ResourceUsage(Process& environment, const Fabric& fabric, const BrokerSpec& limits,
                             std::vector<NodeMeters>& meters, Episodes& episodes, Action on_cleared)
    : scheduler_(environment.scheduler()),
      fabric_(fabric),
      limit_{limits.memory_limit.value_or(kNoByteLimit), limits.disk_limit.value_or(kNoByteLimit)},
      meters_(meters),
      episodes_(episodes),
      on_cleared_(on_cleared),
      nodes_(fabric.size()),
      check_timer_(environment, this) {}

// What takes space.

void ResourceUsage::add(std::span<const NodeId> nodes, Footprint change) {
  end_batch();
  for (const NodeId node : nodes) {
    nodes_[node].write({}, change, true);
    meters_[node].disk_bytes.add(change.disk_bytes, scheduler_.now());
    watch(node);
  }
}

/// A write-ahead log rolls over only between batches.
void ResourceUsage::check_tables(MemTables& queue) {
  queue.checked_in = batch_.number;
  for (MemTable& table : queue.tables) {
    const std::uint32_t wal_number = nodes_[table.node].wal_number;
    if (std::exchange(table.wal_number, wal_number) != wal_number) table.start = queue.log;
  }
}

[[gnu::noinline]] void ResourceUsage::append_to_each(const MemTables& queue, const LogSize& entries,
                                                     Footprint change) {
  end_batch();
  for (const MemTable& table : queue.tables) {
    Node& usage = nodes_[table.node];
    usage.write(entries, change, fabric_.is_alive(table.node));
    meters_[table.node].disk_bytes.add(change.disk_bytes, scheduler_.now());
    watch(table.node);
  }
  begin_batch(queue);
}

/// Within the leeways, watch() would only move the meters.
void ResourceUsage::begin_batch(const MemTables& queue) {
  const Level unchanged = Level::changes_from(scheduler_.now());
  batch_ = {.number = batch_.number,
            .members = queue.members,
            .memory_bytes = unchanged,
            .disk_bytes = unchanged};
  for (const MemTable& table : queue.tables) {
    const Node& usage = nodes_[table.node];
    batch_.alive[table.node] = fabric_.is_alive(table.node);
    if (!batch_.alive[table.node]) continue;
    batch_.growing[table.node] = usage.live_bytes() > usage.retained_bytes;
    batch_.wal_entries_leeway.keep_side(usage.wal.entries, kMostWalEntries - 1);
    batch_.wal_bytes_leeway.keep_side(usage.wal.body_bytes, kMostWalBytes - 1);
    batch_.memory_leeway.keep_side(usage.live_bytes(), usage.retained_bytes);
    batch_.memory_leeway.keep_side(usage.live_bytes(), limit_.memory_bytes);
    batch_.disk_leeway.keep_side(usage.queues.disk_bytes, limit_.disk_bytes);
  }
}

void ResourceUsage::end_batch() {
  ++batch_.number;
  const NodeSet members = std::exchange(batch_.members, {});
  if (members.none()) return;
  const Footprint change{batch_.memory_bytes.value() - batch_.entries.memory_bytes,
                         batch_.disk_bytes.value()};
  for (NodeId node = 0; node < fabric_.size(); ++node) {
    if (!members[node]) continue;
    nodes_[node].write(batch_.entries, change, batch_.alive[node]);
    meters_[node].disk_bytes.add(batch_.disk_bytes);
    if (batch_.growing[node]) meters_[node].memory_bytes.add(batch_.memory_bytes);
  }
}

void ResourceUsage::truncate(MemTables& queue, const LogSize& tail) {
  end_batch();
  for (MemTable& table : queue.tables) {
    Node& usage = nodes_[table.node];
    const LogSize size = queue.log - table.start;
    if (table.wal_number != usage.wal_number || size.entries <= tail.entries) continue;
    table.start = queue.log - tail;
    usage.free_entries(size - tail, 0);
    watch(table.node);
  }
}

void ResourceUsage::store(std::span<const NodeId> nodes, engine::Body body,
                          std::uint32_t size_bytes, bool persistent) {
  end_batch();
  for (const NodeId node : nodes) {
    Node& usage = nodes_[node];
    if (usage.last_stored == body && usage.last_stored_at == scheduler_.now()) continue;
    usage.last_stored = body;
    usage.last_stored_at = scheduler_.now();
    std::int64_t& cache = usage.store_caches[persistent ? 1 : 0];
    cache += size_bytes;
    if (cache >= kStoreFileBytes) cache = 0;
    watch(node);
  }
}

void ResourceUsage::node_died(NodeId node, NodeFailure /*failure*/) {
  end_batch();
  Node& usage = nodes_[node];
  end(usage.memory_alarm);
  end(usage.disk_alarm);
  usage = {.queues = usage.queues,
           .wal = usage.wal,
           .wal_number = usage.wal_number + 1,
           .forced_alarms = usage.forced_alarms};
}

void ResourceUsage::node_started(NodeId node) {
  end_batch();
  Node& usage = nodes_[node];
  usage.wal = usage.tables;
  if (fills_wal(usage.wal)) usage.roll_wal_over();
  usage.retained_bytes = 0;
}

// Alarms.

/// Follows every change. A disk alarm begins at once; all else waits for the next check.
void ResourceUsage::watch(NodeId node) {
  Node& usage = nodes_[node];
  const Time now = scheduler_.now();
  const std::int64_t resident = usage.resident_bytes();
  meters_[node].memory_bytes.set(fabric_.is_alive(node) ? resident : 0, now);
  const bool is_disk_full = usage.queues.disk_bytes > limit_.disk_bytes;
  if (is_disk_full && !usage.disk_alarm && fabric_.is_alive(node)) [[unlikely]] {
    usage.disk_alarm = episodes_.begin("disk alarm on", node);
    show_alarm(node);
  }
  if (check_timer_.armed()) return;
  const bool needs_check = usage.retained_bytes > 0 || (usage.disk_alarm && !is_disk_full) ||
                           (resident > limit_.memory_bytes) != usage.memory_alarm.has_value();
  if (needs_check && fabric_.is_running(node)) {
    check_timer_.set_after(kCheckInterval - (now % kCheckInterval));
  }
}

void ResourceUsage::check_nodes() {
  end_batch();
  const NodeSet were_alarmed = alarmed_;
  for (NodeId node = 0; node < fabric_.size(); ++node) {
    if (fabric_.is_running(node)) check(node);
  }
  membership_changed();
  if ((were_alarmed & ~alarmed_).any()) on_cleared_();
}

/// A new memory alarm rolls the write-ahead log over, unless one has lately done so. It does not
/// try again, so a second alarm lasts until consumers let the queues take snapshots.
void ResourceUsage::check(NodeId node) {
  Node& usage = nodes_[node];
  usage.retained_bytes = std::max<std::int64_t>(usage.retained_bytes - kReturnedBytesPerCheck, 0);
  if (usage.queues.disk_bytes <= limit_.disk_bytes) end(usage.disk_alarm);
  if (usage.resident_bytes() <= limit_.memory_bytes) return end(usage.memory_alarm);
  if (usage.memory_alarm) return;
  usage.memory_alarm = episodes_.begin("memory alarm on", node);
  if (scheduler_.now() < usage.next_forced_rollover) return;
  usage.next_forced_rollover = scheduler_.now() + kForcedRolloverInterval;
  usage.roll_wal_over();
}

void ResourceUsage::end(std::optional<std::size_t>& alarm) {
  if (const auto episode = std::exchange(alarm, std::nullopt)) episodes_.end(*episode);
}

void ResourceUsage::force_alarm(NodeAlarm::Kind kind, NodeId node, int change) {
  nodes_[node].forced_alarms.at(static_cast<std::size_t>(kind)) += change;
  show_alarm(node);
  if (change < 0) on_cleared_();
}

void ResourceUsage::membership_changed() {
  end_batch();
  for (NodeId node = 0; node < fabric_.size(); ++node) {
    watch(node);
    show_alarm(node);
  }
}

bool ResourceUsage::has_alarm(NodeAlarm::Kind kind, NodeId node) const {
  const Node& usage = nodes_[node];
  const auto& episode = kind == NodeAlarm::Kind::memory ? usage.memory_alarm : usage.disk_alarm;
  return fabric_.is_alive(node) &&
         (episode || usage.forced_alarms.at(static_cast<std::size_t>(kind)) > 0);
}

void ResourceUsage::show_alarm(NodeId node) {
  alarmed_[node] =
      has_alarm(NodeAlarm::Kind::memory, node) || has_alarm(NodeAlarm::Kind::disk, node);
  meters_[node].alarm.set(alarmed_[node] ? 1 : 0, scheduler_.now());
}

bool ResourceUsage::hears_alarm(NodeId node) const {
  for (NodeId peer = 0; peer < fabric_.size(); ++peer) {
    if (alarmed_[peer] && !fabric_.sees_down(node, peer)) return true;
  }
  return false;
}

}  // namespace brokersim::cluster
