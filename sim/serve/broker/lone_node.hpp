#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "sim/model/cluster/node_faults.hpp"
#include "sim/serve/broker/node_state.hpp"

namespace brokersim::serve {

/// The faults of a broker that has no cluster around it, and only real clients. Its disk is never
/// behind, so any outage leaves what a clean restart would.
class LoneNode final : public cluster::NodeFaults {
 public:
  /// `on_loss` is to end the node's connections and, unless it is only drained, restart it.
  explicit LoneNode(std::function<void(ConnectionLoss)> on_loss) : on_loss_(std::move(on_loss)) {}

  [[nodiscard]] NodeState state() const;
  [[nodiscard]] bool has_alarm(NodeAlarm::Kind kind) const {
    return alarms_.at(static_cast<std::size_t>(kind)) > 0;
  }

  Undo inject(NodeFault::Kind kind, engine::NodeId node) override;
  Undo raise_alarm(NodeAlarm::Kind kind, engine::NodeId node) override;
  // One node has no sides to part, and nowhere to move a leader.
  Undo split(const Partition& /*partition*/) override {
    return [] {};
  }
  void rebalance(const std::vector<engine::QueueId>& /*queues*/) override {}

 private:
  /// For a fault that ends with the process.
  Undo while_alive(std::uint32_t& count);

  std::function<void(ConnectionLoss)> on_loss_;
  std::uint64_t deaths_ = 0;
  // Faults in force.
  std::uint32_t outages_ = 0;
  std::uint32_t power_cuts_ = 0;
  std::uint32_t freezes_ = 0;
  std::uint32_t drains_ = 0;
  /// By kind.
  std::array<std::uint32_t, 2> alarms_{};
};

}  // namespace brokersim::serve
