#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/amqp/message.hpp"
#include "engine/amqp/methods.hpp"
#include "engine/amqp/result.hpp"
#include "engine/core/time.hpp"
#include "engine/explanation.hpp"
#include "engine/observer.hpp"
#include "engine/outbox.hpp"
#include "engine/settings.hpp"

namespace brokersim::engine {

struct BrokerParts;
class CachePrefetcher;
class ClusterState;
class DirectCalls;
class Endpoint;
class EndpointClient;
class Inspector;
class Log;
class Peers;

struct QueueDepth {
  std::uint64_t ready = 0;
  std::uint64_t unacked = 0;
  std::uint32_t consumers = 0;
};

/// A RabbitMQ node without I/O or a clock. AMQP methods and the time go in; replies are returned,
/// and everything else comes out through the Outbox before the call returns. A refusal that closes
/// a channel or connection is both returned and sent to the Outbox. Closed ids must not be used.
class Broker {
 public:
  Broker(Outbox& outbox, Observer& observer, BrokerSettings settings = {});
  ~Broker();
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;

  /// Sets the time, which never goes back, and acts on every deadline up to it.
  void advance(Time now);

  // Names are resolved once, so that no string is touched for a message.
  Symbol intern(std::string_view text, Keep keep = Keep::always);
  /// Creates the virtual host, with its built-in exchanges, on first use.
  VhostId vhost(std::string_view name, Keep keep = Keep::always);
  /// Nothing unless it exists.
  [[nodiscard]] std::optional<VhostId> find_vhost(std::string_view name) const;
  ExchangeId exchange_id(VhostId vhost, std::string_view name, Keep keep = Keep::always);
  QueueId queue_id(VhostId vhost, std::string_view name, Keep keep = Keep::always);
  [[nodiscard]] std::string_view name_of(Symbol symbol) const;
  [[nodiscard]] std::string_view name_of(ExchangeId exchange) const;
  [[nodiscard]] std::string_view name_of(QueueId queue) const;
  /// Its consumer tag, which is how to learn one that the broker made up.
  [[nodiscard]] std::string_view name_of(ConsumerId consumer) const;

  // A broker that runs for long, and whose clients make up names, stays small with these.
  /// Whether so many names are new that the next function is worth its time.
  [[nodiscard]] bool has_unused_names() const;
  /// Forgets each name that was never resolved with Keep::always, is not `in_use`, and that the
  /// broker does not need. The caller must list the exchange, routing key and reply-to that each
  /// message was published with, for as long as it keeps the payload. The result is the ids that
  /// will be reused. Call it between commands.
  Names forget_unused_names(Names in_use);

  Result<ConnectionId> open_connection(VhostId vhost);
  void close_connection(ConnectionId connection);
  Result<ChannelId> open_channel(ConnectionId connection);
  void close_channel(ChannelId channel);

  Status declare_exchange(ChannelId channel, const ExchangeDeclaration& declaration);
  Status delete_exchange(ChannelId channel, std::string_view name, bool if_unused);
  Result<DeclaredQueue> declare_queue(ChannelId channel, const QueueDeclaration& declaration);
  /// The reply, here and in delete_queue(), is the number of messages.
  Result<std::uint64_t> purge_queue(ChannelId channel, std::string_view name);
  Result<std::uint64_t> delete_queue(ChannelId channel, std::string_view name, bool if_unused,
                                     bool if_empty);
  Status bind(ChannelId channel, const Binding& binding);
  Status unbind(ChannelId channel, const Binding& binding);

  Status publish(ChannelId channel, const Message& message);
  Status select_confirms(ChannelId channel);
  Status select_transactions(ChannelId channel);
  Status commit(ChannelId channel);
  Status rollback(ChannelId channel);

  Status set_prefetch(ChannelId channel, std::uint16_t count, bool global = false);
  /// Deliveries from a backlog reach the Outbox before this returns.
  Result<ConsumerId> consume(ChannelId channel, const Subscription& subscription);
  Status cancel(ChannelId channel, std::string_view consumer_tag);
  /// The message goes to the Outbox. The reply is the number left, or nothing if it was empty.
  Result<std::optional<std::uint64_t>> get(ChannelId channel, QueueId queue, bool no_ack);
  Status ack(ChannelId channel, DeliveryTag tag, bool multiple = false);
  Status nack(ChannelId channel, DeliveryTag tag, bool multiple, bool requeue);
  Status reject(ChannelId channel, DeliveryTag tag, bool requeue);
  Status recover(ChannelId channel, bool requeue);

  // What an operator does, without a connection.
  Status set_policy(VhostId vhost, const Policy& policy);
  Status clear_policy(VhostId vhost, std::string_view name, bool is_operator_policy = false);
  Status set_default_queue_type(VhostId vhost, std::string_view type);
  /// Closes its connections, and deletes all that is in it.
  void delete_vhost(VhostId vhost);
  /// These two ignore exclusivity, and do nothing if the queue does not exist.
  void force_purge(QueueId queue);
  void force_delete(QueueId queue);
  /// Belongs to the name: it may precede the declaration, and outlives a deletion.
  void set_dispatch_order(QueueId queue, DispatchOrder order);
  /// A clean stop and start.
  void restart();

  /// Nothing if the queue does not exist.
  [[nodiscard]] std::optional<QueueDepth> depth(QueueId queue) const;
  /// Nothing if the queue does not exist.
  [[nodiscard]] std::optional<QueueSettings> settings_of(QueueId queue) const;
  /// Where the message would go if it were published now, and why. This changes nothing.
  [[nodiscard]] RouteExplanation explain_route(const Message& message) const;
  /// The message as a client sees it, with the headers that the broker adds.
  [[nodiscard]] Message inspect(const Delivery& delivery) const;
  /// Walks the broker's real contents, not its counters, so that an audit can rely on it.
  void for_each_copy(const std::function<void(const Copy&)>& visit) const;
  /// Pooled records of messages and consumers that are in use: 0 in an empty broker, or one leaked.
  [[nodiscard]] std::size_t live_records() const;

  // What a plugin such as federation may ask, beside what any client can.
  /// The definition that its policies give it. Nothing if it does not exist.
  [[nodiscard]] std::optional<Table> policy_of(ExchangeId exchange) const;
  [[nodiscard]] std::optional<Table> policy_of(QueueId queue) const;
  /// Those that lead from the exchange, oldest first.
  [[nodiscard]] std::vector<Binding> bindings_of(ExchangeId exchange) const;
  /// Whether the queue is empty while a consumer of priority 0 or more is in line for a message.
  [[nodiscard]] bool is_starved(QueueId queue) const;
  // These listeners are called in the middle of a command, and should look once it is over.
  /// An exchange, a queue, a binding or a policy has come or gone.
  void on_topology_change(std::function<void()> listener);
  /// is_starved() may have changed. This must precede the queue's declaration.
  void on_queue_change(QueueId queue, std::function<void()> listener);

  // These serve the simulator. Their types are not installed, and may change.
  /// The same methods as data, for one connection to that node. It must not outlive the broker.
  std::unique_ptr<Endpoint> connect(EndpointClient& client, std::uint32_t node = 0);
  /// Makes this the state of a whole cluster, before it has a queue. From then on a queue may
  /// answer late, which only an Endpoint can wait for.
  ClusterState& join(Peers& peers);
  [[nodiscard]] CachePrefetcher prefetcher() const;
  [[nodiscard]] Inspector inspector() const;
  /// Null unless the queue is a stream.
  [[nodiscard]] const Log* log_of(QueueId queue) const;

 private:
  std::unique_ptr<BrokerParts> node_;
  std::unique_ptr<DirectCalls> calls_;
  std::unique_ptr<ClusterState> cluster_;
  /// How many names it may know before has_unused_names() is true.
  std::size_t names_allowed_;
};

}  // namespace brokersim::engine
