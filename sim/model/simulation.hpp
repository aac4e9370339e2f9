#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/model/cache_prefetcher.hpp"
#include "sim/model/clients.hpp"
#include "sim/model/timeline/timeline.hpp"

namespace brokersim {

/// What a simulation needs if clients and faults that its scenario does not have may join it.
struct Outsiders {
  std::function<void(engine::BrokerSettings&)> configure_engine;
  std::function<void(Meters&)> add_meters;
  /// Stands in for the cluster, if the scenario has none.
  cluster::NodeFaults* lone_node = nullptr;
};

struct SimulationSetup {
  StepListener on_step;
  /// If set, the clients talk to this and not to the engine.
  TargetBroker* external_broker = nullptr;
  const Outsiders* outsiders = nullptr;
};

/// The parts of one replication, put together. Its owner runs the clock and reads the meters.
class Simulation {
 public:
  Simulation(const Scenario& scenario, std::uint32_t replication, const SimulationSetup& setup);

  /// Declares the topology, and connects the clients.
  void start();
  /// Runs all events before `end`. Throws LimitExceeded.
  void run_until(Time end);
  /// Throws std::logic_error unless the ledger balances. It cannot be used afterwards.
  void audit();
  /// What the timeline and the nodes have done.
  std::vector<TimelineMark> take_marks();
  std::vector<Warning> take_warnings() { return std::move(warnings_); }

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  ClientServices& services() { return services_; }
  SimulatedBroker& broker() { return broker_; }
  Timeline& timeline() { return timeline_; }

 private:
  [[nodiscard]] Meters blank_meters() const;

  const Scenario& scenario_;
  SimulationSetup setup_;
  RandomKey key_;
  std::vector<Warning> warnings_;

  // Each member depends only on those that are declared before it.
  Scheduler scheduler_;
  Process environment_;
  const Inventory inventory_{scenario_};
  Recorder recorder_{scheduler_, blank_meters(), scenario_.limits.live_messages, setup_.on_step};
  SimulatedBroker broker_;
  TargetBroker& target_;
  engine::Broker& names_ = broker_.engine().names();
  QueueDirectory queues_{inventory_, recorder_, names_,
                         std::bind_front(&SimulatedBroker::configure, &broker_)};
  MessageClasses messages_{recorder_, names_};
  TaskPool tasks_;
  CachePrefetcher prefetcher_{scheduler_, recorder_, queues_, names_};
  Network network_;
  ClientServices services_{scheduler_, environment_, recorder_, network_,    names_,
                           messages_,  queues_,      tasks_,    prefetcher_, key_};
  Clients clients_{scenario_, services_};
  Relays relays_{scenario_, services_, broker_};
  Timeline timeline_;
};

}  // namespace brokersim
