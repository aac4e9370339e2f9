#pragma once

#include <cstdint>
#include <vector>

#include "engine/cluster/placement_settings.hpp"
#include "sim/kernel/random.hpp"
#include "sim/model/cluster/context.hpp"

namespace brokersim::cluster {

/// Chooses the nodes of a new queue.
class QueueLocator {
 public:
  QueueLocator(const Fabric& fabric, const Partitions& partitions, RandomKey key);

  void assign(QueueId queue, NodeId node);
  void assign_all(NodeId node) { everything_to_ = node; }

  /// Its home, or its first leader.
  NodeId choose_home(QueueId queue, engine::Locator locator, NodeId declarer);
  /// The leader comes first.
  std::vector<NodeId> choose_members(NodeId leader, std::int64_t count);

 private:
  const Fabric& fabric_;
  const Partitions& partitions_;
  Random random_;
  /// By queue; kNoNode where the scenario names none.
  std::vector<NodeId> assigned_;
  NodeId everything_to_ = kNoNode;
  // By node: how many queues were placed there.
  std::vector<std::uint32_t> homes_;
  std::vector<std::uint32_t> memberships_;
};

}  // namespace brokersim::cluster
