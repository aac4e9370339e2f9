#pragma once

#include <memory>
#include <vector>

#include "sim/model/cluster/classic_host.hpp"

namespace brokersim::cluster {

/// A classic queue. It has one home, and is down while that is. On 3.13 a mirror may take over, and
/// in a partition each side may come to have a master of its own.
class ClassicPlacement final : public Placement {
 public:
  ClassicPlacement(const ClusterContext& context, QueueId queue,
                   const engine::QueueSettings& settings, NodeId home, DiskRisk risk);

  QueueHost* host_for(NodeId node) override;
  [[nodiscard]] Reach reach_from(NodeId node) const override;
  QueueHost& latest_host() override;
  void reconfigured() override;
  [[nodiscard]] std::uint64_t messages_to_scan(NodeId node) const override;
  void clean_up() override;
  [[nodiscard]] bool is_referred_to(const PacketTargets& packets) const override;

  void node_stopping(NodeId node) override;
  void node_died(NodeId node, NodeFailure failure) override;
  void node_started(NodeId node) override;
  void peer_down(NodeId /*node*/, NodeId /*peer*/) override { membership_changed(); }
  void membership_changed() override;

 private:
  using Mirror = ClassicHost::Mirror;

  [[nodiscard]] std::vector<ClassicHost*> masters() const;
  [[nodiscard]] bool is_in_touch(NodeId node, const ClassicHost& host) const;
  [[nodiscard]] bool is_given_up(NodeId node, const ClassicHost& host) const;
  [[nodiscard]] bool is_dialled(NodeId node, const ClassicHost& host) const;

  void give_up_on_peers(ClassicHost& master) const;
  void promote_mirrors(ClassicHost& master);
  [[nodiscard]] bool may_promote(const ClassicHost& master, const Mirror& mirror) const;
  void resolve_dead_master(ClassicHost& master);
  [[nodiscard]] bool is_forgotten() const;
  void retire_duplicate_masters();
  void redirect_channels();
  void redirect(Session& session, ClassicHost& host) const;
  void recruit_mirrors(ClassicHost& master) const;
  [[nodiscard]] bool is_named(NodeId node, const engine::Mirroring& mirroring) const;

  bool is_durable_;
  /// Retired ones stay, since packets and timers may still name them.
  std::vector<std::unique_ptr<ClassicHost>> hosts_;
  /// By node: the master that it deals with.
  std::vector<ClassicHost*> chosen_;
};

}  // namespace brokersim::cluster
