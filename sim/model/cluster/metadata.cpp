#include "sim/model/cluster/metadata.hpp"

#include <numeric>
#include <vector>

namespace brokersim::cluster {
namespace {

std::vector<NodeId> first_nodes(NodeId count) {
  std::vector<NodeId> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

}  // namespace

void Metadata::grant(std::uint64_t request) {
  const auto entry = requests_.extract(request);
  if (!entry.empty()) entry.mapped().granted();
}

Khepri::Khepri(Fabric& fabric, const ClusterSpec& spec, RandomKey key)
    : Metadata(fabric), group_(fabric, spec, key, first_nodes(fabric.size()), *this) {}

/// A request that went to a leader which then fell silent is never sent again.
void Khepri::send_requests() {
  for (auto& [number, request] : requests_) {
    const NodeId leader = group_.leader_for(request.node);
    if (request.sent_to != kNoNode || !fabric_.trusts(request.node, leader)) continue;
    request.sent_to = leader;
    fabric_.send(request.node, leader,
                 packet<&Khepri::receive>(this, Proposal{number, request.node, leader}));
  }
}

void Khepri::receive(const Proposal& proposal) {
  if (group_.leads(proposal.to)) {
    return group_.submit(proposal.to, {.subject = proposal.from, .value = proposal.request});
  }
  const auto request = requests_.find(proposal.request);
  if (request == requests_.end()) return;
  request->second.sent_to = kNoNode;
  if (group_.leader_for(proposal.from) != proposal.to) send_requests();
}

void Khepri::apply(NodeId leader, engine::LogEntry& entry) {
  if (entry.subject == engine::LogEntry::kNobody) return;
  fabric_.send(leader, entry.subject, packet<&Khepri::grant>(this, entry.value));
}

/// It remains a member.
void Khepri::node_drained(NodeId node) {
  if (group_.leader() != node) return;
  const std::vector<NodeId> successors = group_.successors();
  if (!successors.empty()) group_.transfer_leadership(successors.front());
}

void Khepri::peer_down(NodeId node, NodeId peer) {
  group_.peer_down(node, peer);
  for (auto& [number, request] : requests_) {
    if (request.node == node && request.sent_to == peer) request.sent_to = kNoNode;
  }
  send_requests();
}

void Mnesia::send_requests() {
  for (auto& [number, request] : requests_) {
    bool all_answer = request.sent_to == kNoNode;
    for (NodeId peer = 0; peer < fabric_.size(); ++peer) {
      all_answer &= partitions_.sees_apart(request.node, peer) || fabric_.flows(request.node, peer);
    }
    if (!all_answer) continue;
    request.sent_to = request.node;
    fabric_.after_fsync(request.node, 0, packet<&Mnesia::grant>(this, number));
  }
}

}  // namespace brokersim::cluster
