#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/amqp/methods.hpp"
#include "engine/amqp/name_ids.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/core/intrusive_list.hpp"
#include "engine/queue/queue.hpp"
#include "engine/routing/exchange_type.hpp"
#include "engine/routing/route_cache.hpp"
#include "engine/topology/policies.hpp"

namespace brokersim::engine {

/// A binding that is in force, with its ends resolved.
struct BoundRoute : Binding {
  /// Exchange types hand back only the bindings that they were given, and all of those are these.
  static const BoundRoute& of(const Binding& binding) {
    return static_cast<const BoundRoute&>(binding);
  }

  std::uint64_t serial = 0;
  ExchangeId source_id{};
  /// One of these two, as destination_type says.
  QueueId queue = kNone<QueueId>;
  ExchangeId exchange = kNone<ExchangeId>;
  Link<BoundRoute> at_destination;
};

using InboundBindings = IntrusiveList<BoundRoute, &BoundRoute::at_destination>;

struct Exchange {
  ExchangeDeclaration declaration;
  std::unique_ptr<ExchangeType> rule;
  std::optional<ExchangeId> alternate;
  /// By a text that is equal for equal bindings. Definitions list similar ones together, which in
  /// a tree are neighbours in memory too.
  std::map<std::string, BoundRoute> bindings;
  InboundBindings inbound;
};

/// A name, and the exchange that has it at present, if any.
struct ExchangeSlot {
  VhostId vhost{};
  std::string name;
  std::unique_ptr<Exchange> exchange;
  std::string_view vhost_name;

  [[nodiscard]] Resource resource() const { return {"exchange", name, vhost_name}; }
};

/// A name, and the queue that has it at present, if any.
struct QueueSlot {
  VhostId vhost{};
  std::string name;
  DispatchOrder dispatch_order = DispatchOrder::in_turn;
  std::unique_ptr<Queue> queue;
  // These describe the present queue.
  QueueDeclaration declaration;
  std::optional<ConnectionId> owner;
  AppliedPolicies policies;
  InboundBindings inbound;
  /// In a cluster, others that go by the same name, as on the far side of a split brain.
  std::vector<std::unique_ptr<Queue>> twins;
  std::string_view vhost_name;

  [[nodiscard]] Resource resource() const { return {"queue", name, vhost_name}; }
  /// The queue, if there is one, and its twins.
  [[nodiscard]] std::vector<Queue*> versions() const {
    std::vector<Queue*> all;
    if (queue) all.push_back(queue.get());
    for (const auto& twin : twins) all.push_back(twin.get());
    return all;
  }
};

/// A name, and the virtual host that has it at present, if any.
struct Vhost {
  std::string name;
  bool exists = false;
  QueueType default_queue_type = QueueType::classic;
  Policies policies;
  std::unordered_map<std::string_view, ExchangeId> exchanges;
  std::unordered_map<std::string_view, QueueId> queues;

  [[nodiscard]] Resource exchange(std::string_view called) const {
    return {"exchange", called, name};
  }
  [[nodiscard]] Resource queue(std::string_view called) const { return {"queue", called, name}; }
};

/// Every name that the node knows, by dense id. It has no rules: see Exchanges and Queues.
class Catalog {
 public:
  VhostId vhost_id(std::string_view name, Keep keep);
  ExchangeId exchange_id(VhostId vhost, std::string_view name, Keep keep = Keep::while_used);
  QueueId queue_id(VhostId vhost, std::string_view name, Keep keep = Keep::while_used);
  [[nodiscard]] std::size_t name_count() const {
    return vhost_ids_.live() + exchange_ids_.live() + queue_ids_.live();
  }
  /// Adds the names of the exchanges and queues that exist, and those that they need.
  void list_names(Names& names) const;
  /// The result has no symbols. A virtual host stays while it exists or has other names.
  Names forget_all_but(const Names& used);

  // These give nothing unless it exists at present.
  [[nodiscard]] std::optional<VhostId> find_vhost(std::string_view name) const;
  [[nodiscard]] std::optional<ExchangeId> find_exchange(VhostId vhost, std::string_view name) const;
  [[nodiscard]] Queue* find_queue(VhostId vhost, std::string_view name) const;

  Vhost& operator[](VhostId id) { return vhosts_[index_of(id)]; }
  ExchangeSlot& operator[](ExchangeId id) { return *exchanges_[index_of(id)]; }
  QueueSlot& operator[](QueueId id) { return *queues_[index_of(id)]; }
  const Vhost& operator[](VhostId id) const { return vhosts_[index_of(id)]; }
  const ExchangeSlot& operator[](ExchangeId id) const { return *exchanges_[index_of(id)]; }
  const QueueSlot& operator[](QueueId id) const { return *queues_[index_of(id)]; }

  [[nodiscard]] std::size_t exchange_count() const { return exchanges_.size(); }
  /// The ids of the queues that exist, in ascending order.
  [[nodiscard]] std::vector<QueueId> existing_queues() const;

  RouteCache& routes() { return routes_; }
  /// Whoever changes where messages go must call this.
  void changed() {
    routes_.clear();
    if (on_change) on_change();
  }

  /// See Broker::on_topology_change().
  std::function<void()> on_change;

 private:
  friend class Inspector;

  std::deque<Vhost> vhosts_;
  std::unordered_map<std::string_view, VhostId> vhosts_by_name_;
  std::vector<std::unique_ptr<ExchangeSlot>> exchanges_;
  std::vector<std::unique_ptr<QueueSlot>> queues_;
  RouteCache routes_;
  NameIds<VhostId> vhost_ids_;
  NameIds<ExchangeId> exchange_ids_;
  NameIds<QueueId> queue_ids_;
};

/// RabbitMQ drops line breaks from the names in declarations, bindings and deletions.
std::string without_line_breaks(std::string_view name);

}  // namespace brokersim::engine
