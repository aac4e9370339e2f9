#include "bench/live/run/topology_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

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

const char* overflow_name(engine::Overflow overflow) {
  return overflow == engine::Overflow::reject_publish ? "reject-publish" : "reject-publish-dlx";
}

}  // namespace

TopologyPlan::TopologyPlan(const Scenario& scenario)
    : scenario_(scenario),
      names_(scenario.topology.vhosts),
      expiry_(scenario.duration + kExpiryMargin +
              static_cast<Duration>(scenario.topology.queues.size()) * kExpiryForEachQueue),
      local_broker_{scenario.broker.version} {
  Mistakes mistakes;
  Declarer(local_broker()).declare_all(scenario.topology, mistakes);
  mistakes.throw_if_any();
  find_auto_deleted_exchanges();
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
  std::vector<Declaration> all = declarations(scenario_.topology);
  initial_built_ins_ = std::exchange(built_ins_to_copy_, {});
  return all;
}

std::vector<Declaration> TopologyPlan::declarations(const Topology& topology) {
  ++revision_;
  std::vector<Declaration> own;
  for (const ExchangeSpec& exchange : topology.exchanges) own.push_back(declare(exchange));
  for (const QueueSpec& queue : topology.queues) own.push_back(declare(queue));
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
  return names_.real_exchange(vhost, name);
}

Declaration TopologyPlan::declare(const ExchangeSpec& spec) {
  engine::ExchangeDeclaration real = spec.declaration;
  declarer(spec.vhost).declare(spec);
  const engine::ExchangeId id =
      local_broker().exchange_id(local_broker().vhost(spec.vhost), real.name);
  if (const auto alternate =
          local_broker().explain_route({.exchange = id}).hops.front().alternate) {
    engine::set(real.arguments, "alternate-exchange", {mention_exchange(spec.vhost, *alternate)});
  }
  real.auto_delete |= auto_deleted_.contains({spec.vhost, real.name});
  real.name = names_.real(spec.vhost, real.name);
  exchanges_.insert(real.name);
  return {method::declare(std::move(real)), "the exchange " + spec.id};
}

Declaration TopologyPlan::declare(const QueueSpec& spec) {
  engine::QueueDeclaration real = spec.declaration;
  declarer(spec.vhost).declare(spec);
  const engine::QueueId id = local_broker().queue_id(local_broker().vhost(spec.vhost), real.name);
  real.arguments =
      arguments_for(spec, local_broker().settings_of(id).value_or(engine::QueueSettings{}));
  real.name = names_.real(spec.vhost, real.name);
  if (!real.exclusive) queues_.insert(real.name);
  return {method::declare(std::move(real)), "the queue " + spec.id};
}

engine::Table TopologyPlan::arguments_for(const QueueSpec& spec,
                                          const engine::QueueSettings& settings) {
  engine::Table arguments = spec.declaration.arguments;
  const auto put = [&](const char* key, const std::optional<std::int64_t>& value) {
    if (value) engine::set(arguments, key, {*value});
  };
  const auto put_text = [&](const char* key, std::string text) {
    engine::set(arguments, key, {std::move(text)});
  };
  const bool is_quorum = settings.type == engine::QueueType::quorum;
  put_text("x-queue-type", is_quorum ? "quorum" : "classic");
  put("x-expires", std::min(settings.expires_ms.value_or(kNever), expiry_ / kMillisecond));
  put("x-message-ttl", settings.message_ttl_ms);
  put("x-max-length", settings.max_length);
  put("x-max-length-bytes", settings.max_length_bytes);
  put("x-consumer-timeout", settings.consumer_timeout_ms);
  if (settings.overflow != engine::Overflow::drop_head) {
    put_text("x-overflow", overflow_name(settings.overflow));
  }
  if (is_quorum && (settings.policy || settings.operator_policy)) {
    put("x-delivery-limit", settings.delivery_limit.value_or(-1));
  }
  if (const auto& exchange = settings.dead_letter_exchange) {
    put_text("x-dead-letter-exchange", mention_exchange(spec.vhost, *exchange));
    if (const auto& key = settings.dead_letter_routing_key) {
      put_text("x-dead-letter-routing-key", names_.real(spec.vhost, *key));
    }
    if (settings.dead_letters_at_least_once) put_text("x-dead-letter-strategy", "at-least-once");
  }
  return arguments;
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
  // There the key is a weight.
  if ((inner != nullptr ? *inner : type) != "x-consistent-hash") {
    real.routing_key = names_.real(spec.vhost, real.routing_key);
  }
  real.source = mention_exchange(spec.vhost, real.source);
  real.destination = real.destination_type == engine::DestinationType::queue
                         ? names_.real(spec.vhost, real.destination)
                         : mention_exchange(spec.vhost, real.destination);
  return {method::bind(std::move(real)),
          fmt::format("the binding from {} to {}", spec.binding.source, spec.binding.destination)};
}

engine::QueueDeclaration TopologyPlan::reply_queue() {
  return {.name = fmt::format("{}-replies.{}", names_.prefix(), ++reply_queues_),
          .exclusive = true,
          .auto_delete = true};
}

void TopologyPlan::remove_queue(const std::string& vhost, const std::string& name) {
  ++revision_;
  local_broker().force_delete(local_broker().queue_id(local_broker().vhost(vhost), name));
}

Declarer& TopologyPlan::declarer(const std::string& vhost) {
  return declarers_.try_emplace(vhost, local_broker()).first->second;
}

}  // namespace brokersim::live
