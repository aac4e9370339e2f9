#pragma once

#include "sim/model/network/network.hpp"
#include "sim/model/queue_directory.hpp"

namespace brokersim {

/// What a client is given. It reaches the broker only through the network.
struct ClientServices {
  Scheduler& scheduler;
  /// For what goes on whichever client is frozen.
  Process& environment;
  Recorder& recorder;
  Network& network;
  /// For the ids of names, and nothing else.
  engine::Broker& names;
  MessageClasses& messages;
  QueueDirectory& queues;
  TaskPool& tasks;
  CacheHints& hints;
  RandomKey key;

  [[nodiscard]] Time now() const { return scheduler.now(); }
  [[nodiscard]] Ledger& ledger() const { return recorder.ledger(); }
};

}  // namespace brokersim
