#pragma once

#include <cstdint>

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

}  // namespace brokersim
