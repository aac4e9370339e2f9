#include "engine/topology/exchanges.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/cluster/method_gate.hpp"
#include "engine/core/invariant.hpp"
#include "engine/statistics.hpp"
#include "engine/topology/equivalence.hpp"
#include "engine/topology/setting_keys.hpp"

namespace brokersim::engine {
namespace {

constexpr std::string_view kAlternateKey = "alternate-exchange";

Refusal default_exchange_is_fixed() {
  return refuse(ReplyCode::access_refused,
                on_wire("operation not permitted on the default exchange"),
                "the default exchange cannot be declared, deleted, bound or unbound");
}

Binding normalised(Binding binding) {
  binding.source = without_line_breaks(binding.source);
  binding.destination = without_line_breaks(binding.destination);
  std::ranges::stable_sort(binding.arguments, {}, &Table::value_type::first);
  return binding;
}

bool touches_default_exchange(const Binding& binding) {
  return binding.source.empty() ||
         (binding.destination_type == DestinationType::exchange && binding.destination.empty());
}

std::string identity_of(const Binding& binding) {
  return fmt::format("{} {} {} {}{}{}", static_cast<int>(binding.destination_type),
                     binding.destination.size(), binding.routing_key.size(), binding.destination,
                     binding.routing_key,
                     binding.arguments.empty() ? "" : erlang_term_of({binding.arguments}));
}

Status check_same_exchange(const ExchangeSlot& slot, const ExchangeDeclaration& again) {
  const ExchangeDeclaration& existing = slot.exchange->declaration;
  Equivalence equivalence(slot.resource());
  equivalence.compare("type", {existing.type}, {again.type});
  equivalence.compare("durable", {existing.durable}, {again.durable});
  equivalence.compare("auto_delete", {existing.auto_delete}, {again.auto_delete});
  equivalence.compare("internal", {existing.internal}, {again.internal});
  equivalence.compare_argument(kAlternateKey, existing.arguments, again.arguments);
  return equivalence.verdict();
}

}  // namespace

ReplyText locked_reply(const Resource& queue) {
  return on_wire(
      "cannot obtain exclusive access to locked {}. It could be originally declared on another "
      "connection or the exclusive property value does not match that of the original declaration.",
      queue.in_full());
}

Status check_access(const QueueSlot& slot, Caller caller) {
  if (!slot.owner || slot.owner == caller.connection) return {};
  return refuse(ReplyCode::resource_locked, locked_reply(slot.resource()),
                "queue '{}' is exclusive to another connection", slot.name);
}

VhostId Exchanges::vhost(std::string_view name, Keep keep) {
  const VhostId vhost = catalog_.vhost_id(name, keep);
  if (std::exchange(catalog_[vhost].exists, true)) return vhost;
  if (context_.statistics != nullptr) context_.statistics->of(vhost) = {};
  constexpr std::array<std::pair<const char*, const char*>, 6> kBuiltIn = {{
      {"", "direct"},
      {"amq.direct", "direct"},
      {"amq.fanout", "fanout"},
      {"amq.topic", "topic"},
      {"amq.headers", "headers"},
      {"amq.match", "headers"},
  }};
  for (const auto& [exchange, type] : kBuiltIn) {
    create(vhost, {.name = exchange, .type = type, .durable = true});
  }
  create(vhost, {.name = "amq.rabbitmq.trace", .type = "topic", .durable = true, .internal = true});
  return vhost;
}

Status Exchanges::declare(VhostId vhost, ExchangeDeclaration declaration) {
  const ExchangeTypes& types = context_.settings.exchange_types;
  declaration.name = without_line_breaks(declaration.name);
  const std::string& name = declaration.name;
  if (!declaration.passive && !types.make(declaration.type)) {
    return refuse(ReplyCode::precondition_failed,
                  on_wire("unknown exchange type '{}'", declaration.type),
                  "exchange '{}': the type '{}' is not one of {}", name, declaration.type,
                  fmt::join(types.names(), ", "));
  }
  if (name.empty()) return default_exchange_is_fixed();
  if (const auto existing = catalog_.find_exchange(vhost, name)) {
    if (declaration.passive) return {};
    return check_same_exchange(catalog_[*existing], declaration);
  }
  if (declaration.passive) return not_found(catalog_[vhost].exchange(name));
  if (name.starts_with("amq.")) return reserved_name(catalog_[vhost].exchange(name));
  if (Status status = consent_to_change(context_); !status.ok()) return status;
  return create(vhost, declaration);
}

Status Exchanges::create(VhostId vhost, const ExchangeDeclaration& declaration) {
  const ExchangeTypes& types = context_.settings.exchange_types;
  std::unique_ptr<ExchangeType> rule = types.make(declaration.type);
  invariant(rule != nullptr, "a broker has the standard exchange types");
  std::optional<std::string> complaint = rule->configure(declaration.arguments, types);
  std::string reply = complaint ? rule->declaration_reply(declaration.arguments) : "";
  const Field* alternate = find(declaration.arguments, kAlternateKey);
  if (alternate != nullptr && FieldRule::text().complaint(*alternate)) {
    complaint = "alternate-exchange must be a string, not " + to_text(*alternate);
    reply =
        invalid_exchange_name(kAlternateKey, catalog_[vhost].exchange(declaration.name), *alternate)
            .text;
  }
  if (complaint) {
    return refuse(ReplyCode::precondition_failed, ReplyText{reply.empty() ? *complaint : reply},
                  "exchange '{}': {}", declaration.name, *complaint);
  }
  const ExchangeId id = catalog_.exchange_id(vhost, declaration.name);
  ExchangeSlot& slot = catalog_[id];
  if (context_.statistics != nullptr) context_.statistics->of(id) = {};
  slot.exchange = std::make_unique<Exchange>();
  slot.exchange->declaration = declaration;
  slot.exchange->rule = std::move(rule);
  find_alternate(slot);
  if (const auto& tell = context_.settings.on_new_exchange) tell(id, slot.vhost_name, declaration);
  return {};
}

void Exchanges::find_alternate(ExchangeSlot& slot) {
  Exchange& exchange = *slot.exchange;
  const Table policy = catalog_[slot.vhost].policies.applying_to(slot.name, {}).definition();
  const auto* name = find_as<std::string>(exchange.declaration.arguments, kAlternateKey);
  if (name == nullptr) name = find_as<std::string>(policy, kAlternateKey);
  exchange.alternate.reset();
  if (name != nullptr && !slot.name.empty()) {
    exchange.alternate = catalog_.exchange_id(slot.vhost, *name);
  }
  catalog_.changed();
}

void Exchanges::apply_policies(VhostId vhost) {
  std::vector<ExchangeId> ids;
  for (const auto& [name, id] : catalog_[vhost].exchanges) ids.push_back(id);
  std::ranges::sort(ids);
  for (const ExchangeId id : ids) {
    if (catalog_[id].exchange) find_alternate(catalog_[id]);
  }
}

Status Exchanges::remove(VhostId vhost, std::string_view name, bool if_unused) {
  const std::string plain = without_line_breaks(name);
  if (plain.empty()) return default_exchange_is_fixed();
  if (plain.starts_with("amq.")) {
    return refuse(
        ReplyCode::access_refused,
        on_wire("deletion of system {} not allowed", catalog_[vhost].exchange(plain).in_full()),
        "exchange '{}': the prefix amq. is reserved", plain);
  }
  const auto id = catalog_.find_exchange(vhost, plain);
  if (!id) return {};
  if (if_unused && !catalog_[*id].exchange->bindings.empty()) {
    return refuse(ReplyCode::precondition_failed,
                  on_wire("{} in use", catalog_[*id].resource().in_full()),
                  "exchange '{}' has bindings", plain);
  }
  erase(*id);
  delete_abandoned();
  return {};
}

void Exchanges::erase_transient() {
  for (std::uint32_t index = 0; index < catalog_.exchange_count(); ++index) {
    const auto& exchange = catalog_[ExchangeId{index}].exchange;
    if (exchange && !exchange->declaration.durable) erase(ExchangeId{index});
  }
  delete_abandoned();
}

void Exchanges::erase_all(VhostId vhost) {
  for (const auto& [name, id] : catalog_[vhost].exchanges) erase(id);
  delete_abandoned();
}

void Exchanges::erase(ExchangeId id) {
  std::unique_ptr<Exchange>& exchange = catalog_[id].exchange;
  if (!exchange) return;
  while (!exchange->inbound.empty()) cut(*exchange->inbound.front());
  for (auto& [identity, binding] : exchange->bindings) inbound_of(binding).erase(binding);
  exchange.reset();
  catalog_.changed();
}

Status Exchanges::bind(Caller caller, const Binding& requested) {
  BoundRoute binding{normalised(requested)};
  if (touches_default_exchange(binding)) return default_exchange_is_fixed();
  const auto source = catalog_.find_exchange(caller.vhost, binding.source);
  if (!source) return not_found(catalog_[caller.vhost].exchange(binding.source));
  binding.source_id = *source;

  if (binding.destination_type == DestinationType::queue) {
    const Queue* queue = catalog_.find_queue(caller.vhost, binding.destination);
    if (queue == nullptr) return not_found(catalog_[caller.vhost].queue(binding.destination));
    binding.queue = queue->id();
  } else if (const auto destination = catalog_.find_exchange(caller.vhost, binding.destination)) {
    binding.exchange = *destination;
  } else {
    return not_found(catalog_[caller.vhost].exchange(binding.destination));
  }

  Exchange& exchange = *catalog_[*source].exchange;
  std::optional<std::string> complaint = exchange.rule->check(binding);
  std::string reply = complaint ? exchange.rule->binding_reply(binding) : "";
  const Queue* target =
      binding.queue != kNone<QueueId> ? catalog_[binding.queue].queue.get() : nullptr;
  if (exchange.rule->picks_one_local_queue() &&
      (target == nullptr || target->settings().type != QueueType::classic)) {
    complaint = "this type of exchange can be bound only to a classic queue";
    reply = target == nullptr
                ? "Destination not found"
                : fmt::format("Queue type rabbit_{}_queue not valid for this exchange type",
                              name_of(target->settings().type));
  }
  if (complaint) {
    return refuse(ReplyCode::precondition_failed, ReplyText{reply.empty() ? *complaint : reply},
                  "binding from '{}' to '{}': {}", binding.source, binding.destination, *complaint);
  }
  if (binding.destination_type == DestinationType::queue) {
    if (Status status = check_access(catalog_[binding.queue], caller); !status.ok()) return status;
  }

  if (Status status = consent_to_change(context_); !status.ok()) return status;
  binding.serial = context_.next_serial();
  std::string identity = identity_of(binding);
  const auto [place, added] =
      exchange.bindings.try_emplace(std::move(identity), std::move(binding));
  if (added) {
    inbound_of(place->second).push_back(place->second);
    exchange.rule->add(place->second);
    catalog_.changed();
  }
  return {};
}

Status Exchanges::unbind(Caller caller, const Binding& requested) {
  const Binding binding = normalised(requested);
  if (touches_default_exchange(binding)) return default_exchange_is_fixed();
  const auto source = catalog_.find_exchange(caller.vhost, binding.source);
  if (!source) return {};
  auto& bindings = catalog_[*source].exchange->bindings;
  const auto bound = bindings.find(identity_of(binding));
  if (bound == bindings.end()) return {};
  if (binding.destination_type == DestinationType::queue) {
    Status status = check_access(catalog_[bound->second.queue], caller);
    if (!status.ok()) return status;
  }
  cut(bound->second);
  delete_abandoned();
  return {};
}

void Exchanges::unbind_all(InboundBindings& inbound) {
  while (!inbound.empty()) cut(*inbound.front());
  delete_abandoned();
}

void Exchanges::cut(BoundRoute& binding) {
  const ExchangeId source = binding.source_id;
  Exchange& exchange = *catalog_[source].exchange;
  exchange.rule->remove(binding);
  inbound_of(binding).erase(binding);
  exchange.bindings.erase(identity_of(binding));
  if (exchange.declaration.auto_delete && exchange.bindings.empty()) abandoned_.push_back(source);
  catalog_.changed();
}

void Exchanges::delete_abandoned() {
  while (!abandoned_.empty()) {
    const ExchangeId id = abandoned_.back();
    abandoned_.pop_back();
    erase(id);
  }
}

InboundBindings& Exchanges::inbound_of(const BoundRoute& binding) {
  if (binding.destination_type == DestinationType::queue) return catalog_[binding.queue].inbound;
  return catalog_[binding.exchange].exchange->inbound;
}

}  // namespace brokersim::engine
