#include "sim/model/cluster/cluster.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/cluster/classic_placement.hpp"
#include "sim/model/cluster/quorum_placement.hpp"
#include "sim/model/cluster/rebalance.hpp"
#include "sim/model/cluster/stream_placement.hpp"

namespace brokersim::cluster {
namespace {

/// A look for what can be freed walks every packet, so it waits for this many more.
constexpr std::size_t kLeastRetired = 64;

bool uses_mnesia(const ClusterSettings& settings) {
  return settings.broker.version == engine::Version::v3_13;
}

std::unique_ptr<Metadata> make_metadata(const ClusterSettings& settings, Fabric& fabric,
                                        const Partitions& partitions) {
  if (uses_mnesia(settings)) return std::make_unique<Mnesia>(fabric, partitions);
  return std::make_unique<Khepri>(fabric, settings.spec, settings.key.with("metadata"));
}

}  // namespace

Cluster::Cluster(Process& environment, ClockedBroker& broker, const ClusterSettings& settings,
                 ClusterObserver& observer, std::vector<NodeMeters>& meters)
    : broker_(broker),
      settings_(settings),
      state_(broker.now().join(*this)),
      episodes_(environment.scheduler(), settings.spec),
      fabric_(environment, settings.spec, settings.key.with("cluster"),
              call<&ClockedBroker::now>(&broker), call<&engine::ClusterState::finish>(&state_)),
      lifecycle_(environment.scheduler(), fabric_, settings.spec, uses_mnesia(settings), episodes_,
                 [this](NodeId node) { return recovery_time(node); }),
      sockets_(fabric_.size()),
      partitions_(environment.scheduler(), fabric_, lifecycle_, settings.spec,
                  uses_mnesia(settings), sockets_.open, episodes_),
      resources_(environment, fabric_, settings.broker, meters, episodes_,
                 call<&Cluster::wake_clients>(this)),
      metadata_(make_metadata(settings, fabric_, partitions_)),
      context_{environment, settings.spec, fabric_, partitions_, *metadata_,
               resources_,  episodes_,     state_,  observer,    meters},
      locator_(context_, settings.key.with("placement")) {
  fabric_.add_listener(lifecycle_);
  fabric_.add_listener(partitions_);
  fabric_.add_listener(resources_);
  fabric_.add_listener(*metadata_);
  fabric_.add_listener(*this);
}

ClientConnection& Cluster::add_client(engine::EndpointClient& client, ClientOptions options) {
  return clients_.emplace_back(context_, broker_.names(), sockets_, settings_.broker.connection_max,
                               client, std::move(options));
}

void Cluster::count_connection(NodeId node, int change) {
  context_.meters[node].connections.set(sockets_.open[node] += change, context_.now());
}

const QueueHost* Cluster::host_of(QueueId queue) const {
  Placement* placement = placement_of(queue);
  return placement != nullptr && !placement->is_deleted() ? &placement->latest_host() : nullptr;
}

void Cluster::for_each_delivery(const std::function<void(engine::Body)>& visit) const {
  for (const Session& session : state_.sessions().all()) session.for_each_delivery(visit);
}

// Faults.

Cluster::Undo Cluster::inject(NodeFault::Kind kind, NodeId node) {
  if (kind == NodeFault::Kind::freeze) return lifecycle_.freeze(node);
  if (kind == NodeFault::Kind::drain) return lifecycle_.drain(node);
  const NodeFailure failure = kind == NodeFault::Kind::stop    ? NodeFailure::stop
                              : kind == NodeFault::Kind::crash ? NodeFailure::crash
                                                               : NodeFailure::power_off;
  lifecycle_.take_down(node, failure);
  return [this, node, failure] { lifecycle_.bring_back(node, failure); };
}

Cluster::Undo Cluster::split(const Partition& partition) {
  fabric_.partition(partition, 1);
  return [this, &partition] { fabric_.partition(partition, -1); };
}

Cluster::Undo Cluster::raise_alarm(NodeAlarm::Kind kind, NodeId node) {
  resources_.force_alarm(kind, node, 1);
  return [this, kind, node] { resources_.force_alarm(kind, node, -1); };
}

template <typename Tell>
void Cluster::tell_placements(const Tell& tell) {
  // NOLINTNEXTLINE(modernize-loop-convert): a waiting declaration may add one meanwhile.
  for (std::size_t queue = 0; queue < by_queue_.size(); ++queue) {
    Placement* placement = by_queue_[queue].get();
    if (placement != nullptr && !placement->is_deleted()) tell(*placement);
  }
}

void Cluster::rebalance(const std::vector<QueueId>& queues) {
  std::vector<QuorumPlacement*> chosen;
  const auto choose = [&](Placement& placement) {
    if (auto* quorum = dynamic_cast<QuorumPlacement*>(&placement)) chosen.push_back(quorum);
  };
  fabric_.step([&] {
    if (queues.empty()) tell_placements(choose);
    for (const QueueId queue : queues) {
      if (host_of(queue) != nullptr) choose(*placement_of(queue));
    }
    rebalance_leaders(chosen, fabric_, settings_.spec);
  });
}

void Cluster::sync_disks() {
  tell_placements([](Placement& placement) {
    if (auto* host = dynamic_cast<ClassicHost*>(&placement.latest_host())) host->sync_disk();
  });
}

/// A clean stop leaves classic queues a summary, so that they need not be read.
Duration Cluster::recovery_time(NodeId node) {
  std::uint64_t messages = 0;
  if (fabric_.last_failure(node) != NodeFailure::stop) {
    tell_placements([&](Placement& placement) { messages += placement.messages_to_scan(node); });
  }
  const auto times = [](auto count, Duration each) {
    return static_cast<double>(count) * static_cast<double>(each);
  };
  return to_duration(times(resources_.entries_to_replay(node), settings_.spec.replay_time) +
                     times(messages, settings_.spec.scan_time));
}

/// Its queues see their consumers go, which ends an auto-delete queue.
void Cluster::node_stopping(NodeId node) {
  tell_placements([&](Placement& placement) { placement.node_stopping(node); });
  state_.close_connections(node);
}

void Cluster::node_died(NodeId node, NodeFailure failure) {
  tell_placements([&](Placement& placement) { placement.node_died(node, failure); });
  state_.close_connections(node);
  for (ClientConnection& client : clients_) client.lose_sockets_on(node);
  // Khepri forgets a crashed node's exclusive queues only when that node boots.
  if (failure == NodeFailure::stop || uses_mnesia(settings_)) state_.forget_connections(node);
  bool any_is_alive = false;
  for (NodeId other = 0; other < fabric_.size(); ++other) any_is_alive |= fabric_.is_alive(other);
  if (!any_is_alive && uses_mnesia(settings_)) state_.delete_transient_exchanges();
}

void Cluster::node_started(NodeId node) {
  tell_placements([&](Placement& placement) { placement.node_started(node); });
  state_.forget_connections(node);
}

void Cluster::node_drained(NodeId node) {
  state_.close_connections(node);
  state_.forget_connections(node);
  for (ClientConnection& client : clients_) client.lose_sockets_on(node);
  tell_placements([&](Placement& placement) { placement.node_drained(node); });
}

void Cluster::node_revived(NodeId node) {
  tell_placements([&](Placement& placement) { placement.node_revived(node); });
}

void Cluster::peer_suspected(NodeId node, NodeId peer) {
  tell_placements([&](Placement& placement) { placement.peer_suspected(node, peer); });
}

void Cluster::peer_down(NodeId node, NodeId peer) {
  tell_placements([&](Placement& placement) { placement.peer_down(node, peer); });
}

void Cluster::peer_up(NodeId node, NodeId peer) {
  tell_placements([&](Placement& placement) { placement.peer_up(node, peer); });
}

void Cluster::membership_changed() {
  tell_placements([](Placement& placement) { placement.membership_changed(); });
  for (ClientConnection& client : clients_) client.membership_changed();
  state_.resume_dead_letters();
  state_.wake_connections();
}

void Cluster::wake_clients() {
  for (ClientConnection& client : clients_) client.wake();
}

// What the engine asks.

engine::SessionHost* Cluster::host_for(QueueId queue, NodeId node) {
  return placement_of(queue)->host_for(node);
}

engine::Reach Cluster::reach(QueueId queue, NodeId from) const {
  return placement_of(queue)->reach_from(from);
}

NodeId Cluster::node_of(QueueId queue) const { return placement_of(queue)->latest_host().node(); }

bool Cluster::is_in_service(QueueId queue) const {
  Placement& placement = *placement_of(queue);
  const QueueHost& host = placement.latest_host();
  const bool is_served =
      placement.is_deleted() || (placement.is_available() && host.is_in_charge());
  return is_served && fabric_.is_running(host.node());
}

void Cluster::carry(NodeId from, NodeId to, const engine::DirectReply& reply) {
  fabric_.send(from, to, packet<&engine::ClusterState::deliver>(&state_, reply));
}

std::uint64_t Cluster::propose_change(NodeId node, std::function<void()> granted) {
  return metadata_->propose(node, std::move(granted));
}

void Cluster::queue_configured(QueueId queue, NodeId declarer) {
  if (Placement* known = placement_of(queue); known != nullptr && !known->is_deleted()) {
    return known->reconfigured();
  }
  const engine::Broker& names = broker_.names();
  const engine::QueueSettings settings = names.settings_of(queue).value_or(engine::QueueSettings{});
  std::vector<NodeId> nodes = locator_.place(queue, settings, declarer);
  std::unique_ptr<Placement> made;
  if (settings.type == engine::QueueType::quorum) {
    made = std::make_unique<QuorumPlacement>(
        context_, queue, std::move(nodes),
        settings_.key.with("elections").with(names.name_of(queue)));
  } else if (settings.type == engine::QueueType::stream) {
    made = std::make_unique<StreamPlacement>(
        context_, queue, std::move(nodes),
        settings_.key.with("elections").with(names.name_of(queue)));
  } else {
    made = std::make_unique<ClassicPlacement>(context_, queue, settings, nodes.front(),
                                              settings_.risk);
  }
  if (by_queue_.size() <= index_of(queue)) by_queue_.resize(index_of(queue) + 1);
  forget(queue);
  by_queue_[index_of(queue)] = std::move(made);
}

void Cluster::forget(QueueId queue) {
  if (placement_of(queue) != nullptr) retired_.push_back(std::move(by_queue_[index_of(queue)]));
}

void Cluster::free_retired() {
  if (retired_.size() < retired_at_last_look_ + std::max(retired_at_last_look_ / 4, kLeastRetired))
    return;
  for (NodeId node = 0; node < fabric_.size(); ++node) {
    if (fabric_.process(node).paused()) return;
  }
  const PacketTargets packets = fabric_.packet_targets();
  std::erase_if(retired_,
                [&](const auto& placement) { return !placement->is_referred_to(packets); });
  retired_at_last_look_ = retired_.size();
}

void Cluster::queue_deleted(QueueId queue) {
  Placement* placement = placement_of(queue);
  placement->deleted();
  locator_.forget(queue);
  state_.after_command([placement] { placement->clean_up(); });
}

}  // namespace brokersim::cluster
