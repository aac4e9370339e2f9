#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/model/cluster/cluster.hpp"

namespace brokersim::script {

struct Layout {
  /// Nothing for a lone node. Clients connect to the first node, and queues start on the last.
  std::optional<std::uint32_t> nodes;
  /// An x-local-random exchange routes only to queues on the publisher's node.
  bool keeps_queues_local = false;
};

/// The broker that a script talks to. In a cluster every hop and sync takes a few nanoseconds, so
/// answers come late and by their real route, yet too soon to affect a TTL.
class Testbed {
 public:
  Testbed(engine::BrokerSettings settings, const Layout& layout);

  engine::Broker& names() { return broker_.names(); }
  /// For an operator's command.
  engine::Broker& broker() { return broker_.now(); }
  [[nodiscard]] Time now() const { return scheduler_.now(); }
  engine::Endpoint& connect(engine::EndpointClient& client);

  /// Runs until nothing is on its way.
  void settle();
  void wait(Duration duration);
  /// A clean stop and start of every node.
  void restart();

 private:
  Scheduler scheduler_;
  Process environment_{scheduler_};
  engine::Observer observer_;
  BrokerSpec spec_;
  ClockedBroker broker_;
  std::vector<std::unique_ptr<engine::Endpoint>> endpoints_;

  ClusterSpec cluster_spec_;
  cluster::ClusterObserver cluster_observer_;
  std::vector<NodeMeters> meters_;
  std::optional<cluster::Cluster> cluster_;
};

}  // namespace brokersim::script
