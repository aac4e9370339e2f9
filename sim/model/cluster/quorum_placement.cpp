#include "sim/model/cluster/quorum_placement.hpp"

#include <utility>

namespace brokersim::cluster {
namespace {

// A log entry's value is a count of a session's commands, perhaps with this flag;
constexpr std::uint64_t kResentFlag = std::uint64_t{1} << 62U;
// or one of the two steps that follow the loss of its node.
constexpr std::uint64_t kStopDeliveries = std::uint64_t{1} << 63U;
constexpr std::uint64_t kSuspend = kStopDeliveries + 1;

/// A quorum queue keeps bodies on disk, and only this much of each message in memory.
constexpr std::int64_t kIndexBytes = 32;

}  // namespace

QuorumPlacement::QuorumPlacement(const ClusterContext& context, QueueId queue,
                                 std::vector<NodeId> members, RandomKey key)
    : Placement(context, queue, false),
      QueueHost(context, *this, members.front()),
      group_(context.fabric, context.spec, key, std::move(members), *this) {
  replica_ = context.state.attach(queue, *this);
  set_holders(group_.members());
  set_available(group_.can_commit());
}

void QuorumPlacement::receive(const Arrival& arrival) {
  const std::uint64_t value = arrival.count | (arrival.is_resent ? kResentFlag : 0);
  group_.submit(arrival.to, {arrival.session, arrival.generation, value}, arrival.bytes);
}

void QuorumPlacement::apply(NodeId leader, engine::LogEntry& entry) {
  if (is_deleted()) return;
  node_ = leader;
  entry.undo = replica_->mark().admitted;
  if (entry.subject == engine::LogEntry::kNobody) {
    replica_->queue().begin_term();
    return context_.state.resume_dead_letters();
  }
  Session* session = find_session(entry.subject, entry.generation);
  if (session == nullptr) return;
  if (entry.value == kStopDeliveries) return session->mute();
  if (entry.value == kSuspend) return session->suspend();
  session->apply(entry.value & ~kResentFlag, (entry.value & kResentFlag) != 0);
}

void QuorumPlacement::retract(const engine::LogEntry& first) {
  if (is_deleted()) return;
  const auto old =
      std::exchange(replica_, replica_->fork({{first.undo, replica_->mark().acked}}, *this));
  old->retire();
  contents_changed();
  for (Session* session : sessions()) session->suspend();
}

void QuorumPlacement::contents_changed() {
  occupy({kIndexBytes * static_cast<std::int64_t>(replica_->message_count()),
          static_cast<std::int64_t>(replica_->message_bytes())});
}

void QuorumPlacement::leader_heard(NodeId node) {
  if (is_deleted()) return;
  for (Session* session : sessions()) {
    if (session->node() == node && !session->is_abandoned()) session->resend();
  }
  const NodeId leader = group_.leader_for(node);
  context_.fabric.send(node, leader, packet<&QuorumPlacement::log_departures>(this, leader));
}

void QuorumPlacement::node_died(NodeId node, NodeFailure failure) {
  group_.node_died(node, failure);
  abandon_sessions_of(node);
}

void QuorumPlacement::peer_down(NodeId node, NodeId peer) {
  group_.peer_down(node, peer);
  log_departures(node);
}

void QuorumPlacement::membership_changed() {
  if (is_deleted()) return;
  for (const NodeId member : group_.members()) log_departures(member);
  set_available(group_.can_commit());
  replica_->queue().set_dormant(!is_available());
}

void QuorumPlacement::log_departures(NodeId leader) {
  const Fabric& fabric = context_.fabric;
  if (!group_.leads(leader) || !fabric.is_running(leader)) return;
  std::vector<Session*> departed = sessions();
  std::erase_if(departed, [&](const Session* session) {
    return !fabric.sees_down(leader, session->node()) &&
           !(session->is_abandoned() && fabric.flows(session->node(), leader));
  });
  for (const std::uint64_t step : {kStopDeliveries, kSuspend}) {
    for (const Session* session : departed)
      group_.submit(leader, {session->number(), session->generation(), step});
  }
}

}  // namespace brokersim::cluster
