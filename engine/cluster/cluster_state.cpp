#include "engine/cluster/cluster_state.hpp"

#include "engine/broker_parts.hpp"
#include "engine/channel/connection.hpp"

namespace brokersim::engine {

ClusterState::ClusterState(BrokerParts& parts, Peers& peers)
    : parts_(parts), sessions_(parts.context), command_over_(parts.context.deadlines, [this] {
        for (const auto& action : std::exchange(after_command_, {})) action();
      }) {
  invariant(parts.catalog.existing_queues().empty(), "a cluster is formed before its first queue");
  parts.context.peers = &peers;
  parts.context.sessions = &sessions_;
}

void ClusterState::finish() { parts_.finish(); }

void ClusterState::after_command(std::function<void()> action) {
  after_command_.push_back(std::move(action));
  command_over_.set_by(parts_.context.now);
}

std::unique_ptr<Replica> ClusterState::attach(QueueId queue, Replica::Listener& listener) {
  return std::make_unique<Replica>(parts_, *parts_.catalog[queue].queue, listener);
}

void ClusterState::deliver(const DirectReply& reply) { parts_.replies.arrive(reply); }

void ClusterState::close_connections(NodeId node) {
  std::vector<Connection*> connections = parts_.connections.open_connections();
  std::erase_if(connections, [&](const Connection* open) { return open->node() != node; });
  for (Connection* connection : connections) connection->stop_receiving();
  for (Connection* connection : connections) {
    dead_connections_.emplace_back(node, connection->close_channels());
  }
}

void ClusterState::forget_connections(NodeId node) {
  std::erase_if(dead_connections_, [&](const auto& dead) {
    if (dead.first == node) parts_.connections.release(dead.second, RemovalReason::deleted);
    return dead.first == node;
  });
}

void ClusterState::resume_dead_letters() { parts_.transport.resume(); }

void ClusterState::wake_connections() const {
  for (Connection* connection : parts_.connections.open_connections()) connection->wake();
}

void ClusterState::delete_queue(QueueId queue) { parts_.queues.erase(queue); }

void ClusterState::delete_transient_exchanges() { parts_.exchanges.erase_transient(); }

}  // namespace brokersim::engine
