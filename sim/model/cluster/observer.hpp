#pragma once

#include "engine/amqp/ids.hpp"

namespace brokersim::cluster {

/// What only a cluster can see of messages and queues. The base class ignores it.
class ClusterObserver {
 public:
  virtual ~ClusterObserver() = default;

  /// The queue has dispatched it, and no client will get it.
  virtual void delivery_lost(engine::Body /*body*/, engine::QueueId /*queue*/) {}
  virtual void availability_changed(engine::QueueId /*queue*/, bool /*is_available*/) {}
};

}  // namespace brokersim::cluster
