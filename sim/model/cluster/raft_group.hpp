#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "engine/cluster/raft.hpp"
#include "sim/kernel/random.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/model/cluster/commit_forecast.hpp"
#include "sim/model/cluster/fabric.hpp"

namespace brokersim::cluster {

/// Runs a Raft group on the fabric: its messages, disks and timers. It tells all nodes who leads.
class RaftGroup final : public MembershipListener, engine::RaftEffects {
 public:
  class StateMachine {
   public:
    virtual ~StateMachine() = default;

    virtual void apply(NodeId leader, engine::LogEntry& entry) = 0;
    virtual void retract(const engine::LogEntry& /*first*/) {}
    /// The node, member or not, has heard from a new leader, or again from one that it had lost.
    virtual void leader_heard(NodeId node) = 0;
    /// Some member's role has changed. Unlike the others, this may call submit().
    virtual void roles_changed() {}
  };

  /// The first member leads.
  RaftGroup(Fabric& fabric, const ClusterSpec& spec, RandomKey key, std::vector<NodeId> members,
            StateMachine& machine);

  [[nodiscard]] const std::vector<NodeId>& members() const { return raft_.members(); }
  [[nodiscard]] bool leads(NodeId node) const { return raft_.leads(node); }
  /// The leader of the latest term that has one, or kNoNode.
  [[nodiscard]] NodeId leader() const;
  /// The leader as far as that node knows.
  [[nodiscard]] NodeId leader_for(NodeId node) const { return known_leaders_[node].leader; }
  /// Whether some leader could commit an entry now.
  [[nodiscard]] bool can_commit() const;
  [[nodiscard]] bool has_event() const;

  /// A node that does not lead drops the entry. Its sender will hear of the next leader.
  void submit(NodeId node, const engine::LogEntry& entry, std::uint64_t bytes = 0) {
    if (!forecast_.submit(node, entry) && leads(node)) raft_.submit(node, entry, bytes);
  }

  /// The members that leader(), which must exist, can hand over to now.
  [[nodiscard]] std::vector<NodeId> successors();
  void transfer_leadership(NodeId successor) { raft().transfer_leadership(leader(), successor); }
  // A member can stop while its node runs on. These do nothing for a node that is not a member.
  void stop_member(NodeId node);
  void restart_member(NodeId node);

  void node_died(NodeId node, NodeFailure failure) override;
  void node_started(NodeId node) override;
  void peer_suspected(NodeId node, NodeId peer) override;
  void peer_down(NodeId node, NodeId peer) override;
  void peer_up(NodeId node, NodeId peer) override;

 private:
  friend class CommitForecast;

  struct KnownLeader {
    NodeId leader = kNoNode;
    engine::Term term = 0;
  };

  struct Announcement {
    NodeId to = 0;
    KnownLeader known;
  };

  struct Sync {
    NodeId member = 0;
    std::uint32_t epoch = 0;
  };

  /// A Raft message in whole words, which can be copied as soon as they are stored. With it goes
  /// the epoch, so that what was sent before either end restarted can be dropped.
  struct PackedMessage {
    std::uint64_t header = 0;
    std::uint64_t log_term = 0;
    std::uint64_t log_index = 0;
    std::uint64_t bytes = 0;
  };

  struct ElectionTimer {
    ElectionTimer(RaftGroup& owner, NodeId id)
        : group(owner), node(id), timer(owner.fabric_.process(id), this) {}
    void time_out() {
      group.fabric_.step([this] { group.raft().election_timeout(node); });
    }

    RaftGroup& group;
    NodeId node;
    QueueTimer<ElectionTimer, &ElectionTimer::time_out> timer;
  };

  /// For all input but a new entry, and for questions about the followers' logs.
  engine::Raft& raft() {
    if (forecast_.is_active()) fabric_.revoke_forecasts();
    return raft_;
  }
  Packet packet_for(const engine::RaftMessage& message);
  Packet sync_packet(NodeId member);

  void send(const engine::RaftMessage& message) override;
  void sync(NodeId member, std::uint64_t bytes) override;
  void await_election(NodeId member) override;
  void role_changed(NodeId member) override;
  void apply(NodeId leader, engine::LogEntry& entry) override;
  void retract(const engine::LogEntry& first) override { machine_.retract(first); }

  [[nodiscard]] std::uint8_t epoch_of(NodeId one, NodeId other) const {
    return static_cast<std::uint8_t>(epochs_[one] + epochs_[other]);
  }
  [[nodiscard]] bool is_running_member(NodeId node) const {
    return raft_.has_member(node) && !stopped_[node];
  }
  void receive(const PackedMessage& packed);
  void synced(const Sync& sync);
  void lose_peer(NodeId member, NodeId peer, bool has_stopped);
  void take_up_role(NodeId member);
  void announce(NodeId leader, NodeId to);
  void hear(const Announcement& announcement);

  Fabric& fabric_;
  const ClusterSpec& spec_;
  Random random_;
  StateMachine& machine_;
  engine::Raft raft_;
  CommitForecast forecast_;
  // By node.
  std::vector<KnownLeader> known_leaders_;
  std::deque<ElectionTimer> election_timers_;
  /// How often each member has stopped or started apart from its node.
  std::array<std::uint8_t, engine::kMostNodes> epochs_{};
  NodeSet stopped_;
  /// The election that is being called follows a leader's clean stop.
  bool is_handover_ = false;
};

}  // namespace brokersim::cluster
