#include "bench/live/run/topology_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/model/inventory.hpp"

namespace brokersim::live {
namespace {

/// Time for the declarations before a run, and for counting the queues after it.
constexpr Duration kExpiryMargin = kMinute;
constexpr Duration kExpiryForEachQueue = 100 * kMillisecond;

bool is_deleted_by_timeline(const Scenario& scenario, const std::string& id) {
  return std::ranges::any_of(scenario.timeline, [&](const TimelineEntry& entry) {
    const auto* operation = std::get_if<QueueOperation>(&entry.action);
    return operation != nullptr && operation->kind == QueueOperation::Kind::remove &&
           std::ranges::count(operation->queues, id) > 0;
  });
}

/// The topologies that the scenario and its clients declare.
std::vector<const Topology*> topologies_of(const Scenario& scenario) {
  std::vector<const Topology*> all{&scenario.topology};
  const auto add = [&](const ClientSpec& client) {
    if (client.declare) all.push_back(&client.declare->topology);
  };
  for (const ProducerSpec& producer : scenario.producers) add(producer.client);
  for (const ConsumerSpec& consumer : scenario.consumers) add(consumer.client);
  return all;
}

std::optional<std::string> text_argument(const engine::Table& table, const std::string& key) {
  const auto* text = engine::find_as<std::string>(table, key);
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

/// Whether any consistent-hash exchange hashes that property or, with none, the routing key.
bool hashes(const Scenario& scenario, const std::optional<std::string>& property) {
  return std::ranges::any_of(Inventory(scenario).exchanges(), [&](const ExchangeSpec& exchange) {
    const engine::Table& arguments = exchange.declaration.arguments;
    const std::string& type = exchange.declaration.type;
    return (type == "x-delayed-message" ? text_argument(arguments, "x-delayed-type") : type) ==
               "x-consistent-hash" &&
           !text_argument(arguments, "hash-header") &&
           text_argument(arguments, "hash-property") == property;
  });
}

/// `prefix` is "x-" for arguments, and empty for a policy.
bool dead_letters_to_default_exchange_without_key(const engine::Table& table,
                                                  const std::string& prefix) {
  return text_argument(table, prefix + "dead-letter-exchange") == "" &&
         !text_argument(table, prefix + "dead-letter-routing-key");
}

/// For a declaration that the local broker refused, as it does one that conflicts with an earlier
/// one. The real broker should refuse it too, but its names must be the run's own in any case.
engine::QueueSettings settings_as_given(const engine::Table& arguments) {
  engine::QueueSettings settings;
  if (text_argument(arguments, "x-queue-type") == "quorum")
    settings.type = engine::QueueType::quorum;
  if (text_argument(arguments, "x-queue-type") == "stream")
    settings.type = engine::QueueType::stream;
  if (const auto* expires = engine::find_as<std::int64_t>(arguments, "x-expires")) {
    settings.expires_ms = *expires;
  }
  const auto overflow = text_argument(arguments, "x-overflow");
  if (overflow == "reject-publish") settings.overflow = engine::Overflow::reject_publish;
  if (overflow == "reject-publish-dlx") settings.overflow = engine::Overflow::reject_publish_dlx;
  settings.dead_letter_exchange = text_argument(arguments, "x-dead-letter-exchange");
  settings.dead_letter_routing_key = text_argument(arguments, "x-dead-letter-routing-key");
  return settings;
}

}  // namespace

TopologyPlan::TopologyPlan(const Scenario& scenario)
    : scenario_(scenario),
      names_(scenario.topology.vhosts, hashes(scenario, std::nullopt)),
      hashes_message_ids_(hashes(scenario, "message_id")),
      expiry_(scenario.duration + kExpiryMargin +
              static_cast<Duration>(scenario.topology.queues.size()) * kExpiryForEachQueue),
      local_broker_{scenario.broker.version} {
  Mistakes mistakes;
  Declarer(local_broker()).declare_all(scenario.topology, mistakes);
  mistakes.throw_if_any();
  if (!scenario.simulates_nodes) find_auto_deleted_exchanges();
  find_default_exchange_users();
}

// No argument can unset a policy's dead-letter-routing-key. At the default exchange, that key would
// name a queue of somebody else, so a queue without a key of its own gets a copy of that exchange.
void TopologyPlan::find_default_exchange_users() {
  for (const Topology* topology : topologies_of(scenario_)) {
    for (const QueueSpec& queue : topology->queues) {
      if (names_.has_bare_keys() ||
          dead_letters_to_default_exchange_without_key(queue.declaration.arguments, "x-")) {
        default_exchange_users_.insert(queue.vhost);
      }
    }
    for (const PolicySpec& policy : topology->policies) {
      if (dead_letters_to_default_exchange_without_key(policy.policy.definition, "")) {
        default_exchange_users_.insert(policy.vhost);
      }
    }
  }
}

// An exchange cannot expire, so auto-delete is what removes it after a killed run. That is safe to
// ask for only if one of its bindings lasts the whole run.
void TopologyPlan::find_auto_deleted_exchanges() {
  std::set<Key> lasting;
  for (const QueueSpec& queue : scenario_.topology.queues) {
    const std::string& name = queue.declaration.name;
    const auto settings = local_broker().settings_of(
        local_broker().queue_id(local_broker().vhost(queue.vhost), name));
    if (settings && !settings->auto_delete && !settings->expires_ms &&
        !is_deleted_by_timeline(scenario_, queue.id)) {
      lasting.emplace(queue.vhost, name);
      auto_deleted_.emplace(queue.vhost, "");
    }
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [vhost, binding, origin] : scenario_.topology.bindings) {
      const bool is_to_queue = binding.destination_type == engine::DestinationType::queue;
      if ((is_to_queue ? lasting : auto_deleted_).contains({vhost, binding.destination})) {
        has_grown |= auto_deleted_.emplace(vhost, binding.source).second;
      }
    }
  }
}

std::vector<Declaration> TopologyPlan::initial_declarations() {
  for (const ProducerSpec& producer : scenario_.producers) {
    mention_exchange(producer.client.vhost, producer.message.exchange);
  }
  for (const ConsumerSpec& consumer : scenario_.consumers) {
    const std::string& vhost = consumer.client.vhost;
    for (const MessageSpec& child : consumer.publishes) mention_exchange(vhost, child.exchange);
    if (consumer.retry && consumer.retry->via)
      mention_exchange(vhost, consumer.retry->via->exchange);
    if (consumer.give_up) mention_exchange(vhost, consumer.give_up->park.exchange);
  }
  for (const Topology* topology : topologies_of(scenario_)) {
    for (const ExchangeSpec& exchange : topology->exchanges) {
      exchanges_.insert(names_.real(exchange.vhost, exchange.declaration.name));
    }
  }
  std::vector<Declaration> all;
  for (const std::string& vhost : default_exchange_users_) {
    all.push_back(declare_default_exchange_copy(vhost));
  }
  std::ranges::move(declarations(scenario_.topology), std::back_inserter(all));
  initial_built_ins_ = std::exchange(built_ins_to_copy_, {});
  return all;
}

std::vector<Declaration> TopologyPlan::declarations(const Topology& topology) {
  ++revision_;
  std::vector<Declaration> own;
  for (const ExchangeSpec& exchange : topology.exchanges) own.push_back(declare(exchange));
  for (const QueueSpec& queue : topology.queues) {
    own.push_back(declare(queue));
    if (!default_exchange_users_.contains(queue.vhost)) continue;
    const std::string name = names_.real(queue.vhost, queue.declaration.name);
    own.push_back(
        {method::bind({.source = names_.default_exchange_copy(queue.vhost),
                       .destination = name,
                       .routing_key = names_.real_key(queue.vhost, queue.declaration.name)}),
         "the binding of the queue " + queue.id});
  }
  for (const BindingSpec& binding : topology.bindings) own.push_back(declare(binding));

  std::vector<Declaration> all;
  for (const auto& [vhost, name] : built_ins_to_copy_) {
    const engine::ExchangeId id = local_broker().exchange_id(local_broker().vhost(vhost), name);
    const std::string type = local_broker().explain_route({.exchange = id}).hops.front().type;
    if (type.empty()) continue;
    all.push_back(
        declare(ExchangeSpec{name, vhost, {.name = name, .type = type, .durable = true}}));
  }
  std::ranges::move(own, std::back_inserter(all));
  return all;
}

std::string TopologyPlan::mention_exchange(const std::string& vhost, const std::string& name) {
  if (name.starts_with("amq.") && !initial_built_ins_.contains({vhost, name})) {
    built_ins_to_copy_.emplace(vhost, name);
  }
  if (name.empty() && names_.has_bare_keys()) default_exchange_users_.insert(vhost);
  return names_.real_exchange(vhost, name);
}

Declaration TopologyPlan::declare(const ExchangeSpec& spec) {
  engine::ExchangeDeclaration real = spec.declaration;
  declarer(spec.vhost).declare(spec);
  const engine::ExchangeId id =
      local_broker().exchange_id(local_broker().vhost(spec.vhost), real.name);
  auto alternate = text_argument(real.arguments, "alternate-exchange");
  if (!alternate) alternate = local_broker().explain_route({.exchange = id}).hops.front().alternate;
  // The argument overrides any policy's alternate exchange. As an alternate, the default exchange
  // routes nothing.
  engine::set(real.arguments, "alternate-exchange",
              {alternate && !alternate->empty() ? mention_exchange(spec.vhost, *alternate)
                                                : names_.missing_exchange()});
  real.auto_delete |= auto_deleted_.contains({spec.vhost, real.name});
  real.name = names_.real(spec.vhost, real.name);
  exchanges_.insert(real.name);
  return {method::declare(real), "the exchange " + spec.id};
}

Declaration TopologyPlan::declare_default_exchange_copy(const std::string& vhost) {
  engine::ExchangeDeclaration real{
      .name = names_.default_exchange_copy(vhost), .type = "direct", .durable = true};
  real.auto_delete = auto_deleted_.contains({vhost, ""});
  real.internal = !names_.has_bare_keys();
  engine::set(real.arguments, "alternate-exchange", {names_.missing_exchange()});
  exchanges_.insert(real.name);
  return {method::declare(real), "a copy of the default exchange"};
}

Declaration TopologyPlan::declare(const QueueSpec& spec) {
  engine::QueueDeclaration real = spec.declaration;
  const bool is_accepted = declarer(spec.vhost).declare(spec).ok();
  const engine::QueueId id = local_broker().queue_id(local_broker().vhost(spec.vhost), real.name);
  const auto resolved = local_broker().settings_of(id);
  const engine::QueueSettings settings =
      is_accepted && resolved ? *resolved : settings_as_given(real.arguments);
  real.arguments =
      real_queue_arguments(real.arguments, settings, environment_of(spec.vhost, settings));
  real.name = names_.real(spec.vhost, real.name);
  if (!real.exclusive) queues_.insert(real.name);
  const NodeId node = scenario_.simulates_nodes ? place(spec, settings, real.arguments) : NodeId{0};
  return {method::declare(real), "the queue " + spec.id, node};
}

// A client that declares a queue again must give the same arguments, so the first `node` counts.
NodeId TopologyPlan::place(const QueueSpec& spec, const engine::QueueSettings& settings,
                           engine::Table& arguments) const {
  const std::vector<QueueSpec>& queues = scenario_.topology.queues;
  const auto first = std::ranges::find_if(queues, [&](const QueueSpec& other) {
    return other.vhost == spec.vhost && other.declaration.name == spec.declaration.name;
  });
  const std::optional<NodeId> node = first != queues.end() ? first->node : std::nullopt;
  const bool is_local = node || settings.placement.locator == engine::Locator::client_local;
  engine::set(arguments, "x-queue-leader-locator",
              {std::string(is_local ? "client-local" : "balanced")});
  if (settings.type == engine::QueueType::quorum) {
    engine::set(arguments, "x-quorum-initial-group-size", {settings.placement.group_size});
  }
  return node.value_or(0);
}

QueueEnvironment TopologyPlan::environment_of(const std::string& vhost,
                                              const engine::QueueSettings& settings) {
  QueueEnvironment environment{scenario_.broker.version, real_version_, expiry_,
                               names_.missing_exchange()};
  const auto& exchange = settings.dead_letter_exchange;
  const auto& key = settings.dead_letter_routing_key;
  if (key) environment.dead_letter_routing_key = names_.real_key(vhost, *key);
  if (!exchange) return environment;
  environment.dead_letter_exchange = exchange->empty() && !key ? names_.default_exchange_copy(vhost)
                                                               : mention_exchange(vhost, *exchange);
  return environment;
}

Declaration TopologyPlan::declare(const BindingSpec& spec) {
  engine::Binding real = spec.binding;
  declarer(spec.vhost).declare(spec);
  const engine::ExchangeId source =
      local_broker().exchange_id(local_broker().vhost(spec.vhost), real.source);
  const std::string type = local_broker().explain_route({.exchange = source}).hops.front().type;
  const auto delayed = std::ranges::find_if(scenario_.topology.exchanges, [&](const auto& one) {
    return type == "x-delayed-message" && one.vhost == spec.vhost &&
           one.declaration.name == real.source;
  });
  const std::string* inner =
      delayed == scenario_.topology.exchanges.end()
          ? nullptr
          : engine::find_as<std::string>(delayed->declaration.arguments, "x-delayed-type");
  // A hash exchange reads the key as a weight, and a local random one needs it to be empty.
  const std::string& routing = inner != nullptr ? *inner : type;
  if (routing != "x-consistent-hash" && routing != "x-local-random") {
    real.routing_key = names_.real_key(spec.vhost, real.routing_key);
  }
  real.source = mention_exchange(spec.vhost, real.source);
  real.destination = real.destination_type == engine::DestinationType::queue
                         ? names_.real(spec.vhost, real.destination)
                         : mention_exchange(spec.vhost, real.destination);
  return {method::bind(real),
          fmt::format("the binding from {} to {}", spec.binding.source, spec.binding.destination)};
}

engine::QueueDeclaration TopologyPlan::reply_queue() {
  return {.name = fmt::format("{}-replies.{}", names_.prefix(), ++last_name_number_),
          .exclusive = true,
          .auto_delete = true,
          .arguments = real_queue_arguments({}, {}, environment_of("", {}))};
}

engine::QueueDeclaration TopologyPlan::test_queue(
    const std::string& like, const engine::QueueSettings& settings,
    const std::optional<std::string>& dead_letter_exchange) {
  const QueueEnvironment environment{real_version_, real_version_, expiry_,
                                     dead_letter_exchange.value_or(names_.missing_exchange())};
  const std::string name = fmt::format("{}-t{}.{}", names_.prefix(), ++last_name_number_, like);
  queues_.insert(name);
  return {
      .name = name, .durable = true, .arguments = real_queue_arguments({}, settings, environment)};
}

std::string TopologyPlan::test_exchange() {
  return *exchanges_.insert(fmt::format("{}-t{}", names_.prefix(), ++last_name_number_)).first;
}

void TopologyPlan::remove_queue(const std::string& vhost, const std::string& name) {
  ++revision_;
  local_broker().force_delete(local_broker().queue_id(local_broker().vhost(vhost), name));
}

Declarer& TopologyPlan::declarer(const std::string& vhost) {
  return declarers_.try_emplace(vhost, local_broker()).first->second;
}

}  // namespace brokersim::live
