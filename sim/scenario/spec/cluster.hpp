#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cluster/commit_rule.hpp"
#include "engine/cluster/nodes.hpp"
#include "engine/core/time.hpp"
#include "sim/kernel/distribution.hpp"

namespace brokersim {

using engine::NodeId;

/// A site's place in the scenario's list.
using SiteId = std::uint32_t;

struct NodeSpec {
  std::string id;
  /// 3.13 only: it keeps the metadata in memory alone.
  bool is_ram = false;
  /// Only the nodes of one site form a cluster.
  SiteId site = 0;

  /// A policy may say rabbit@a for the node a.
  [[nodiscard]] bool is_called(std::string_view name) const {
    return name == id || name.substr(name.find('@') + 1) == id;
  }
};

/// Anything but `ignore` is for 3.13 only.
enum class PartitionHandling : std::uint8_t { ignore, pause_minority, autoheal };

/// The defaults of the times are explained in docs/cluster.md.
struct ClusterSpec {
  static Distribution between(Duration low, Duration high) {
    return {Distribution::Uniform{static_cast<double>(low), static_cast<double>(high)}};
  }

  [[nodiscard]] bool are_clustered(NodeId one, NodeId other) const {
    return nodes[one].site == nodes[other].site;
  }
  [[nodiscard]] std::vector<NodeId> nodes_at(SiteId site) const {
    std::vector<NodeId> found;
    for (NodeId node = 0; node < nodes.size(); ++node) {
      if (nodes[node].site == site) found.push_back(node);
    }
    return found;
  }

  /// Of all sites, in the order of those.
  std::vector<NodeSpec> nodes{{"rabbit"}};
  /// Each way.
  Distribution latency = Distribution::constant(200 * kMicrosecond);
  PartitionHandling partition_handling = PartitionHandling::ignore;

  Duration flush_time = 300 * kMicrosecond;
  Duration fsync_time = 600 * kMicrosecond;
  /// Only a profile sets this.
  Duration fsync_per_mb = 0;
  Duration writeback_time = 30 * kSecond;

  Duration crash_detection = 20 * kMillisecond;
  Distribution silence_detection = between(6100 * kMillisecond, 8400 * kMillisecond);
  Duration net_tick_time = kMinute;
  Distribution election_timeout = between(200 * kMillisecond, 450 * kMillisecond);
  Distribution handover_time = between(50 * kMillisecond, 65 * kMillisecond);
  Distribution stream_failover_time{
      Distribution::Mix{{0.6, 0.4},
                        {between(150 * kMillisecond, 1100 * kMillisecond),
                         between(5300 * kMillisecond, 5500 * kMillisecond)}}};
  Duration restart_time = 5 * kSecond;
  // What a boot takes for each entry of the write-ahead log and, after a crash, each classic
  // message.
  Duration replay_time = 20 * kMicrosecond;
  Duration scan_time = 30 * kMicrosecond;
  Duration connect_timeout = 10 * kSecond;
  Duration mirror_regroup_time = 200 * kMillisecond;
  /// Messages a second.
  double mirror_sync_rate = 25'000;

  /// No scenario key sets this. Tests do, to show that an unsafe rule is found out.
  engine::CommitRule commit_rule = engine::stored_by_majority;
};

struct NodeFault {
  enum class Kind : std::uint8_t { stop, crash, power_off, freeze, drain };

  Kind kind{};
  /// With `at`, all are hit; with `every`, one at random each time.
  std::vector<NodeId> nodes;
};

/// Nodes on different sides cannot hear each other. Clients reach them all.
struct Partition {
  /// Each node is on exactly one.
  std::vector<std::vector<NodeId>> sides;
};

/// Moves leaders of quorum queues from the nodes that have too many.
struct Rebalance {
  /// Ids; all if empty.
  std::vector<std::string> queues;
};

struct NodeAlarm {
  /// Both have the same effect. Only what a real client is told differs.
  enum class Kind : std::uint8_t { memory, disk };

  std::vector<NodeId> nodes;
  Kind kind = Kind::memory;
};

}  // namespace brokersim
