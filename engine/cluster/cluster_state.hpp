#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "engine/cluster/peers.hpp"
#include "engine/cluster/replica.hpp"
#include "engine/cluster/session.hpp"

namespace brokersim::engine {

/// The interface of a broker that holds the state of a whole cluster: the topology, the channels
/// of every node, and the queue that each home or leader runs. Broker::join() gives it.
///
/// Nothing here, or in a Replica or a Session, ends a command. Whoever calls them does so between
/// Broker::advance() and finish(), or from Peers or a SessionHost.
class ClusterState {
 public:
  ClusterState(BrokerParts& parts, Peers& peers);

  void finish();
  /// For what cannot be done in the middle of a command.
  void after_command(std::function<void()> action);

  /// For a new queue.
  std::unique_ptr<Replica> attach(QueueId queue, Replica::Listener& listener);
  Session& session(std::uint32_t id) { return sessions_[id]; }
  [[nodiscard]] const SessionPool& sessions() const { return sessions_; }
  void deliver(const DirectReply& reply);

  /// Closes a node's connections without telling their clients. If it has died, its sessions must
  /// have been abandoned. Their exclusive queues last until forget_connections().
  void close_connections(NodeId node);
  void forget_connections(NodeId node);
  // Nodes or queues have come or gone, so whatever waits for one tries again.
  void resume_dead_letters();
  void wake_connections() const;

  void delete_queue(QueueId queue);
  /// Under Mnesia, transient exchanges exist only in the memory of running nodes.
  void delete_transient_exchanges();

 private:
  BrokerParts& parts_;
  SessionPool sessions_;
  std::vector<std::pair<NodeId, ConnectionId>> dead_connections_;
  std::vector<std::function<void()>> after_command_;
  Timer command_over_;
};

}  // namespace brokersim::engine
