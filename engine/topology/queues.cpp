#include "engine/topology/queues.hpp"

#include <utility>

#include "engine/amqp/field_rules.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/cluster/method_gate.hpp"
#include "engine/queue/classic_queue.hpp"
#include "engine/queue/quorum_queue.hpp"
#include "engine/statistics.hpp"
#include "engine/stream/stream.hpp"
#include "engine/topology/queue_settings.hpp"
#include "engine/topology/setting_keys.hpp"

namespace brokersim::engine {
namespace {

DeclaredQueue declare_reply(Queue& queue) {
  return {queue.id(), queue.declared_count(), queue.declared()};
}

}  // namespace

Result<DeclaredQueue> Queues::declare(Caller caller, const QueueDeclaration& requested) {
  const std::string name = without_line_breaks(requested.name);
  if (name.starts_with(ReplyAddresses::kPseudoQueue)) {
    return declare_reply_address(caller.vhost, name);
  }
  if (requested.passive) return declare_passively(caller, name);
  if (name.starts_with("amq.")) return reserved_name(catalog_[caller.vhost].queue(name));

  QueueDeclaration declaration = as_recorded(requested, catalog_[caller.vhost].default_queue_type);
  declaration.name = name;
  if (name.empty()) {
    if (const QueueType type = type_of(declaration); type != QueueType::classic) {
      return refuse(
          ReplyCode::precondition_failed,
          on_wire("Cannot declare a server-named queue for type rabbit_{}_queue", name_of(type)),
          "a {} needs a name", noun_for(type));
    }
    // A real name ends in a letter, which matters to a policy's pattern.
    declaration.name = fmt::format("amq.gen-sim{}A", ++generated_names_);
  }
  if (Queue* existing = catalog_.find_queue(caller.vhost, declaration.name)) {
    return declare_again(caller, *existing, declaration);
  }
  return create(caller, std::move(declaration));
}

/// Declaring a reply address only asks whether the requester is still there.
Result<DeclaredQueue> Queues::declare_reply_address(VhostId vhost, const std::string& name) {
  if (name != ReplyAddresses::kPseudoQueue && !replies_.is_open(context_.symbols.intern(name))) {
    return not_found(catalog_[vhost].queue(name));
  }
  return DeclaredQueue{.queue = catalog_.queue_id(vhost, name), .consumer_count = 1};
}

Result<DeclaredQueue> Queues::declare_passively(Caller caller, const std::string& name) {
  Queue* queue = catalog_.find_queue(caller.vhost, name);
  if (queue == nullptr) return not_found(catalog_[caller.vhost].queue(name));
  const DeclaredQueue reply = declare_reply(*queue);  // this counts as use, even if refused
  if (const Status status = check_access(catalog_[queue->id()], caller); !status.ok()) {
    return status.refusal();
  }
  if (const Status status = prepare_to_count(*queue); !status.ok()) return status.refusal();
  return reply;
}

Result<DeclaredQueue> Queues::declare_again(Caller caller, Queue& queue,
                                            const QueueDeclaration& again) {
  const QueueSlot& slot = catalog_[queue.id()];
  if (const Status status = check_access(slot, caller); !status.ok()) return status.refusal();
  if (again.exclusive != slot.declaration.exclusive) {
    return refuse(ReplyCode::resource_locked, locked_reply(slot.resource()),
                  "queue '{}' exists with exclusive {}", slot.name, slot.declaration.exclusive);
  }
  if (const Status status =
          check_redeclaration(slot.resource(), slot.declaration, again, context_.settings.version);
      !status.ok()) {
    return status.refusal();
  }
  if (const Status status = prepare_to_count(queue); !status.ok()) return status.refusal();
  return declare_reply(queue);
}

Result<DeclaredQueue> Queues::create(Caller caller, QueueDeclaration declaration) {
  if (const Status status = check_new_queue(catalog_[caller.vhost].queue(declaration.name),
                                            declaration, context_.settings.version);
      !status.ok())
    return status.refusal();
  if (const Status status = consent_to_change(context_); !status.ok()) return status.refusal();
  const QueueId id = catalog_.queue_id(caller.vhost, declaration.name);
  QueueSlot& slot = catalog_[id];
  slot.declaration = std::move(declaration);
  if (slot.declaration.exclusive) {
    slot.owner = caller.connection;
    owned_[caller.connection].insert(id);
  }

  if (const auto& tell = context_.settings.on_new_queue)
    tell(id, slot.vhost_name, slot.declaration);
  if (Statistics* statistics = context_.statistics) {
    ++statistics->churn.queues;
    statistics->of(id) = {};
  }
  slot.queue = build(id);
  slot.policies = catalog_[caller.vhost].policies.applying_to(slot.name, type_of(slot.declaration));
  configure(slot);
  catalog_.changed();
  return DeclaredQueue{.queue = id};
}

std::unique_ptr<Queue> Queues::build(QueueId id) {
  const QueueSlot& slot = catalog_[id];
  const QueueSettings declared =
      effective_settings(slot.declaration, {}, context_.settings.version);
  QueueIdentity identity{id, slot.name, slot.vhost_name, [this, id] { erase(id); }};
  std::unique_ptr<Queue> queue;
  if (declared.type == QueueType::quorum) {
    queue = std::make_unique<QuorumQueue>(context_, std::move(identity), router_);
  } else if (declared.type == QueueType::stream) {
    queue = std::make_unique<Stream>(context_, std::move(identity), catalog_);
  } else {
    queue = std::make_unique<ClassicQueue>(context_, std::move(identity), declared);
  }
  queue->set_dispatch_order(slot.dispatch_order);
  return queue;
}

Queue& Queues::add_twin(QueueId id) { return *catalog_[id].twins.emplace_back(build(id)); }

void Queues::retire(Queue& queue) {
  QueueSlot& slot = catalog_[queue.id()];
  queue.dissolve(RemovalReason::lost);
  if (slot.queue.get() == &queue) std::swap(slot.queue, slot.twins.back());
  std::erase_if(slot.twins, [&](const auto& twin) { return twin.get() == &queue; });
  catalog_.changed();
}

Status Queues::reach(const Queue& queue) const {
  if (context_.gate == nullptr) return {};
  return context_.gate->reach(queue.id(), queue.resource());
}

Status Queues::catch_up(const Queue& queue) const {
  return context_.gate != nullptr ? context_.gate->catch_up(queue.id()) : Status();
}

/// A classic queue answers in turn with its other commands. The others do not use their logs.
Status Queues::prepare_to_count(const Queue& queue) const {
  if (queue.settings().type != QueueType::classic) return {};
  if (Status status = reach(queue); !status.ok()) return status;
  return catch_up(queue);
}

void Queues::configure(QueueSlot& slot) {
  QueueConfiguration configuration{
      effective_settings(slot.declaration, slot.policies, context_.settings.version)};
  if (const auto& exchange = configuration.settings.dead_letter_exchange) {
    configuration.dead_letter_exchange = catalog_.exchange_id(slot.vhost, *exchange);
  }
  if (const auto& key = configuration.settings.dead_letter_routing_key) {
    configuration.dead_letter_routing_key = context_.symbols.intern(*key);
  }
  for (Queue* version : slot.versions()) version->configure(configuration);
  if (context_.peers == nullptr) return;
  context_.peers->queue_configured(slot.queue->id(),
                                   context_.gate != nullptr ? context_.gate->node() : 0);
}

Result<Queue*> Queues::open(Caller caller, std::string_view name) const {
  const Queue* queue = catalog_.find_queue(caller.vhost, name);
  if (queue == nullptr) return not_found(catalog_[caller.vhost].queue(name));
  return open(caller, queue->id());
}

Result<Queue*> Queues::open(Caller caller, QueueId id) const {
  const QueueSlot& slot = catalog_[id];
  if (!slot.queue || slot.vhost != caller.vhost)
    return not_found(catalog_[caller.vhost].queue(slot.name));
  if (const Status status = check_access(slot, caller); !status.ok()) return status.refusal();
  if (const Status status = reach(*slot.queue); !status.ok()) return status.refusal();
  return slot.queue.get();
}

Result<std::uint64_t> Queues::purge(Caller caller, std::string_view name) {
  const Result<Queue*> queue = open(caller, name);
  if (!queue.ok()) return queue.refusal();
  if (const Status status = queue.value()->check_purge(); !status.ok()) return status.refusal();
  if (const Status status = catch_up(*queue.value()); !status.ok()) return status.refusal();
  return queue.value()->purge();
}

Result<std::uint64_t> Queues::remove(Caller caller, std::string_view name, bool if_unused,
                                     bool if_empty) {
  const Queue* queue = catalog_.find_queue(caller.vhost, without_line_breaks(name));
  if (queue == nullptr) return std::uint64_t{0};
  Status status = check_access(catalog_[queue->id()], caller);
  if (status.ok()) status = reach(*queue);
  if (status.ok()) status = catch_up(*queue);
  if (status.ok()) status = queue->check_deletion(if_unused, if_empty);
  if (!status.ok()) return status.refusal();
  const std::uint64_t count =
      queue->settings().type == QueueType::stream ? 0 : queue->ready_count();
  erase(queue->id());
  return count;
}

void Queues::erase(QueueId id, RemovalReason reason) {
  QueueSlot& slot = catalog_[id];
  if (!slot.queue) return;
  for (Queue* version : slot.versions()) version->dissolve(reason);
  if (context_.peers != nullptr) context_.peers->queue_deleted(id);
  slot.queue.reset();
  slot.twins.clear();
  if (slot.owner) owned_[*slot.owner].erase(id);
  slot.owner.reset();
  exchanges_.unbind_all(slot.inbound);
  catalog_.changed();
}

void Queues::erase_owned_by(ConnectionId connection, RemovalReason reason) {
  const auto owned = owned_.find(connection);
  if (owned == owned_.end()) return;
  while (!owned->second.empty()) erase(*owned->second.begin(), reason);
  owned_.erase(owned);
}

void Queues::erase_all(VhostId vhost) {
  for (const QueueId id : catalog_.existing_queues()) {
    if (catalog_[id].vhost == vhost) erase(id);
  }
}

void Queues::apply_policies(VhostId vhost) {
  for (const QueueId id : catalog_.existing_queues()) {
    QueueSlot& slot = catalog_[id];
    if (slot.vhost != vhost) continue;
    AppliedPolicies policies =
        catalog_[vhost].policies.applying_to(slot.name, slot.queue->settings().type);
    if (policies == slot.policies) continue;
    slot.policies = std::move(policies);
    configure(slot);
  }
}

Status Queues::set_default_type(VhostId vhost, std::string_view type) {
  if (const auto complaint = queue_type_rule().complaint({std::string(type)})) {
    return closing_nothing(refuse(ReplyCode::bad_request, "the default queue type {}", *complaint));
  }
  catalog_[vhost].default_queue_type = queue_type_named(type).value_or(QueueType::classic);
  return {};
}

void Queues::set_dispatch_order(QueueId id, DispatchOrder order) {
  QueueSlot& slot = catalog_[id];
  slot.dispatch_order = order;
  if (slot.queue) slot.queue->set_dispatch_order(order);
}

void Queues::restart() {
  for (const QueueId id : catalog_.existing_queues()) {
    if (catalog_[id].declaration.durable) {
      catalog_[id].queue->restart();
    } else {
      erase(id, RemovalReason::lost);
    }
  }
  if (context_.settings.version == Version::v3_13) exchanges_.erase_transient();
}

}  // namespace brokersim::engine
