#include "sim/model/cluster/rebalance.hpp"

#include <algorithm>
#include <cstddef>

namespace brokersim::cluster {

void rebalance_leaders(std::vector<QuorumPlacement*> queues, const Fabric& fabric) {
  std::erase_if(queues, [](QuorumPlacement* queue) { return queue->group().leader() == kNoNode; });
  const std::size_t node_count = fabric.serving_nodes().count();
  if (node_count == 0) return;
  const std::size_t share = (queues.size() + node_count - 1) / node_count;
  std::vector<std::size_t> led(fabric.size());
  for (QuorumPlacement* queue : queues) ++led[queue->group().leader()];

  std::ranges::stable_sort(queues, {}, &QuorumPlacement::entries_since_snapshot);
  for (QuorumPlacement* queue : queues) {
    RaftGroup& group = queue->group();
    const NodeId leader = group.leader();
    if (led[leader] <= share) continue;
    const std::vector<NodeId> successors = group.successors();
    if (successors.empty()) continue;
    const NodeId successor = std::ranges::min(successors, {}, [&](NodeId to) { return led[to]; });
    --led[leader];
    ++led[successor];
    group.transfer_leadership(successor);
  }
}

}  // namespace brokersim::cluster
