#include "engine/broker.hpp"

#include <algorithm>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/broker_parts.hpp"
#include "engine/cache_prefetcher.hpp"
#include "engine/cluster/cluster_state.hpp"
#include "engine/direct_calls.hpp"
#include "engine/stream/stream.hpp"
#include "engine/topology/client_view.hpp"

namespace brokersim::engine {

namespace {

/// Forgetting looks at every name in use, so it waits for this many new ones, and for more if there
/// are many to look at.
constexpr std::size_t kNewNamesAllowed = 4096;
constexpr std::size_t kLooksForEachNewName = 16;

std::size_t name_count(BrokerParts& parts) {
  return parts.context.symbols.size() + parts.catalog.name_count() +
         parts.catalog.routes().annotated_count();
}

Status status_of(const Result<Reply>& reply) {
  return reply.ok() ? Status() : Status(reply.refusal());
}

/// The part of the answer that the method returns.
template <typename Answer, typename Part>
Result<Part> part_of(const Result<Reply>& reply, Part Answer::* part) {
  if (!reply.ok()) return reply.refusal();
  return std::get<Answer>(reply.value()).*part;
}

}  // namespace

Broker::Broker(Outbox& outbox, Observer& observer, BrokerSettings settings)
    : node_(std::make_unique<BrokerParts>(outbox, observer, std::move(settings))),
      calls_(std::make_unique<DirectCalls>(*node_)) {
  names_allowed_ = kNewNamesAllowed;
}

Broker::~Broker() = default;

void Broker::advance(Time now) { node_->advance(now); }

std::unique_ptr<Endpoint> Broker::connect(EndpointClient& client, std::uint32_t node) {
  return std::make_unique<Connection>(*node_, client, node);
}

ClusterState& Broker::join(Peers& peers) {
  return *(cluster_ = std::make_unique<ClusterState>(*node_, peers));
}

CachePrefetcher Broker::prefetcher() const { return CachePrefetcher(*node_); }

Symbol Broker::intern(std::string_view text, Keep keep) {
  return node_->context.symbols.intern(text, keep);
}

VhostId Broker::vhost(std::string_view name, Keep keep) {
  return node_->exchanges.vhost(name, keep);
}

std::optional<VhostId> Broker::find_vhost(std::string_view name) const {
  return node_->catalog.find_vhost(name);
}

ExchangeId Broker::exchange_id(VhostId vhost, std::string_view name, Keep keep) {
  return node_->catalog.exchange_id(vhost, name, keep);
}

QueueId Broker::queue_id(VhostId vhost, std::string_view name, Keep keep) {
  return node_->catalog.queue_id(vhost, name, keep);
}

bool Broker::has_unused_names() const { return name_count(*node_) > names_allowed_; }

Names Broker::forget_unused_names(Names in_use) {
  node_->catalog.list_names(in_use);
  node_->context.messages.list_names(in_use);
  node_->replies.list_names(in_use);
  node_->transport.list_names(in_use);
  node_->connections.for_each_channel([&](const Channel& channel) { channel.list_names(in_use); });
  if (cluster_) {
    for (const Session& session : cluster_->sessions().all()) in_use.queues.push_back(session.id());
  }

  Names gone = node_->catalog.forget_all_but(in_use);
  gone.symbols = node_->context.symbols.forget_all_but(in_use.symbols);
  node_->connections.for_each_channel(
      [&](Channel& channel) { channel.deliveries().forget(gone.queues); });
  const std::size_t kept = name_count(*node_);
  const std::size_t looks =
      kept + in_use.symbols.size() + in_use.exchanges.size() + in_use.queues.size();
  names_allowed_ = kept + kNewNamesAllowed + (looks / kLooksForEachNewName);
  return gone;
}

std::string_view Broker::name_of(Symbol symbol) const { return node_->context.symbols[symbol]; }
std::string_view Broker::name_of(ExchangeId exchange) const {
  return node_->catalog[exchange].name;
}
std::string_view Broker::name_of(QueueId queue) const { return node_->catalog[queue].name; }

std::string_view Broker::name_of(ConsumerId consumer) const {
  return node_->services.consumers[consumer].tag;
}

Result<ConnectionId> Broker::open_connection(VhostId vhost) {
  return calls_->open_connection(vhost);
}

void Broker::close_connection(ConnectionId connection) { calls_->close_connection(connection); }

Result<ChannelId> Broker::open_channel(ConnectionId connection) {
  return calls_->open_channel(connection);
}

void Broker::close_channel(ChannelId channel) { calls_->call(channel, CloseChannel{}); }

Status Broker::declare_exchange(ChannelId channel, const ExchangeDeclaration& declaration) {
  return status_of(calls_->call(channel, declaration));
}

Status Broker::delete_exchange(ChannelId channel, std::string_view name, bool if_unused) {
  return status_of(calls_->call(channel, DeleteExchange{std::string(name), if_unused}));
}

Result<DeclaredQueue> Broker::declare_queue(ChannelId channel,
                                            const QueueDeclaration& declaration) {
  const Result<Reply> reply = calls_->call(channel, declaration);
  if (!reply.ok()) return reply.refusal();
  return std::get<DeclaredQueue>(reply.value());
}

Result<std::uint64_t> Broker::purge_queue(ChannelId channel, std::string_view name) {
  return part_of(calls_->call(channel, PurgeQueue{std::string(name)}), &MessageCount::count);
}

Result<std::uint64_t> Broker::delete_queue(ChannelId channel, std::string_view name, bool if_unused,
                                           bool if_empty) {
  return part_of(calls_->call(channel, DeleteQueue{std::string(name), if_unused, if_empty}),
                 &MessageCount::count);
}

Status Broker::bind(ChannelId channel, const Binding& binding) {
  return status_of(calls_->call(channel, Bind{binding}));
}

Status Broker::unbind(ChannelId channel, const Binding& binding) {
  return status_of(calls_->call(channel, Unbind{binding}));
}

Status Broker::publish(ChannelId channel, const Message& message) {
  return status_of(calls_->call(channel, message));
}

Status Broker::select_confirms(ChannelId channel) {
  return status_of(calls_->call(channel, SelectConfirms{}));
}

Status Broker::select_transactions(ChannelId channel) {
  return status_of(calls_->call(channel, SelectTransactions{}));
}

Status Broker::commit(ChannelId channel) { return status_of(calls_->call(channel, Commit{})); }

Status Broker::rollback(ChannelId channel) { return status_of(calls_->call(channel, Rollback{})); }

Status Broker::set_prefetch(ChannelId channel, std::uint16_t count, bool global) {
  return status_of(calls_->call(channel, SetPrefetch{count, global}));
}

Result<ConsumerId> Broker::consume(ChannelId channel, const Subscription& subscription) {
  return part_of(calls_->call(channel, subscription), &Subscribed::consumer);
}

Status Broker::cancel(ChannelId channel, std::string_view consumer_tag) {
  return status_of(calls_->call(channel, Cancel{std::string(consumer_tag)}));
}

Result<std::optional<std::uint64_t>> Broker::get(ChannelId channel, QueueId queue, bool no_ack) {
  return part_of(calls_->call(channel, Get{queue, no_ack}), &Fetched::messages_left);
}

Status Broker::ack(ChannelId channel, DeliveryTag tag, bool multiple) {
  return status_of(calls_->call(channel, Settle{tag, Verdict::ack, multiple}));
}

Status Broker::nack(ChannelId channel, DeliveryTag tag, bool multiple, bool requeue) {
  return status_of(
      calls_->call(channel, Settle{tag, requeue ? Verdict::requeue : Verdict::discard, multiple}));
}

Status Broker::reject(ChannelId channel, DeliveryTag tag, bool requeue) {
  return nack(channel, tag, false, requeue);
}

Status Broker::recover(ChannelId channel, bool requeue) {
  return status_of(calls_->call(channel, Recover{requeue}));
}

Status Broker::set_policy(VhostId vhost, const Policy& policy) {
  return node_->apply_policies(vhost,
                               node_->catalog[vhost].policies.set(policy, node_->context.settings));
}

Status Broker::clear_policy(VhostId vhost, std::string_view name, bool is_operator_policy) {
  return node_->apply_policies(vhost,
                               node_->catalog[vhost].policies.clear(name, is_operator_policy));
}

Status Broker::set_default_queue_type(VhostId vhost, std::string_view type) {
  return node_->queues.set_default_type(vhost, type);
}

void Broker::delete_vhost(VhostId vhost) {
  Vhost& home = node_->catalog[vhost];
  std::vector<Connection*> connections = node_->connections.open_connections();
  std::erase_if(connections, [&](const Connection* open) { return open->vhost() != vhost; });
  for (Connection* connection : connections) connection->stop_receiving();
  const Refusal why = refuse(ReplyCode::connection_forced, "vhost '{}' is deleted", home.name);
  for (Connection* connection : connections) connection->fail(why);
  node_->queues.erase_all(vhost);
  node_->exchanges.erase_all(vhost);
  home.exists = false;
  home.default_queue_type = QueueType::classic;
  home.policies = {};
  node_->finish();
}

void Broker::force_purge(QueueId queue) {
  for (Queue* version : node_->catalog[queue].versions()) version->purge();
  node_->finish();
}

void Broker::force_delete(QueueId queue) {
  node_->queues.erase(queue);
  node_->finish();
}

void Broker::set_dispatch_order(QueueId queue, DispatchOrder order) {
  node_->queues.set_dispatch_order(queue, order);
}

void Broker::restart() {
  const std::vector<Connection*> connections = node_->connections.open_connections();
  for (Connection* connection : connections) connection->stop_receiving();
  const Refusal why = refuse(ReplyCode::connection_forced,
                             on_wire("broker forced connection closure with reason 'shutdown'"),
                             "the node is shutting down");
  for (Connection* connection : connections) connection->fail(why, RemovalReason::lost);
  node_->finish();
  node_->queues.restart();
  node_->finish();
}

std::optional<QueueDepth> Broker::depth(QueueId queue) const {
  const auto& existing = node_->catalog[queue].queue;
  if (!existing) return std::nullopt;
  return QueueDepth{existing->ready_count(), existing->unacked_count(),
                    existing->subscriber_count()};
}

std::optional<QueueSettings> Broker::settings_of(QueueId queue) const {
  const auto& existing = node_->catalog[queue].queue;
  if (!existing) return std::nullopt;
  return existing->settings();
}

std::optional<Table> Broker::policy_of(ExchangeId exchange) const {
  const ExchangeSlot& slot = node_->catalog[exchange];
  if (!slot.exchange) return std::nullopt;
  return node_->catalog[slot.vhost].policies.applying_to(slot.name, {}).definition();
}

std::optional<Table> Broker::policy_of(QueueId queue) const {
  const QueueSlot& slot = node_->catalog[queue];
  return slot.queue ? std::optional(slot.policies.definition()) : std::nullopt;
}

std::vector<Binding> Broker::bindings_of(ExchangeId exchange) const {
  const auto& existing = node_->catalog[exchange].exchange;
  if (!existing) return {};
  std::vector<const BoundRoute*> routes;
  for (const auto& [identity, route] : existing->bindings) routes.push_back(&route);
  std::ranges::sort(routes, {}, &BoundRoute::serial);
  std::vector<Binding> bindings;
  bindings.reserve(routes.size());
  for (const Binding* binding : routes) bindings.push_back(*binding);
  return bindings;
}

bool Broker::is_starved(QueueId queue) const {
  const auto& existing = node_->catalog[queue].queue;
  return existing && existing->is_starved();
}

void Broker::on_topology_change(std::function<void()> listener) {
  node_->catalog.on_change = std::move(listener);
}

void Broker::on_queue_change(QueueId queue, std::function<void()> listener) {
  node_->context.queue_listeners[queue] = std::move(listener);
}

RouteExplanation Broker::explain_route(const Message& message) const {
  return node_->router.explain(message);
}

Message Broker::inspect(const Delivery& delivery) const {
  const Context& context = node_->context;
  const Entry& entry =
      context.arriving != nullptr ? *context.arriving : context.messages[delivery.message];
  Message message = client_view(entry.envelope, delivery.delivery_count, context, node_->catalog);
  if (delivery.offset < 0) return message;
  return as_read_from_stream(std::move(message), delivery.offset,
                             *context.messages.annotations(entry.envelope));
}

const Log* Broker::log_of(QueueId queue) const {
  const Queue* existing = node_->catalog[queue].queue.get();
  if (existing == nullptr || existing->settings().type != QueueType::stream) return nullptr;
  return &static_cast<const Stream*>(existing)->log();
}

void Broker::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (const QueueId queue : node_->catalog.existing_queues()) {
    for (const Queue* version : node_->catalog[queue].versions()) version->for_each_copy(visit);
  }
  node_->connections.for_each_copy(visit);
  node_->transport.for_each_copy(visit);
  if (!cluster_) return;
  for (const Session& session : cluster_->sessions().all()) session.for_each_copy(visit);
}

std::size_t Broker::live_records() const {
  return node_->context.messages.live_records() + node_->services.consumers.live();
}

}  // namespace brokersim::engine
