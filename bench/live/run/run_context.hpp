#pragma once

#include <vector>

#include "bench/live/amqp/event_loop.hpp"
#include "bench/live/run/copy_tracker.hpp"

namespace brokersim::live {

/// What all parts of one live replication share.
struct RunContext {
  RunContext(const Scenario& played, ClientServices& given, const BrokerAddress& broker,
             const std::vector<BrokerAddress>& cluster, EventLoop& sockets, TopologyPlan& topology)
      : scenario(played),
        services(given),
        address(broker),
        nodes(cluster),
        loop(sockets),
        plan(topology) {}

  [[nodiscard]] bool is_cluster() const { return !nodes.empty(); }

  const Scenario& scenario;
  ClientServices& services;
  const BrokerAddress& address;
  /// Those of a ClusterTarget, and else none.
  const std::vector<BrokerAddress>& nodes;
  EventLoop& loop;
  TopologyPlan& plan;
  RouteTable routes{services, plan};
  CopyTracker copies{services, routes};
  /// The clock has stopped, and connections are being closed only so that queues can be counted.
  bool is_over = false;
  /// What the run has shown about the broker's own rules.
  std::vector<Warning> warnings;
};

}  // namespace brokersim::live
