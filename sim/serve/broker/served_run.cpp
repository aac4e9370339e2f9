#include "sim/serve/broker/served_run.hpp"

#include <algorithm>

#include "engine/amqp/refusals.hpp"
#include "sim/model/cluster/cluster.hpp"

namespace brokersim::serve {
namespace {

/// How much of a busy simulation is run between two looks at the wall clock.
constexpr Duration kStride = kMillisecond;
/// No answer of a healthy cluster takes more hops and syncs than this.
constexpr double kMostStepsOfAnswer = 20;
/// The alarm ends below this share of the limit, so that it does not come and go with each message.
constexpr double kShareThatEndsAlarm = 0.9;
constexpr std::chrono::milliseconds kDiskSyncInterval{20};

template <typename Group>
void add_real_clients(std::vector<Group>& groups) {
  std::string id = "real";
  while (std::ranges::count(groups, id, &Group::id) > 0) id += "'";
  groups.push_back({id});
}

}  // namespace

ServedRun::ServedRun(const Scenario& scenario, Time epoch, std::int64_t memory_limit,
                     bool keeps_results, bool has_delay_plugin)
    : scenario_(scenario),
      memory_limit_(memory_limit),
      lone_node_([this](ConnectionLoss loss) {
        lose_connections(0, loss);
        if (loss != ConnectionLoss::drain) simulation_.broker().engine().now().restart();
      }),
      outsiders_(outsiders(epoch, keeps_results, has_delay_plugin)),
      simulation_(scenario, 0, {.outsiders = &outsiders_}),
      // A node gives up a silent peer, and what it had for it, within two of its ticks.
      messages_(simulation_.services(), keeps_results,
                cluster_ != nullptr ? 2 * scenario.cluster.net_tick_time : 0),
      seen_(scenario.cluster.nodes.size()) {
  if (keeps_results) record_.emplace(scenario, simulation_);
  if (cluster_ != nullptr) cluster_->add_listener(*this);
  for (const ExchangeSpec& exchange : simulation_.inventory().exchanges()) {
    written_exchanges_.insert(
        engine().exchange_id(engine().vhost(exchange.vhost), exchange.declaration.name));
  }
  simulation_.start();
}

ServedRun::~ServedRun() {
  for (const auto& [address, connection] : connections_) connection->abandon();
}

void ServedRun::close_connections() {
  const Connections all = all_connections();
  for (const auto& connection : all) connection->lose(ConnectionLoss::stop);
  for (const auto& connection : all) {
    if (connections_.contains(connection.get())) connection->detach();
  }
}

Outsiders ServedRun::outsiders(Time epoch, bool keeps_results, bool has_delay_plugin) {
  const auto configure = [this, epoch, has_delay_plugin](engine::BrokerSettings& settings) {
    if (!has_delay_plugin) settings.exchange_types.remove("x-delayed-message");
    settings.epoch = epoch;
    for (const NodeSpec& node : scenario_.cluster.nodes)
      settings.node_names.push_back("rabbit@" + node.id);
    settings.on_new_queue = [this](QueueId queue, std::string_view vhost,
                                   const engine::QueueDeclaration& declaration) {
      queue_declared(queue, std::string(vhost), declaration);
    };
    settings.on_new_exchange = [this](engine::ExchangeId exchange, std::string_view vhost,
                                      const engine::ExchangeDeclaration& declaration) {
      exchange_declared(exchange, std::string(vhost), declaration.name);
    };
  };
  const auto add_meters = [keeps_results](Meters& meters) {
    add_real_clients(meters.producers);
    add_real_clients(meters.consumers);
    if (keeps_results) RunRecord::make_room(meters);
  };
  return {configure, add_meters, &lone_node_};
}

// What real clients declare.

void ServedRun::queue_declared(QueueId queue, const std::string& vhost,
                               const engine::QueueDeclaration& declaration) {
  if (simulation_.services().queues.has(queue)) return;
  vhosts_of_queues_[queue] = vhost;
  recorder().watch(queue,
                   record_ ? record_->meters_of_queue(vhost, declaration) : unread_queue_meters_);
  if (cluster_ != nullptr) cluster_->assign_site(queue, site_vhost(vhost, scenario_.sites).site);
}

void ServedRun::exchange_declared(engine::ExchangeId exchange, const std::string& vhost,
                                  const std::string& name) {
  if (name.empty() || name.starts_with("amq.") || written_exchanges_.contains(exchange)) return;
  recorder().watch(exchange,
                   record_ ? record_->meters_of_exchange(vhost, name) : unread_exchange_meters_);
}

std::map<std::string, QueueId> ServedRun::real_queues() {
  std::map<std::string, QueueId> queues;
  for (const auto& [queue, vhost] : vhosts_of_queues_) {
    if (engine().depth(queue))
      queues[implied_id(std::string(engine().name_of(queue)), vhost)] = queue;
  }
  for (const QueueSpec& written : simulation_.inventory().queues()) queues.erase(written.id);
  return queues;
}

void ServedRun::forget_unused_names() {
  if (!engine().has_unused_names()) return;
  engine::Names in_use;
  std::vector<const Payload*> payloads;
  recorder().ledger().list_live(payloads, in_use.queues);
  for (const Payload* payload : payloads) {
    const engine::Message& message = payload->message;
    in_use.exchanges.push_back(message.exchange);
    in_use.symbols.push_back(message.routing_key);
    if (message.reply_to) in_use.symbols.push_back(*message.reply_to);
  }
  for (const QueueId queue : engine().forget_unused_names(in_use).queues) {
    vhosts_of_queues_.erase(queue);
    if (cluster_ != nullptr) cluster_->forget(queue);
  }
}

// The clock.

void ServedRun::run_until(Time end) {
  record_ ? record_->run_until(end) : simulation_.run_until(end);
  watch_memory();
}

bool ServedRun::run_to(Time target, std::chrono::steady_clock::time_point deadline) {
  bool has_time = true;
  while (has_time && next_event() <= target) {
    run_until(std::min(next_event() + kStride, target + 1));
    has_time = std::chrono::steady_clock::now() < deadline;
  }
  const bool has_arrived = next_event() > target;
  if (has_arrived && target > now()) run_until(target);
  simulation_.broker().engine().now();
  return has_arrived;
}

bool ServedRun::settle(const std::function<bool()>& is_done, Duration extra_time) {
  const ClusterSpec& spec = scenario_.cluster;
  const double step = spec.latency.mean() + static_cast<double>(spec.flush_time + spec.fsync_time);
  const Duration patience =
      cluster_ != nullptr ? to_duration(kMostStepsOfAnswer * step) + extra_time : 0;
  for (Time last_answer = now(); !is_done() && next_event() <= last_answer + patience;) {
    const std::uint64_t answers = answers_;
    run_until(next_event() + 1);
    if (answers_ != answers) last_answer = now();
  }
  simulation_.broker().engine().now();
  return is_done();
}

bool ServedRun::attend() {
  watch_memory();
  messages_.forget_lost_replies();
  forget_unused_names();
  if (cluster_ != nullptr) cluster_->free_retired();
  bool has_changed = false;
  for (NodeId node = 0; node < seen_.size(); ++node) {
    const std::pair state(state_of(node), blocks_publishers(node));
    has_changed |= std::exchange(seen_[node], state) != state;
  }
  if (has_changed) to_attend_ = all_connections();
  while (!to_attend_.empty()) {
    for (const auto& connection : std::exchange(to_attend_, {})) connection->attend();
  }
  return has_changed;
}

// Nodes.

NodeState ServedRun::state_of(NodeId node) const {
  if (cluster_ == nullptr) return lone_node_.state();
  const cluster::Fabric& fabric = cluster_->fabric();
  if (fabric.is_silent(node)) return NodeState::silent;
  return fabric.is_running(node) && !fabric.is_drained(node) ? NodeState::running : NodeState::down;
}

const cluster::QueueHost* ServedRun::host_of(QueueId queue) const {
  return cluster_ != nullptr ? cluster_->host_of(queue) : nullptr;
}

bool ServedRun::blocks_publishers(NodeId node) const {
  return has_alarm(NodeAlarm::Kind::memory, node) || has_alarm(NodeAlarm::Kind::disk, node) ||
         (cluster_ != nullptr && cluster_->blocks_publishers(node));
}

bool ServedRun::has_alarm(NodeAlarm::Kind kind, NodeId node) const {
  return (kind == NodeAlarm::Kind::memory && messages_.memory_bytes() > memory_limit_) ||
         (cluster_ != nullptr ? cluster_->has_alarm(kind, node) : lone_node_.has_alarm(kind));
}

void ServedRun::watch_memory() {
  const bool is_short = is_full() || messages_.memory_bytes() > memory_limit_;
  if (is_short && cluster_ != nullptr && std::chrono::steady_clock::now() >= next_disk_sync_) {
    // As a kernel does when memory is short. Acked messages must not keep the alarm on.
    cluster_->sync_disks();
    next_disk_sync_ = std::chrono::steady_clock::now() + kDiskSyncInterval;
  }
  const std::int64_t used = messages_.memory_bytes();
  if (used > memory_limit_ && !is_full()) {
    cluster::NodeFaults& nodes =
        cluster_ != nullptr ? static_cast<cluster::NodeFaults&>(*cluster_) : lone_node_;
    for (NodeId node = 0; node < seen_.size(); ++node)
      memory_alarms_.push_back(nodes.raise_alarm(NodeAlarm::Kind::memory, node));
  } else if (static_cast<double>(used) < kShareThatEndsAlarm * static_cast<double>(memory_limit_)) {
    for (const auto& undo : std::exchange(memory_alarms_, {})) undo();
  }
}

void ServedRun::node_died(NodeId node, cluster::NodeFailure failure) {
  lose_connections(
      node, failure == cluster::NodeFailure::stop ? ConnectionLoss::stop : ConnectionLoss::crash);
}

void ServedRun::let_timeline_name(const std::string& id, QueueId queue) {
  // This keeps the name for good, since the entry may come at any time.
  engine().queue_id(engine().vhost(vhosts_of_queues_.at(queue)), engine().name_of(queue));
  simulation_.services().queues.add_alias(id, queue);
}

void ServedRun::add_to_timeline(TimelineEntry entry) {
  if (record_) record_->note_entry(entry);
  simulation_.timeline().add(std::move(entry));
  note_input();
}

// Connections.

ConnectionHandle ServedRun::connect(RealClient& client, NodeId node,
                                    std::function<void()> before_use) {
  const auto made = std::make_shared<TrackedConnection>(*this, client, node, std::move(before_use));
  connections_.emplace(made.get(), made);
  if (state_of(node) == NodeState::down) made->lose(ConnectionLoss::crash);
  return made->make_handle();
}

void ServedRun::attend_to(TrackedConnection& connection) {
  if (to_attend_.empty() || to_attend_.back().get() != &connection) {
    to_attend_.push_back(connection.shared_from_this());
  }
}

ServedRun::Connections ServedRun::all_connections() const {
  Connections all;
  all.reserve(connections_.size());
  for (const auto& [address, connection] : connections_) all.push_back(connection);
  return all;
}

void ServedRun::lose_connections(NodeId node, ConnectionLoss loss) {
  for (const auto& [address, connection] : connections_) {
    if (connection->node() == node) connection->lose(loss);
  }
}

engine::Status ServedRun::check_room(NodeId node) const {
  // On a lone node the engine has the limit.
  const auto& most = scenario_.broker.connection_max;
  if (cluster_ == nullptr || !most || cluster_->connections_on(node) < *most) return {};
  engine::Refusal refusal =
      engine::refuse(engine::ReplyCode::not_allowed,
                     "connection refused: node connection limit ({}) is reached", *most);
  refusal.closes = engine::Closes::connection;
  return refusal;
}

void ServedRun::count_connection(NodeId node, int change) {
  if (cluster_ != nullptr) cluster_->count_connection(node, change);
}

ServedResults ServedRun::finish() {
  ServedResults results = record_->finish();
  close_connections();
  simulation_.audit();
  return results;
}

}  // namespace brokersim::serve
