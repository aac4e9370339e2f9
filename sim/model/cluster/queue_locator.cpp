#include "sim/model/cluster/queue_locator.hpp"

#include <algorithm>
#include <tuple>

namespace brokersim::cluster {

QueueLocator::QueueLocator(const Fabric& fabric, const Partitions& partitions, RandomKey key)
    : fabric_(fabric),
      partitions_(partitions),
      random_(key),
      homes_(fabric.size()),
      memberships_(fabric.size()) {}

void QueueLocator::assign(QueueId queue, NodeId node) {
  if (assigned_.size() <= index_of(queue)) assigned_.resize(index_of(queue) + 1, kNoNode);
  assigned_[index_of(queue)] = node;
}

NodeId QueueLocator::choose_home(QueueId queue, engine::Locator locator, NodeId declarer) {
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < fabric_.size(); ++node) {
    if (partitions_.are_in_touch(declarer, node)) nodes.push_back(node);
  }
  const bool is_assigned =
      index_of(queue) < assigned_.size() && assigned_[index_of(queue)] != kNoNode;
  NodeId home = is_assigned ? assigned_[index_of(queue)] : everything_to_;
  if (std::ranges::count(nodes, home) == 0) {
    switch (locator) {
      case engine::Locator::client_local: home = declarer; break;
      case engine::Locator::random: home = nodes[random_.below(nodes.size())]; break;
      case engine::Locator::balanced:
        home = std::ranges::min(nodes, {}, [&](NodeId node) { return homes_[node]; });
    }
  }
  ++homes_[home];
  return home;
}

/// The leader, and then the nodes in reach that are members of the fewest groups.
std::vector<NodeId> QueueLocator::choose_members(NodeId leader, std::int64_t count) {
  std::vector<NodeId> members;
  members.reserve(fabric_.size());
  for (NodeId step = 0; step < fabric_.size(); ++step)
    members.push_back((leader + step) % fabric_.size());
  std::ranges::stable_sort(members.begin() + 1, members.end(), {}, [&](NodeId peer) {
    return std::tuple(fabric_.sees_down(leader, peer), memberships_[peer]);
  });
  members.resize(std::min<std::size_t>(members.size(), count));
  for (const NodeId member : members) ++memberships_[member];
  return members;
}

}  // namespace brokersim::cluster
