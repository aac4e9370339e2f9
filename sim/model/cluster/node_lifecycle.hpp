#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sim/model/cluster/episodes.hpp"
#include "sim/model/cluster/fabric.hpp"

namespace brokersim::cluster {

/// Lets faults overlap: a node boots once the last thing that keeps it down has ended, and it has
/// recovered its queues. Under Mnesia it also waits until it is sure to have the latest topology.
class NodeLifecycle final : public MembershipListener {
 public:
  NodeLifecycle(Scheduler& scheduler, Fabric& fabric, const ClusterSpec& spec, bool uses_mnesia,
                Episodes& episodes, std::function<Duration(NodeId)> recovery_time);

  [[nodiscard]] std::uint32_t outages(NodeId node) const { return nodes_[node].outages; }

  void take_down(NodeId node, NodeFailure failure);
  void bring_back(NodeId node, NodeFailure failure);

  // Each returns what ends it. That does nothing if the process has died in between.
  std::function<void()> freeze(NodeId node);
  std::function<void()> drain(NodeId node);

  void membership_changed() override;

 private:
  struct State {
    std::uint32_t outages = 0;
    std::uint32_t power_cuts = 0;
    std::uint64_t deaths = 0;
    /// It was the last disc node to go down.
    bool had_latest_disc = false;
    /// kNever unless it is recovering its queues.
    Time recovered_at = kNever;
    /// The episode, while it recovers or waits for a peer.
    std::optional<std::size_t> wait;
  };

  [[nodiscard]] bool is_last_disc_node(NodeId node) const;
  [[nodiscard]] bool may_boot(NodeId node) const;
  void end_recovery(NodeId node);
  void boot(NodeId node);
  void boot_waiting_nodes();
  void stop_waiting(NodeId node);

  Scheduler& scheduler_;
  Fabric& fabric_;
  const ClusterSpec& spec_;
  bool uses_mnesia_;
  Episodes& episodes_;
  std::function<Duration(NodeId)> recovery_time_;
  std::vector<State> nodes_;
};

}  // namespace brokersim::cluster
