#include "sim/model/world.hpp"

#include <utility>

#include "sim/model/cluster/cluster.hpp"
#include "sim/model/profile/machinery.hpp"
#include "sim/model/replication.hpp"
#include "sim/model/stand_in.hpp"
#include "sim/scenario/declare_topology.hpp"

namespace brokersim {
namespace {

engine::DispatchOrder order_for(Dispatch dispatch) {
  if (dispatch == Dispatch::least_unacked) return engine::DispatchOrder::least_unacked;
  if (dispatch == Dispatch::random) return engine::DispatchOrder::random;
  return engine::DispatchOrder::in_turn;
}

engine::BrokerSettings settings_for(const Scenario& scenario, RandomKey key) {
  const BrokerSpec& spec = scenario.broker;
  engine::BrokerSettings settings = engine::settings_of(spec.version);
  settings.consumer_timeout = spec.consumer_timeout;
  if (spec.max_message_bytes) settings.max_message_bytes = *spec.max_message_bytes;
  // In a cluster, each node counts its own.
  if (!scenario.simulates_nodes) settings.connection_max = spec.connection_max;
  settings.random_bits = Random(key.with("dispatch"));
  return settings;
}

}  // namespace

World::World(const Scenario& played, std::uint32_t replication, StepListener listener)
    : scenario(played),
      roster(played),
      key(RandomKey(played.seed).with(replication)),
      recorder(scheduler, roster.meters(), played.limits.live_messages, std::move(listener)),
      machinery_(played.broker.profile ? std::make_unique<Machinery>(*this, *played.broker.profile)
                                       : nullptr),
      switchboard_(played.simulates_nodes ? std::make_unique<cluster::Switchboard>(front_end)
                                          : nullptr),
      broker_(switchboard_ ? static_cast<engine::Outbox&>(*switchboard_) : front_end,
              machinery_ ? static_cast<engine::Observer&>(*machinery_) : recorder,
              settings_for(played, key)),
      cluster_(switchboard_ ? std::make_unique<cluster::Cluster>(*this, broker_, *switchboard_)
                            : nullptr),
      queues_by_id_(roster.queues().size()) {
  for (const QueueSpec& queue : roster.queues()) add_queue(queue.id, queue.declaration.name);
  for (std::size_t i = 0; i < roster.exchanges().size(); ++i) {
    const ExchangeSpec& exchange = roster.exchanges()[i];
    const auto id = broker_.exchange_id(broker_.vhost(exchange.vhost), exchange.declaration.name);
    recorder.watch(id, recorder.meters().exchanges[i]);
    if (machinery_) machinery_->add_exchange(id, exchange.declaration);
  }
  declare_topology(broker_, played.topology);
}

World::~World() = default;

Gateway* World::gateway_for(Connection& connection, const ClientSpec& client,
                            std::uint32_t instance) {
  if (stand_in != nullptr) return &stand_in->add_gateway(connection, client);
  Gateway* beyond = cluster_ ? &cluster_->add_gateway(connection, client, instance) : nullptr;
  return machinery_ ? &machinery_->add_gateway(connection, beyond) : beyond;
}

MessageClass& World::add_message_class(const MessageSpec& spec, const Trace* trace,
                                       const std::string& vhost, std::string child_of) {
  recorder.add_message_class(std::move(child_of));
  const auto number = static_cast<std::uint32_t>(classes_.size());
  return *classes_.emplace_back(
      std::make_unique<MessageClass>(number, spec, trace, broker_, broker_.vhost(vhost)));
}

QueueId World::add_queue(const std::string& id, const std::string& name) {
  const std::size_t index = roster.queue_index(id);
  const QueueSpec& spec = roster.queues()[index];
  const QueueId queue = broker_.queue_id(broker_.vhost(spec.vhost), name);
  if (queue_salts_.size() <= index_of(queue)) queue_salts_.resize(index_of(queue) + 1);
  std::uint64_t& salt = queue_salts_[index_of(queue)];
  if (salt != 0) return queue;

  salt = Random(RandomKey(0).with(spec.vhost).with(name))() | 1U;
  queues_by_id_[index].push_back(queue);
  recorder.watch(queue, recorder.meters().queues[index]);
  broker_.set_dispatch_order(queue, order_for(spec.dispatch));
  if (cluster_ && spec.node) cluster_->assign(queue, *spec.node);
  return queue;
}

void World::warn(const Warning& warning) { add_once(warnings, warning); }

}  // namespace brokersim
