#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "sim/model/clocked_broker.hpp"
#include "sim/model/cluster/classic_host.hpp"
#include "sim/model/cluster/client_connection.hpp"
#include "sim/model/cluster/metadata.hpp"
#include "sim/model/cluster/node_faults.hpp"
#include "sim/model/cluster/queue_locator.hpp"

namespace brokersim::cluster {

struct ClusterSettings {
  const ClusterSpec& spec;
  const BrokerSpec& broker;
  DiskRisk risk;
  RandomKey key;
};

/// Nodes, and the links between them. The engine holds the state of the whole cluster; this decides
/// when and whether each of its commands gets from one node to another.
class Cluster final : public NodeFaults, engine::Peers, MembershipListener {
 public:
  /// The broker must not have a queue yet. There are meters for each node.
  Cluster(Process& environment, ClockedBroker& broker, const ClusterSettings& settings,
          ClusterObserver& observer, std::vector<NodeMeters>& meters);

  ClientConnection& add_client(engine::EndpointClient& client, ClientOptions options);
  /// The queue is to start on that node, whoever declares it.
  void assign(QueueId queue, NodeId node) { locator_.assign(queue, node); }
  /// The same for every queue that is neither assigned nor exclusive.
  void assign_all(NodeId node) { locator_.assign_all(node); }

  /// The queue lives on nodes of that site alone.
  void assign_site(QueueId queue, SiteId site) { locator_.assign_site(queue, site); }

  /// Null if there is no such queue.
  [[nodiscard]] const QueueHost* host_of(QueueId queue) const;

  /// Whether the node is down after a clean stop.
  [[nodiscard]] bool has_stopped(NodeId node) const {
    return !fabric_.is_alive(node) && fabric_.last_failure(node) == NodeFailure::stop;
  }

  // For a real socket, which does for itself what a ClientConnection would.
  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  void add_listener(MembershipListener& listener) { fabric_.add_listener(listener); }
  [[nodiscard]] bool has_alarm(NodeAlarm::Kind kind, NodeId node) const {
    return resources_.has_alarm(kind, node);
  }
  [[nodiscard]] bool blocks_publishers(NodeId node) const {
    return resources_.blocks_publishers(node);
  }
  [[nodiscard]] std::uint32_t connections_on(NodeId node) const { return sockets_.open[node]; }
  /// Adds 1 to those, or -1.
  void count_connection(NodeId node, int change);

  // These keep a cluster small that runs for long. Call them between events.
  /// The queue does not exist, and the engine has forgotten its name.
  void forget(QueueId queue);
  /// Frees what deleted queues have left, if that is worth the time.
  void free_retired();
  /// Syncs every classic queue, which then need not keep the messages that were acked.
  void sync_disks();

  Undo inject(NodeFault::Kind kind, NodeId node) override;
  Undo split(const Partition& partition) override;
  Undo raise_alarm(NodeAlarm::Kind kind, NodeId node) override;
  void rebalance(const std::vector<QueueId>& queues) override;

  /// Call this before reading or resetting the nodes' meters.
  void update_meters() { resources_.end_batch(); }
  [[nodiscard]] std::vector<TimelineMark> marks() const { return episodes_.marks(); }
  /// Visits the deliveries that are between two nodes.
  void for_each_delivery(const std::function<void(engine::Body)>& visit) const;

 private:
  [[nodiscard]] bool is_running(NodeId node) const override { return fabric_.is_running(node); }
  engine::SessionHost* host_for(QueueId queue, NodeId node) override;
  [[nodiscard]] engine::Reach reach(QueueId queue, NodeId from) const override;
  [[nodiscard]] NodeId node_of(QueueId queue) const override;
  [[nodiscard]] bool is_in_service(QueueId queue) const override;
  void carry(NodeId from, NodeId to, const engine::DirectReply& reply) override;
  std::uint64_t propose_change(NodeId node, std::function<void()> granted) override;
  void withdraw_change(std::uint64_t proposal) override { metadata_->withdraw(proposal); }
  [[nodiscard]] Duration change_timeout() const override { return metadata_->timeout(); }
  void queue_configured(QueueId queue, NodeId declarer) override;
  void queue_deleted(QueueId queue) override;

  void node_stopping(NodeId node) override;
  void node_died(NodeId node, NodeFailure failure) override;
  void node_started(NodeId node) override;
  void node_drained(NodeId node) override;
  void node_revived(NodeId node) override;
  void peer_suspected(NodeId node, NodeId peer) override;
  void peer_down(NodeId node, NodeId peer) override;
  void peer_up(NodeId node, NodeId peer) override;
  void membership_changed() override;
  template <typename Tell>
  void tell_placements(const Tell& tell);

  /// The latest of that name, even if it is deleted; null if there never was one.
  [[nodiscard]] Placement* placement_of(QueueId queue) const {
    return index_of(queue) < by_queue_.size() ? by_queue_[index_of(queue)].get() : nullptr;
  }
  [[nodiscard]] Duration recovery_time(NodeId node);
  void wake_clients();

  ClockedBroker& broker_;
  ClusterSettings settings_;
  engine::ClusterState& state_;
  Episodes episodes_;
  Fabric fabric_;
  NodeLifecycle lifecycle_;
  SocketCounts sockets_;
  Partitions partitions_;
  ResourceUsage resources_;
  std::unique_ptr<Metadata> metadata_;
  ClusterContext context_;
  QueueLocator locator_;

  std::vector<std::unique_ptr<Placement>> by_queue_;
  /// Those of deleted queues whose ids have passed on. Packets and timers may still name them.
  std::vector<std::unique_ptr<Placement>> retired_;
  std::size_t retired_at_last_look_ = 0;
  std::deque<ClientConnection> clients_;
};

}  // namespace brokersim::cluster
