#include "sim/model/cluster/queue_locator.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace brokersim::cluster {

QueueLocator::QueueLocator(const ClusterContext& context, RandomKey key)
    : context_(context),
      random_(key),
      by_name_(context.fabric.size()),
      homes_(context.fabric.size()),
      memberships_(context.fabric.size()) {
  std::iota(by_name_.begin(), by_name_.end(), 0);
  std::ranges::sort(by_name_, {}, [&](NodeId node) { return context.spec.nodes[node].id; });
}

QueueLocator::Record& QueueLocator::record_of(QueueId queue) {
  if (records_.size() <= index_of(queue)) records_.resize(index_of(queue) + 1);
  return records_[index_of(queue)];
}

void QueueLocator::assign(QueueId queue, NodeId node) { record_of(queue).assigned = node; }

std::vector<NodeId> QueueLocator::place(QueueId queue, const engine::QueueSettings& settings,
                                        NodeId declarer) {
  Record& record = record_of(queue);
  const NodeId assigned = record.assigned != kNoNode ? record.assigned : everything_to_;
  const bool is_assigned = !settings.exclusive && assigned != kNoNode &&
                           context_.partitions.are_in_touch(declarer, assigned);
  if (is_assigned) declarer = assigned;
  const bool is_local = is_assigned || settings.exclusive ||
                        settings.placement.locator == engine::Locator::client_local;

  record.is_quorum = settings.type == engine::QueueType::quorum;
  if (record.is_quorum) {
    record.nodes = choose_members(declarer, settings.placement.group_size);
    const NodeId leader = is_local ? declarer : choose_leader(record.nodes, settings, declarer);
    std::ranges::stable_partition(record.nodes, [&](NodeId node) { return node == leader; });
  } else {
    record.nodes = {is_local ? declarer : choose_leader(by_name_, settings, declarer)};
  }
  count(record, 1);
  return record.nodes;
}

void QueueLocator::forget(QueueId queue) { count(record_of(queue), -1); }

void QueueLocator::count(const Record& record, int change) {
  queue_count_ += change;
  for (const NodeId node : record.nodes) (record.is_quorum ? memberships_ : homes_)[node] += change;
}

/// The declaring node, and then the running ones that are members of the fewest queues. The result
/// is sorted by name.
std::vector<NodeId> QueueLocator::choose_members(NodeId declarer, std::size_t size) {
  std::vector<NodeId> members = by_name_;
  if (members.size() <= size) return members;
  std::vector<std::int64_t> loads = memberships_;
  if (has_many_queues()) {
    for (std::int64_t& load : loads) load = static_cast<std::int64_t>(random_.below(1U << 30U));
  }
  std::ranges::stable_sort(members, {}, [&](NodeId peer) {
    return std::tuple(peer != declarer, context_.fabric.sees_down(declarer, peer), loads[peer]);
  });
  members.resize(size);
  std::ranges::sort(members, {}, [&](NodeId node) { return context_.spec.nodes[node].id; });
  return members;
}

/// Only queues of the same type count, and a tie goes to the first of the nodes.
NodeId QueueLocator::choose_leader(std::vector<NodeId> nodes, const engine::QueueSettings& settings,
                                   NodeId declarer) {
  std::erase_if(nodes, [&](NodeId node) {
    return !context_.partitions.are_in_touch(declarer, node) || context_.fabric.is_drained(node);
  });
  if (nodes.empty()) return declarer;
  const bool is_quorum = settings.type == engine::QueueType::quorum;
  // Everywhere but on a classic queue of 3.13, `random` is an old name for `balanced`.
  const bool is_random = settings.placement.locator == engine::Locator::random && !is_quorum &&
                         context_.partitions.uses_mnesia();
  if (is_random || has_many_queues()) return nodes[random_.below(nodes.size())];
  return std::ranges::min(nodes, {}, [&](NodeId node) {
    return is_quorum ? context_.meters[node].leaders.value() : homes_[node];
  });
}

}  // namespace brokersim::cluster
