#include "sim/model/cluster/raft_group.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::cluster {

RaftGroup::RaftGroup(Fabric& fabric, const ClusterSpec& spec, RandomKey key,
                     std::vector<NodeId> members, StateMachine& machine)
    : fabric_(fabric),
      spec_(spec),
      random_(key),
      machine_(machine),
      raft_(*this, std::move(members), spec.commit_rule),
      forecast_(fabric, spec, raft_, *this),
      known_leaders_(fabric.size(), {raft_.members().front(), 1}) {
  for (NodeId node = 0; node < fabric.size(); ++node) election_timers_.emplace_back(*this, node);
  // A group may be founded while some of its members are away.
  for (const NodeId member : raft_.members()) {
    if (!fabric.is_alive(member)) {
      raft_.halt(member, NodeFailure::stop);
      continue;
    }
    for (const NodeId peer : raft_.members()) {
      if (fabric.sees_down(member, peer)) raft_.peer_down(member, peer);
      if (!fabric.trusts(member, peer)) raft_.peer_suspected(member, peer);
    }
  }
}

NodeId RaftGroup::leader() const {
  NodeId latest = kNoNode;
  for (const NodeId member : members()) {
    if (!leads(member)) continue;
    if (latest == kNoNode || raft_.term_of(member) > raft_.term_of(latest)) latest = member;
  }
  return latest;
}

bool RaftGroup::has_event() const {
  return forecast_.has_event() || std::ranges::any_of(election_timers_, [](const auto& election) {
           return election.timer.has_event();
         });
}

bool RaftGroup::can_commit() const {
  return std::ranges::any_of(members(), [&](NodeId leader) {
    if (!leads(leader)) return false;
    NodeSet followers;
    for (const NodeId member : members()) {
      followers[member] = !stopped_[member] && fabric_.flows(leader, member) &&
                          raft_.term_of(member) <= raft_.term_of(leader);
    }
    return raft_.is_majority(followers);
  });
}

std::vector<NodeId> RaftGroup::successors() {
  const NodeId from = leader();
  std::vector<NodeId> nodes = members();
  std::erase_if(nodes, [&](NodeId to) {
    return !fabric_.flows(from, to) || fabric_.is_drained(to) || !raft().can_transfer(from, to);
  });
  return nodes;
}

void RaftGroup::stop_member(NodeId node) {
  if (!is_running_member(node)) return;
  node_died(node, NodeFailure::stop);
  stopped_.set(node);
  ++epochs_[node];
  for (const NodeId member : members()) {
    if (member != node) lose_peer(member, node, true);
  }
}

void RaftGroup::restart_member(NodeId node) {
  if (!stopped_[node]) return;
  stopped_.reset(node);
  ++epochs_[node];
  raft().start(node);
  const auto introduce = [&](NodeId one, NodeId other) {
    if (fabric_.trusts(one, other)) peer_up(one, other);
  };
  for (const NodeId member : members()) {
    if (member == node || !fabric_.is_alive(member)) continue;
    introduce(node, member);
    introduce(member, node);
  }
}

void RaftGroup::node_died(NodeId node, NodeFailure failure) {
  stopped_.reset(node);
  election_timers_[node].timer.cancel();
  if (raft_.has_member(node)) raft().halt(node, failure);
}

void RaftGroup::node_started(NodeId node) {
  if (raft_.has_member(node)) raft().start(node);
}

void RaftGroup::peer_suspected(NodeId node, NodeId peer) {
  if (raft_.has_member(node) && raft_.has_member(peer)) raft().peer_suspected(node, peer);
}

void RaftGroup::peer_down(NodeId node, NodeId peer) {
  if (!raft_.has_member(node) || !raft_.has_member(peer)) return;
  lose_peer(node, peer, !fabric_.is_alive(peer) && fabric_.last_failure(peer) == NodeFailure::stop);
}

void RaftGroup::lose_peer(NodeId member, NodeId peer, bool has_stopped) {
  is_handover_ = has_stopped;
  raft().peer_down(member, peer);
  is_handover_ = false;
}

void RaftGroup::peer_up(NodeId node, NodeId peer) {
  if (is_running_member(node) && is_running_member(peer)) raft().peer_up(node, peer);
  if (leads(node)) announce(node, peer);
}

Packet RaftGroup::packet_for(const engine::RaftMessage& message) {
  const std::uint64_t header =
      static_cast<std::uint64_t>(message.kind) | std::uint64_t{message.from} << 8U |
      std::uint64_t{message.to} << 16U | std::uint64_t{epoch_of(message.from, message.to)} << 24U |
      std::uint64_t{message.term} << 32U;
  const PackedMessage packed{header, message.log.term, message.log.index, message.bytes};
  return packet<&RaftGroup::receive>(this, packed);
}

void RaftGroup::send(const engine::RaftMessage& message) {
  fabric_.send(message.from, message.to, packet_for(message));
}

void RaftGroup::receive(const PackedMessage& packed) {
  const auto byte = [&](unsigned place) {
    return static_cast<std::uint8_t>(packed.header >> (8 * place));
  };
  if (byte(3) != epoch_of(byte(1), byte(2)) || stopped_[byte(2)]) return;
  raft().receive({.kind = static_cast<engine::RaftMessage::Kind>(byte(0)),
                  .from = byte(1),
                  .to = byte(2),
                  .term = static_cast<engine::Term>(packed.header >> 32U),
                  .log = {static_cast<engine::Term>(packed.log_term), packed.log_index},
                  .bytes = packed.bytes});
}

Packet RaftGroup::sync_packet(NodeId member) {
  return packet<&RaftGroup::synced>(this, Sync{member, epochs_[member]});
}

void RaftGroup::sync(NodeId member, std::uint64_t bytes) {
  fabric_.after_fsync(member, bytes, sync_packet(member));
}

void RaftGroup::synced(const Sync& sync) {
  if (sync.epoch == epochs_[sync.member]) raft().synced(sync.member);
}

void RaftGroup::await_election(NodeId member) {
  const Distribution& timeout = is_handover_ ? spec_.handover_time : spec_.election_timeout;
  // However slow the network, a poll and a vote must fit between two timeouts.
  const double round_trips = 4 * (spec_.latency.mean() + kMicrosecond) * (1 + random_.unit());
  election_timers_[member].timer.set_after(to_duration(timeout.draw(random_, 0) + round_trips));
}

void RaftGroup::role_changed(NodeId member) {
  fabric_.soon(call<&RaftGroup::take_up_role>(this, member));
}

void RaftGroup::take_up_role(NodeId member) {
  for (NodeId node = 0; node < fabric_.size() && leads(member); ++node) announce(member, node);
  machine_.roles_changed();
}

void RaftGroup::apply(NodeId leader, engine::LogEntry& entry) { machine_.apply(leader, entry); }

void RaftGroup::announce(NodeId leader, NodeId to) {
  fabric_.send(leader, to,
               packet<&RaftGroup::hear>(this, Announcement{to, {leader, raft_.term_of(leader)}}));
}

void RaftGroup::hear(const Announcement& announcement) {
  KnownLeader& known = known_leaders_[announcement.to];
  if (announcement.known.term < known.term) return;
  known = announcement.known;
  machine_.leader_heard(announcement.to);
}

}  // namespace brokersim::cluster
