#pragma once

#include <cstdint>
#include <vector>

#include "engine/core/ring.hpp"
#include "engine/stream/stream.hpp"
#include "sim/kernel/random.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/model/cluster/placement.hpp"

namespace brokersim::cluster {

/// A stream's replicas. The leader writes each command and sends it to the others, and it reaches
/// the engine's stream once a majority has written it. Nobody syncs. The replicas hold no election:
/// the stream coordinator, which needs a majority of the cluster's nodes, starts the next epoch.
class StreamPlacement final : public Placement, QueueHost {
 public:
  /// The first replica leads.
  StreamPlacement(const ClusterContext& context, QueueId queue, std::vector<NodeId> replicas,
                  RandomKey key);

  QueueHost* host_for(NodeId /*node*/) override { return this; }
  [[nodiscard]] Reach reach_from(NodeId node) const override;
  QueueHost& latest_host() override { return *this; }
  void clean_up() override;
  [[nodiscard]] bool is_referred_to(const PacketTargets& packets) const override {
    return packets.include(*this) || has_sessions() || election_.has_event();
  }

  void node_died(NodeId node, NodeFailure failure) override;
  void peer_down(NodeId node, NodeId peer) override;
  void membership_changed() override;

 private:
  using Placement::is_deleted;
  using QueueHost::context_;

  /// A session's commands up to a count, or the end of a session whose client has gone.
  struct Write {
    std::uint32_t session = 0;
    std::uint32_t generation = 0;
    std::uint64_t count = 0;
    bool is_resent = false;
    bool is_end = false;
  };

  /// What passes between the leader and another node.
  struct Progress {
    std::uint32_t epoch = 0;
    NodeId node = 0;
    /// A number of writes, or an offset.
    std::uint64_t position = 0;
  };

  /// One node, whether or not it has a replica.
  struct Node {
    /// The epoch of the leader to which its channels send, or 0 if they have lost it.
    std::uint32_t epoch = 1;
    NodeId leader = 0;
    /// The leader has told it of this epoch, over a connection that still stands.
    bool is_told = true;
    /// How many writes its replica has, and how many the leader knows it to have.
    std::uint64_t written = 0;
    std::uint64_t acknowledged = 0;
    /// Its replica knows the stream to be committed up to this offset.
    std::uint64_t committed_offset = 0;
  };

  [[nodiscard]] NodeId address_for(const Session& session) const override {
    return nodes_[session.node()].leader;
  }
  [[nodiscard]] bool is_in_charge() const override { return is_leading_; }
  [[nodiscard]] bool may_lose_tail() const override { return false; }
  void confirm_when_safe(Session& session, bool /*needs_disk*/) override { session.confirm(); }
  void message_added(const engine::Entry& entry) override;
  void message_removed(const engine::Entry& entry) override;

  // Replication.
  void receive(const Arrival& arrival) override;
  void write(const Write& entry);
  void leader_has_written(const Progress& progress);
  void replica_receives(const Progress& progress);
  void acknowledge(const Progress& progress);
  void apply(const Write& entry);
  void learn_commit(const Progress& progress);
  [[nodiscard]] bool is_current(const Progress& progress) const {
    return progress.epoch == epoch_ && !is_deleted();
  }

  // Changes of leader.
  /// The nodes that a coordinator with a majority can reach, if it knows that the leader is gone.
  [[nodiscard]] NodeSet electorate() const;
  void elect();
  void start_epoch(NodeId leader);
  void tell(NodeId node);
  void hear_leader(const Progress& progress);
  void leader_answered(const Progress& progress);
  void end_abandoned_sessions();
  [[nodiscard]] NodeSet in_touch_with(NodeId node) const;
  [[nodiscard]] bool has_majority(NodeSet nodes) const;
  [[nodiscard]] bool has_coordinator(NodeSet nodes) const;

  [[nodiscard]] engine::Stream& stream() const {
    return static_cast<engine::Stream&>(replica_->queue());
  }

  Random random_;
  NodeSet replicas_;
  std::vector<Node> nodes_;
  std::uint32_t epoch_ = 1;
  /// The process of the leader, which is on node(), has not ended.
  bool is_leading_ = true;
  std::uint64_t committed_ = 0;
  /// The writes that follow the committed ones.
  Ring<Write> tail_;
  QueueTimer<StreamPlacement, &StreamPlacement::elect> election_;
};

}  // namespace brokersim::cluster
