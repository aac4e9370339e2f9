#pragma once

#include <functional>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "sim/scenario/spec/cluster.hpp"

namespace brokersim::cluster {

/// What the timeline can do to nodes. A fault returns what ends it.
class NodeFaults {
 public:
  using Undo = std::function<void()>;

  virtual ~NodeFaults() = default;

  virtual Undo inject(NodeFault::Kind kind, NodeId node) = 0;
  virtual Undo split(const Partition& partition) = 0;
  virtual Undo raise_alarm(NodeAlarm::Kind kind, NodeId node) = 0;
  /// Evens out the leaders of the quorum queues among these, or of all if there are none.
  virtual void rebalance(const std::vector<engine::QueueId>& queues) = 0;
};

}  // namespace brokersim::cluster
