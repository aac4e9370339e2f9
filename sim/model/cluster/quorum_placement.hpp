#pragma once

#include <cstdint>
#include <vector>

#include "sim/model/cluster/placement.hpp"
#include "sim/model/cluster/quorum_memory.hpp"
#include "sim/model/cluster/raft_group.hpp"

namespace brokersim::cluster {

/// A quorum queue. Every command, acks included, goes through the log, and reaches the queue only
/// once it is committed. The leader also logs that a channel's node is down.
class QuorumPlacement final : public Placement, QueueHost, RaftGroup::StateMachine {
 public:
  /// The first member leads.
  QuorumPlacement(const ClusterContext& context, QueueId queue, std::vector<NodeId> members,
                  RandomKey key);

  QueueHost* host_for(NodeId /*node*/) override { return this; }
  [[nodiscard]] Reach reach_from(NodeId /*node*/) const override { return Reach::answers; }
  QueueHost& latest_host() override { return *this; }
  void clean_up() override;
  [[nodiscard]] bool is_referred_to(const PacketTargets& packets) const override {
    return packets.include(*this) || has_sessions() || record_timer_.has_event() ||
           memory_.has_event() || group_.has_event();
  }
  RaftGroup& group() { return group_; }
  [[nodiscard]] std::int64_t entries_since_snapshot() const {
    return memory_.entries_since_snapshot();
  }

  void node_died(NodeId node, NodeFailure failure) override;
  void node_started(NodeId node) override { group_.node_started(node); }
  void node_drained(NodeId node) override;
  void node_revived(NodeId node) override { group_.restart_member(node); }
  void peer_suspected(NodeId node, NodeId peer) override { group_.peer_suspected(node, peer); }
  void peer_down(NodeId node, NodeId peer) override;
  void peer_up(NodeId node, NodeId peer) override { group_.peer_up(node, peer); }
  void membership_changed() override;

 private:
  using Placement::is_deleted;
  using QueueHost::context_;

  [[nodiscard]] NodeId address_for(const Session& session) const override;
  [[nodiscard]] bool is_in_charge() const override { return group_.leader() == node_; }
  void receive(const Arrival& arrival) override;
  [[nodiscard]] bool may_lose_tail() const override { return false; }
  void confirm_when_safe(Session& session, bool /*needs_disk*/) override { session.confirm(); }
  void message_added(const engine::Entry& entry) override;
  void message_removed(const engine::Entry& entry) override;

  void apply(NodeId leader, engine::LogEntry& entry) override;
  void retract(const engine::LogEntry& first) override;
  void leader_heard(NodeId node) override;
  void roles_changed() override { membership_changed(); }
  void execute(const engine::LogEntry& entry);
  void log_departures(NodeId leader);
  void count_as_leader(NodeId node);

  // At-most-once dead letters go to the leader that the metadata store names.
  void record_leader();
  void correct_record();
  void forward(Arrival arrival);

  RaftGroup group_;
  QuorumMemory memory_;
  /// The node whose `leaders` includes this queue.
  NodeId counted_leader_ = kNoNode;
  NodeId recorded_leader_;
  bool is_record_stale_ = false;
  QueueTimer<QuorumPlacement, &QuorumPlacement::correct_record> record_timer_;
};

}  // namespace brokersim::cluster
