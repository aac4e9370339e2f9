#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>

#include "engine/context.hpp"
#include "engine/queue/dead_letter_worker.hpp"
#include "engine/queue/reply_addresses.hpp"
#include "engine/topology/catalog.hpp"
#include "engine/topology/exchanges.hpp"

namespace brokersim::engine {

/// The rules for declaring, finding and deleting queues.
class Queues {
 public:
  Queues(Context& context, Catalog& catalog, Exchanges& exchanges, DeadLetterRouter& router,
         const ReplyAddresses& replies)
      : context_(context),
        catalog_(catalog),
        exchanges_(exchanges),
        router_(router),
        replies_(replies) {}

  Result<DeclaredQueue> declare(Caller caller, const QueueDeclaration& requested);
  /// The queue, if it exists, the caller may use it, and its node is in reach.
  [[nodiscard]] Result<Queue*> open(Caller caller, std::string_view name) const;
  [[nodiscard]] Result<Queue*> open(Caller caller, QueueId id) const;
  Result<std::uint64_t> purge(Caller caller, std::string_view name);
  Result<std::uint64_t> remove(Caller caller, std::string_view name, bool if_unused, bool if_empty);

  /// Does nothing if the queue does not exist.
  void erase(QueueId id, RemovalReason reason = RemovalReason::deleted);
  void erase_owned_by(ConnectionId connection, RemovalReason reason);
  void erase_all(VhostId vhost);

  /// An empty queue beside the one that has the name. Queue::take_over() must follow.
  Queue& add_twin(QueueId id);
  /// Loses one of the twins of a name, which keeps its bindings and the others.
  void retire(Queue& queue);

  void apply_policies(VhostId vhost);
  Status set_default_type(VhostId vhost, std::string_view type);
  void set_dispatch_order(QueueId id, DispatchOrder order);
  /// Deletes the transient queues and restarts the others. All channels must be closed.
  void restart();

 private:
  Result<DeclaredQueue> declare_reply_address(VhostId vhost, const std::string& name);
  Result<DeclaredQueue> declare_passively(Caller caller, const std::string& name);
  Result<DeclaredQueue> declare_again(Caller caller, Queue& queue, const QueueDeclaration& again);
  Result<DeclaredQueue> create(Caller caller, QueueDeclaration declaration);
  std::unique_ptr<Queue> build(QueueId id);
  void configure(QueueSlot& slot);
  [[nodiscard]] Status reach(const Queue& queue) const;
  [[nodiscard]] Status catch_up(const Queue& queue) const;
  [[nodiscard]] Status prepare_to_count(const Queue& queue) const;

  Context& context_;
  Catalog& catalog_;
  Exchanges& exchanges_;
  DeadLetterRouter& router_;
  const ReplyAddresses& replies_;
  std::map<ConnectionId, std::set<QueueId>> owned_;
  std::uint64_t generated_names_ = 0;
};

}  // namespace brokersim::engine
