#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "engine/core/ring.hpp"
#include "engine/endpoint.hpp"
#include "sim/kernel/process.hpp"
#include "sim/metrics/recorder.hpp"
#include "sim/model/message_classes.hpp"
#include "sim/model/network/cache_hints.hpp"
#include "sim/model/network/task.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

class Connection;

/// Gives a connection its way to the broker, which must last as long as the connection.
using EndpointFactory =
    std::function<engine::Endpoint&(Connection&, const ClientSpec&, std::uint32_t instance)>;

/// What all connections and channels work with.
struct NetworkServices {
  /// For what goes on whichever client is frozen.
  Process& environment;
  Scheduler& scheduler;
  Recorder& recorder;
  MessageClasses& messages;
  TaskPool& tasks;
  CacheHints& hints;
  std::function<void(const Warning&)> warn;
  EndpointFactory endpoint_for;

  /// Before the clock starts, handshakes take no time: their steps wait here instead of on a link.
  Ring<Action> handshakes;
  /// Kept, so that an ack need not build and destroy a method.
  engine::Method settle = engine::Settle{};
};

}  // namespace brokersim
