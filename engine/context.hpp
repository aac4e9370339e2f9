#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "engine/amqp/symbols.hpp"
#include "engine/cluster/peers.hpp"
#include "engine/core/ring.hpp"
#include "engine/deadlines.hpp"
#include "engine/message/message_store.hpp"
#include "engine/observer.hpp"
#include "engine/outbox.hpp"
#include "engine/settings.hpp"

namespace brokersim::engine {

class MethodGate;
class SessionPool;
class Statistics;

/// What all parts of the broker share.
struct Context {
  Context(Outbox& out, Observer& watcher, BrokerSettings chosen)
      : outbox(out), observer(watcher), settings(std::move(chosen)) {}

  /// Serials order the events of one instant, and tell apart objects that have the same name.
  std::uint64_t next_serial() { return ++last_serial; }

  // A lone node is node 0, and all of its queues are in service.
  [[nodiscard]] NodeId node_of(QueueId queue) const {
    return peers != nullptr ? peers->node_of(queue) : 0;
  }
  [[nodiscard]] bool is_in_service(QueueId queue) const {
    return peers == nullptr || peers->is_in_service(queue);
  }

  Time now = 0;
  Outbox& outbox;
  Observer& observer;
  /// Null unless an operator watches.
  Statistics* statistics = nullptr;
  // These are null unless the broker stands for a cluster.
  Peers* peers = nullptr;
  SessionPool* sessions = nullptr;
  /// That of the channel whose method is being run. An operator's commands have none.
  MethodGate* gate = nullptr;
  /// The node that is routing a message.
  NodeId routing_node = 0;
  /// The message that is being delivered, if it has no entry in a queue here.
  const Entry* arriving = nullptr;
  BrokerSettings settings;
  Symbols symbols;
  MessageStore messages;
  Deadlines deadlines;
  /// Routed once the command that caused them is over, so that a loop of queues cannot recurse.
  Ring<DeadLetter> dead_letters;
  std::uint64_t last_serial = 0;
  /// See Broker::on_queue_change().
  std::map<QueueId, std::function<void()>> queue_listeners;
};

}  // namespace brokersim::engine
