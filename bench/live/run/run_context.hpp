#pragma once

#include <vector>

#include "bench/live/amqp/poller.hpp"
#include "bench/live/run/copy_tracker.hpp"

namespace brokersim::live {

/// What all parts of one live replication share.
struct RunContext {
  RunContext(World& played, const BrokerAddress& broker, Poller& sockets, TopologyPlan& topology)
      : world(played), address(broker), poller(sockets), plan(topology) {}

  World& world;
  const BrokerAddress& address;
  Poller& poller;
  TopologyPlan& plan;
  RouteTable routes{world, plan};
  CopyTracker copies{world, routes};
  /// The clock has stopped, and connections are being closed only so that queues can be counted.
  bool is_over = false;
  /// What the run has shown about the broker's own rules.
  std::vector<Warning> warnings;
};

}  // namespace brokersim::live
