#pragma once

#include <cstdint>
#include <span>
#include <vector>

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

/// Each node's memory and disk, and the alarms that they or the timeline raise.
class ResourceUsage final : public MembershipListener {
 public:
  /// `on_cleared` is called when an alarm has ended.
  ResourceUsage(Process& environment, const Fabric& fabric, const BrokerSpec& limits,
                std::vector<NodeMeters>& meters, Episodes& episodes, Action on_cleared);

  void add(std::span<const NodeId> nodes, Footprint change);
  /// Adds 1 to the node's alarms from the timeline, or -1.
  void force_alarm(NodeId node, int change);
  /// Whether the node has an alarm, or knows of a peer that has.
  [[nodiscard]] bool blocks_publishers(NodeId node) const {
    return alarmed_.any() && hears_alarm(node);
  }

  void membership_changed() override;

 private:
  struct Node {
    Footprint used;
    bool is_over_limit = false;
    std::size_t episode = 0;
    int forced_alarms = 0;
  };

  [[nodiscard]] bool exceeds_limit(Footprint used) const {
    return used.memory_bytes > limit_.memory_bytes || used.disk_bytes > limit_.disk_bytes;
  }
  [[nodiscard]] bool hears_alarm(NodeId node) const;
  void crossed_limit(NodeId node);
  void check();
  void show(NodeId node);

  Scheduler& scheduler_;
  const Fabric& fabric_;
  Footprint limit_;
  std::vector<NodeMeters>& meters_;
  Episodes& episodes_;
  Action on_cleared_;
  std::vector<Node> nodes_;
  NodeSet alarmed_;
  Timer<ResourceUsage, &ResourceUsage::check> check_timer_;
};

}  // namespace brokersim::cluster
