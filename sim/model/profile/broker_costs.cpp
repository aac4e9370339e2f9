#include "sim/model/profile/broker_costs.hpp"

#include "sim/model/cluster/cluster.hpp"

namespace brokersim {
namespace {

/// How much work a process does before others see any of it, in costs of a turn. Limits of this
/// order fitted a real broker best.
constexpr Duration kLongestTurn = 4;

template <typename Entry, typename Id>
Entry& entry_at(std::vector<Entry>& table, Id id) {
  if (table.size() <= index_of(id)) table.resize(index_of(id) + 1);
  return table[index_of(id)];
}

Duration routing_cost(const Profile& profile, const engine::ExchangeDeclaration& exchange) {
  const auto* inner = engine::find_as<std::string>(exchange.arguments, "x-delayed-type");
  // A built-in exchange is named after its type.
  const std::string type = exchange.name.starts_with("amq.") ? exchange.name.substr(4)
                           : inner != nullptr                ? *inner
                                                             : exchange.type;
  if (type == "fanout") return profile.route_fanout;
  if (type == "topic") return profile.route_topic;
  return type == "headers" || type == "match" ? profile.route_headers : profile.route_direct;
}

}  // namespace

BrokerCosts::BrokerCosts(Scheduler& scheduler, Recorder& recorder, const Profile& profile,
                         std::size_t node_count)
    : scheduler_(scheduler),
      recorder_(recorder),
      profile_(profile),
      disk_(scheduler, profile.fsync, profile.fsync_per_mb) {
  while (cores_.size() < node_count) cores_.emplace_back(scheduler, profile.cores, profile.wake);
}

void BrokerCosts::watch(const engine::Broker& broker, MessageClasses& messages,
                        const cluster::Cluster* cluster) {
  broker_ = &broker;
  messages_ = &messages;
  cluster_ = cluster;
}

SerialProcess BrokerCosts::make_process(bool is_quorum_queue) const {
  const Duration turn = is_quorum_queue ? profile_.quorum_turn : profile_.turn;
  return {scheduler_, turn, kLongestTurn * turn};
}

ConnectionProcess& BrokerCosts::add_connection(engine::EndpointClient& client,
                                               SocketBuffer& socket) {
  return connections_.emplace_back(scheduler_, *this, client, socket);
}

std::uint64_t BrokerCosts::deliveries_on_the_way() const {
  std::uint64_t count = 0;
  for (const ConnectionProcess& process : connections_) count += process.deliveries_on_the_way();
  return count;
}

void BrokerCosts::add_exchange(engine::ExchangeId exchange,
                               const engine::ExchangeDeclaration& declaration) {
  entry_at(routing_costs_, exchange) = routing_cost(profile_, declaration);
}

void BrokerCosts::charge_to(ConnectionProcess& publisher, Body body) {
  publisher_of(body) = &publisher;
}

// Replies have no record, and share the first entry.
ConnectionProcess*& BrokerCosts::publisher_of(Body body) {
  return entry_at(publishers_, Body{is_reply(body) ? 0 : index_of(body) + 1});
}

BrokerCosts::QueueProcess& BrokerCosts::process_of(QueueId queue) {
  std::unique_ptr<QueueProcess>& known = entry_at(queues_, queue);
  if (known) return *known;
  const auto settings = broker_->settings_of(queue).value_or(engine::QueueSettings{});
  const bool is_quorum = settings.type == engine::QueueType::quorum;
  known =
      std::make_unique<QueueProcess>(QueueProcess{.is_quorum = is_quorum,
                                                  .is_durable = settings.durable,
                                                  .process = make_process(is_quorum),
                                                  .store = {scheduler_, profile_.flush, kNever}});
  // A classic queue writes to the kernel's cache, which is work and not a wait.
  known->store.run_on(cores_of(0));
  return *known;
}

void BrokerCosts::post(QueueId queue, SerialProcess::Work work, Duration copy_cost) {
  QueueProcess& own = process_of(queue);
  const cluster::QueueHost* host = cluster_ != nullptr ? cluster_->host_of(queue) : nullptr;
  own.process.run_on(cores_of(host != nullptr ? host->node() : 0));
  if (host == nullptr) return own.process.post(work);

  // A cluster waits for its disks by itself.
  work.next = nullptr;
  work.disk = nullptr;
  const Duration cost = work.cost;
  for (const engine::NodeId node : host->holders()) {
    if (node == host->node()) continue;
    while (own.copies.size() <= node) own.copies.push_back(make_process(own.is_quorum));
    own.copies[node].run_on(cores_of(node));
    own.copies[node].post({cost});
    work.cost += copy_cost;
  }
  own.process.post(work);
}

void BrokerCosts::dispatch(QueueId queue, Action done) {
  if (const QueueProcess& own = process_of(queue); !own.is_quorum) {
    // It favours consumers over publishers, but cannot deliver what it has yet to enqueue.
    const auto depth = broker_->depth(queue);
    const bool is_enqueued = depth && own.process.waiting() <= depth->ready;
    return post(queue, {.cost = profile_.classic_dispatch, .done = done, .is_urgent = is_enqueued},
                0);
  }
  // Whatever caused the delivery, a publish or an ack, takes effect once it is in the log.
  post(queue, {.cost = profile_.quorum_dispatch, .done = done, .disk = &disk_}, 0);
}

void BrokerCosts::passed(engine::ExchangeId exchange, Body body, engine::RoutingOutcome outcome) {
  recorder_.passed(exchange, body, outcome);
  if (ConnectionProcess* publisher = publisher_of(body)) {
    publisher->charge(entry_at(routing_costs_, exchange));
  }
}

void BrokerCosts::enqueued(QueueId queue, Body body) {
  recorder_.enqueued(queue, body);
  std::uint32_t bytes = 0;
  bool is_persistent = false;
  if (!is_reply(body)) {
    bytes = messages_->size_of(body);
    is_persistent = messages_->of(body).spec().persistent;
  }
  SerialProcess::Work work;
  if (QueueProcess& own = process_of(queue); own.is_quorum) {
    work = {.cost = profile_.quorum_enqueue + cost_of_bytes(profile_.quorum_per_mb, bytes),
            .disk = &disk_,
            .bytes = bytes};
  } else {
    work.cost = profile_.classic_enqueue + cost_of_bytes(profile_.classic_per_mb, bytes);
    if (is_persistent && own.is_durable) {
      work.cost += profile_.persist + cost_of_bytes(profile_.persist_per_mb, bytes);
      work.next = &own.store;
    }
  }
  if (ConnectionProcess* publisher = publisher_of(body)) work.done = publisher->await_queue();
  post(queue, work, profile_.replicate + cost_of_bytes(profile_.deliver_per_mb, bytes));
}

void BrokerCosts::removed(const engine::Removal& removal) {
  if (removal.dead_lettering) publisher_of(removal.body) = nullptr;
  recorder_.removed(removal);
}

void BrokerCosts::unroutable(Body body) { recorder_.unroutable(body); }

void BrokerCosts::dispatched(QueueId queue, Body body, Duration waited, bool redelivered) {
  recorder_.dispatched(queue, body, waited, redelivered);
}

void BrokerCosts::requeued(QueueId queue, Body body) { recorder_.requeued(queue, body); }

void BrokerCosts::recovered(QueueId queue, Body body) { recorder_.recovered(queue, body); }

void BrokerCosts::held(const engine::Copy& copy) {
  if (copy.place == engine::Place::delay) publisher_of(copy.body) = nullptr;
  recorder_.held(copy);
}

void BrokerCosts::released(const engine::Copy& copy, bool went_on) {
  recorder_.released(copy, went_on);
}

}  // namespace brokersim
