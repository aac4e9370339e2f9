#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/kernel/process.hpp"
#include "sim/metrics/recorder.hpp"
#include "sim/model/clocked_broker.hpp"
#include "sim/model/cluster/observer.hpp"
#include "sim/model/target_broker.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

class BrokerCosts;

namespace cluster {
class Cluster;
}

/// The engine, with whatever the scenario puts around it: the costs of a profile, and nodes.
class SimulatedBroker final : public TargetBroker, cluster::ClusterObserver {
 public:
  /// `adjust` is given only if outsiders may join, and then a node may fail at any time.
  SimulatedBroker(const Scenario& scenario, Process& environment, Recorder& recorder, RandomKey key,
                  const std::function<void(engine::BrokerSettings&)>& adjust = nullptr);
  ~SimulatedBroker() override;
  SimulatedBroker(const SimulatedBroker&) = delete;
  SimulatedBroker& operator=(const SimulatedBroker&) = delete;

  ClockedBroker& engine() { return engine_; }
  /// Null unless the scenario simulates nodes.
  [[nodiscard]] cluster::Cluster* cluster() const { return cluster_.get(); }
  /// Gives a queue, which need not exist yet, its dispatch order and its node.
  void configure(QueueId queue, const QueueSpec& spec);
  /// Those that have left a queue and not yet reached a client's link, for the ledger's audit.
  [[nodiscard]] std::uint64_t deliveries_on_the_way() const;

  /// Whether the node is down after a clean stop.
  [[nodiscard]] bool has_stopped(NodeId node) const;

  struct Way {
    engine::Endpoint& endpoint;
    /// The node that it last reached.
    std::function<NodeId()> node;
    /// It takes each publish out of the connection's socket buffer.
    bool reads_socket = false;
  };
  /// Puts something of the caller's right next to the engine, in front of what it is given.
  using Wrap = std::function<engine::EndpointClient&(engine::EndpointClient&)>;
  /// Like endpoint_for(), but the answers go to `hearer`. `wrap` may be empty.
  Way way_for(Connection& connection, const ClientSpec& client, std::uint32_t instance,
              engine::EndpointClient& hearer, const Wrap& wrap);

  void begin(ClientServices& services) override;
  engine::Endpoint& endpoint_for(Connection& connection, const ClientSpec& client,
                                 std::uint32_t instance) override;
  void operate(QueueOperation::Kind kind, QueueId queue) override;
  bool run_until(Time end) override {
    return scheduler_.run_until(end, scenario_.limits.events_per_instant);
  }

 private:
  void delivery_lost(Body body, QueueId queue) override { recorder_.delivery_lost(body, queue); }
  void availability_changed(QueueId queue, bool is_available) override {
    recorder_.meters_of(queue).unavailable.add(is_available ? -1 : 1, scheduler_.now());
  }

  const Scenario& scenario_;
  Scheduler& scheduler_;
  Recorder& recorder_;
  /// Null unless the broker has a profile.
  std::unique_ptr<BrokerCosts> costs_;
  ClockedBroker engine_;
  std::unique_ptr<cluster::Cluster> cluster_;
  std::vector<std::unique_ptr<engine::Endpoint>> endpoints_;
};

}  // namespace brokersim
