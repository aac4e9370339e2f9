#include "sim/model/simulated_broker.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/client_services.hpp"
#include "sim/model/cluster/cluster.hpp"
#include "sim/model/profile/broker_costs.hpp"
#include "sim/model/upstream_exchange.hpp"
#include "sim/scenario/declare_topology.hpp"
#include "sim/scenario/declarer.hpp"

namespace brokersim {
namespace {

engine::DispatchOrder order_for(Dispatch dispatch) {
  if (dispatch == Dispatch::least_unacked) return engine::DispatchOrder::least_unacked;
  if (dispatch == Dispatch::random) return engine::DispatchOrder::random;
  return engine::DispatchOrder::in_turn;
}

engine::BrokerSettings settings_for(const Scenario& scenario, RandomKey key,
                                    const std::function<void(engine::BrokerSettings&)>& adjust) {
  const BrokerSpec& spec = scenario.broker;
  engine::BrokerSettings settings = settings_with_plugins(spec.version);
  settings.consumer_timeout = spec.consumer_timeout;
  if (spec.max_message_bytes) settings.max_message_bytes = *spec.max_message_bytes;
  // In a cluster, each node counts its own.
  if (!scenario.simulates_nodes) settings.connection_max = spec.connection_max;
  if (!scenario.relays.empty()) {
    settings.exchange_types.add<UpstreamExchange>(UpstreamExchange::kType);
  }
  settings.random_bits = Random(key.with("dispatch"));
  if (adjust) adjust(settings);
  return settings;
}

cluster::DiskRisk disk_risk_of(const Scenario& scenario) {
  cluster::DiskRisk risk;
  for (const TimelineEntry& entry : scenario.timeline) {
    const auto* fault = std::get_if<NodeFault>(&entry.action);
    if (fault == nullptr) continue;
    const Time last = entry.every ? kNever : entry.at.value_or(0);
    const bool cuts_power = fault->kind == NodeFault::Kind::power_off;
    if (cuts_power) risk.power_off_until = std::max(risk.power_off_until, last);
    if (cuts_power || fault->kind == NodeFault::Kind::crash) {
      risk.crash_until = std::max(risk.crash_until, last);
    }
  }
  return risk;
}

}  // namespace

SimulatedBroker::SimulatedBroker(const Scenario& scenario, Process& environment, Recorder& recorder,
                                 RandomKey key,
                                 const std::function<void(engine::BrokerSettings&)>& adjust)
    : scenario_(scenario),
      scheduler_(environment.scheduler()),
      recorder_(recorder),
      costs_(scenario.broker.profile
                 ? std::make_unique<BrokerCosts>(scheduler_, recorder, *scenario.broker.profile,
                                                 scenario.cluster.nodes.size())
                 : nullptr),
      engine_(scheduler_, costs_ ? static_cast<engine::Observer&>(*costs_) : recorder,
              settings_for(scenario, key, adjust)) {
  if (!scenario.simulates_nodes) return;
  const cluster::DiskRisk risk =
      adjust ? cluster::DiskRisk{kNever, kNever} : disk_risk_of(scenario);
  const cluster::ClusterSettings settings{scenario.cluster, scenario.broker, risk, key};
  cluster::ClusterObserver& observer = *this;
  cluster_ = std::make_unique<cluster::Cluster>(environment, engine_, settings, observer,
                                                recorder.meters().nodes);
}

SimulatedBroker::~SimulatedBroker() = default;

void SimulatedBroker::configure(QueueId queue, const QueueSpec& spec) {
  engine_.names().set_dispatch_order(queue, order_for(spec.dispatch));
  if (!cluster_) return;
  cluster_->assign_site(queue, site_vhost(spec.vhost, scenario_.sites).site);
  if (spec.node) cluster_->assign(queue, *spec.node);
}

void SimulatedBroker::begin(ClientServices& services) {
  engine::Broker& broker = engine_.now();
  if (costs_) costs_->watch(broker, services.messages, cluster_.get());
  const std::vector<ExchangeSpec>& exchanges = services.queues.inventory().exchanges();
  for (std::size_t i = 0; i < exchanges.size(); ++i) {
    const ExchangeSpec& exchange = exchanges[i];
    const auto id = broker.exchange_id(broker.vhost(exchange.vhost), exchange.declaration.name);
    recorder_.watch(id, recorder_.meters().exchanges[i]);
    if (costs_) costs_->add_exchange(id, exchange.declaration);
  }
  declare_topology(broker, scenario_.topology);
}

void SimulatedBroker::operate(QueueOperation::Kind kind, QueueId queue) {
  engine::Broker& broker = engine_.now();
  kind == QueueOperation::Kind::purge ? broker.force_purge(queue) : broker.force_delete(queue);
}

engine::Endpoint& SimulatedBroker::endpoint_for(Connection& connection, const ClientSpec& client,
                                                std::uint32_t instance) {
  return way_for(connection, client, instance, connection, nullptr).endpoint;
}

SimulatedBroker::Way SimulatedBroker::way_for(Connection& connection, const ClientSpec& client,
                                              std::uint32_t instance,
                                              engine::EndpointClient& hearer, const Wrap& wrap) {
  ConnectionProcess* process =
      costs_ ? &costs_->add_connection(hearer, connection.use_buffer()) : nullptr;
  engine::EndpointClient& outer = process != nullptr ? *process : hearer;
  engine::EndpointClient& listener = wrap ? wrap(outer) : outer;

  engine::Endpoint* endpoint = nullptr;
  std::function<NodeId()> node = [] { return NodeId{0}; };
  if (cluster_) {
    cluster::ClientConnection& way = cluster_->add_client(
        listener, {nodes_to_try(client, instance, scenario_.cluster), client.heartbeat,
                   [&connection] { return connection.draw_round_trips(1); },
                   [&connection](bool is_lost) { connection.node_lost(is_lost); }});
    node = [&way] { return way.node(); };
    endpoint = &way;
  } else {
    endpoint = endpoints_.emplace_back(engine_.names().connect(listener)).get();
  }
  if (process == nullptr) return {*endpoint, std::move(node)};
  process->lead_to(*endpoint, node);
  return {*process, std::move(node), true};
}

bool SimulatedBroker::has_stopped(NodeId node) const {
  return cluster_ && cluster_->has_stopped(node);
}

std::uint64_t SimulatedBroker::deliveries_on_the_way() const {
  std::uint64_t count = costs_ ? costs_->deliveries_on_the_way() : 0;
  if (cluster_) cluster_->for_each_delivery([&](Body body) { count += is_reply(body) ? 0 : 1; });
  return count;
}

}  // namespace brokersim
