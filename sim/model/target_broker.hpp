#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "engine/endpoint.hpp"
#include "sim/scenario/spec/client.hpp"
#include "sim/scenario/spec/timeline.hpp"

namespace brokersim {

class Connection;
struct ClientServices;

/// The broker that a replication's clients talk to: the simulated one, or a real one in a live
/// run. The clients, the timeline and the meters are the same for both.
class TargetBroker {
 public:
  virtual ~TargetBroker() = default;

  /// Before any client connects. The services last until the replication ends.
  virtual void begin(ClientServices& services) = 0;
  virtual engine::Endpoint& endpoint_for(Connection& connection, const ClientSpec& client,
                                         std::uint32_t instance) = 0;
  virtual void operate(QueueOperation::Kind kind, engine::QueueId queue) = 0;
  /// Like Scheduler::run_until().
  virtual bool run_until(Time end) = 0;
};

/// The order in which one instance of a client tries the nodes.
inline std::vector<NodeId> nodes_to_try(const ClientSpec& client, std::uint32_t instance,
                                        const ClusterSpec& cluster) {
  std::vector<NodeId> nodes = client.nodes;
  if (nodes.empty()) {
    nodes.resize(cluster.nodes.size());
    std::iota(nodes.begin(), nodes.end(), 0);
  }
  const auto first = static_cast<std::ptrdiff_t>(client.spread ? instance % nodes.size() : 0);
  std::ranges::rotate(nodes, nodes.begin() + first);
  return nodes;
}

}  // namespace brokersim
