#pragma once

#include <string>
#include <string_view>

#include "engine/context.hpp"
#include "engine/topology/catalog.hpp"

namespace brokersim::engine {

/// Who asks: the virtual host that names refer to, and the connection that may own queues.
struct Caller {
  VhostId vhost{};
  ConnectionId connection{};
  /// What a `user_id` property must be, or null if it may be anything.
  const std::string* user = nullptr;
};

/// RabbitMQ's reply when a queue is exclusive to another connection, or not as it was declared.
ReplyText locked_reply(const Resource& queue);
/// Refuses a queue that is exclusive to another connection.
Status check_access(const QueueSlot& slot, Caller caller);

/// The rules for declaring, binding and deleting exchanges.
class Exchanges {
 public:
  Exchanges(Context& context, Catalog& catalog) : context_(context), catalog_(catalog) {}

  /// Creates the virtual host, with its built-in exchanges, on first use.
  VhostId vhost(std::string_view name, Keep keep);
  /// Also the built-in ones.
  void erase_all(VhostId vhost);
  Status declare(VhostId vhost, ExchangeDeclaration declaration);
  Status remove(VhostId vhost, std::string_view name, bool if_unused);
  void erase_transient();
  Status bind(Caller caller, const Binding& requested);
  Status unbind(Caller caller, const Binding& requested);
  /// Removes the bindings to something that is being deleted.
  void unbind_all(InboundBindings& inbound);
  void apply_policies(VhostId vhost);

 private:
  Status create(VhostId vhost, const ExchangeDeclaration& declaration);
  void find_alternate(ExchangeSlot& slot);
  void erase(ExchangeId id);
  void cut(BoundRoute& binding);
  void delete_abandoned();
  InboundBindings& inbound_of(const BoundRoute& binding);

  Context& context_;
  Catalog& catalog_;
  /// Auto-delete exchanges that have lost their last binding; a list, since chains may be long.
  std::vector<ExchangeId> abandoned_;
};

}  // namespace brokersim::engine
