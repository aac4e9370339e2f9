#pragma once

#include <cstdint>
#include <vector>

#include "engine/cluster/cluster_state.hpp"
#include "sim/metrics/meters.hpp"
#include "sim/model/cluster/episodes.hpp"
#include "sim/model/cluster/fabric.hpp"
#include "sim/model/cluster/metadata.hpp"
#include "sim/model/cluster/observer.hpp"
#include "sim/model/cluster/partitions.hpp"
#include "sim/model/cluster/resource_usage.hpp"

namespace brokersim::cluster {

using engine::QueueId;
using engine::Session;

/// The parts of a cluster that its queues and connections work with.
struct ClusterContext {
  Process& environment;
  const ClusterSpec& spec;
  Fabric& fabric;
  const Partitions& partitions;
  const Metadata& metadata;
  ResourceUsage& resources;
  Episodes& episodes;
  engine::ClusterState& state;
  ClusterObserver& observer;
  std::vector<NodeMeters>& meters;

  [[nodiscard]] Time now() const { return environment.scheduler().now(); }
};

}  // namespace brokersim::cluster
