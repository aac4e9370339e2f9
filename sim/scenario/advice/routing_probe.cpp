#include "sim/scenario/advice/routing_probe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "sim/input/text.hpp"
#include "sim/scenario/declare_topology.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim {

std::vector<const ConsumerSpec*> RoutingProbe::Queue::group_of(const ConsumerSpec& reader) const {
  std::vector<const ConsumerSpec*> group = consumers;
  std::erase_if(group, [&](const ConsumerSpec* other) { return !share_streams(reader, *other); });
  return group;
}

RoutingProbe::RoutingProbe(const Scenario& scenario)
    : topology_(whole_topology(scenario)), scratch_{scenario.broker.version} {
  engine::Broker& broker = scratch_.broker;
  declare_topology(broker, topology_);

  std::map<std::string, std::size_t> by_id;
  for (const QueueSpec& spec : topology_.queues) {
    const engine::QueueId id = broker.queue_id(broker.vhost(spec.vhost), spec.declaration.name);
    if (!indices_.emplace(id, queues_.size()).second) continue;
    by_id.emplace(spec.id, queues_.size());
    queues_.push_back({&spec, broker.settings_of(id).value_or(engine::QueueSettings{})});
  }
  for (const auto& [vhost, binding, origin] : topology_.bindings) {
    if (binding.destination_type != engine::DestinationType::queue) continue;
    const engine::QueueId id = broker.queue_id(broker.vhost(vhost), binding.destination);
    queues_[indices_.at(id)].bindings.push_back(&binding);
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    for (const std::string& id : consumer.queues)
      queues_[by_id.at(id)].consumers.push_back(&consumer);
  }
  for (const RelaySpec& relay : scenario.relays) {
    queues_[by_id.at(relay.source_queue_id)].relays.push_back(&relay);
  }
}

RoutingProbe::Route RoutingProbe::route(const std::string& vhost, const std::string& exchange,
                                        const std::string& key, const engine::Table& headers) {
  engine::Broker& broker = scratch_.broker;
  engine::Message message{.exchange = broker.exchange_id(broker.vhost(vhost), exchange),
                          .routing_key = broker.intern(key)};
  if (!headers.empty())
    message.properties = std::make_shared<engine::Properties>(engine::Properties{headers});
  if (const auto* delay = engine::find_as<std::int64_t>(headers, "x-delay"))
    message.delay_ms = *delay;

  engine::RouteExplanation explanation = broker.explain_route(message);
  Route result{std::move(explanation.hops)};
  for (const engine::QueueId queue : explanation.queues)
    result.queues.push_back(indices_.at(queue));
  return result;
}

engine::Hop RoutingProbe::first_hop(const std::string& vhost, const std::string& exchange,
                                    const std::string& key) {
  return std::move(route(vhost, exchange, key).hops.front());
}

std::vector<std::size_t> RoutingProbe::dead_letter_targets(const Queue& queue) {
  if (!queue.settings.dead_letter_exchange) return {};
  return targets_from(queue, queue.spec->vhost, *queue.settings.dead_letter_exchange,
                      queue.settings.dead_letter_routing_key);
}

std::vector<std::size_t> RoutingProbe::relay_targets(const Queue& queue) {
  const std::string own_exchange = queue.bindings.empty() ? "" : queue.bindings.front()->source;
  std::vector<std::size_t> targets;
  for (const RelaySpec* relay : queue.relays) {
    const RelayEnd& to = relay->destination;
    std::ranges::copy(
        targets_from(queue, to.client.vhost, to.exchange.value_or(own_exchange), to.routing_key),
        std::back_inserter(targets));
  }
  return targets;
}

std::vector<std::size_t> RoutingProbe::targets_from(const Queue& queue, const std::string& vhost,
                                                    const std::string& exchange,
                                                    const std::optional<std::string>& key) {
  constexpr std::size_t kMostKeysTried = 20;
  std::set<std::string> keys;
  if (key) {
    keys.insert(*key);
  } else if (queue.bindings.empty()) {
    keys.insert(queue.spec->declaration.name);
  } else {
    for (const engine::Binding* binding : queue.bindings) {
      if (keys.size() < kMostKeysTried) keys.insert(example_key(binding->routing_key));
    }
  }
  std::set<std::size_t> targets;
  for (const std::string& one : keys) {
    const Route way = route(vhost, exchange, one);
    targets.insert(way.queues.begin(), way.queues.end());
  }
  return {targets.begin(), targets.end()};
}

std::string example_key(const std::string& binding_key) {
  std::vector<std::string_view> words = split(binding_key, '.');
  std::ranges::replace_if(
      words, [](std::string_view word) { return word == "*" || word == "#"; },
      std::string_view("x"));
  return fmt::format("{}", fmt::join(words, "."));
}

engine::Table example_headers(const engine::Binding& binding) {
  engine::Table headers = binding.arguments;
  std::erase_if(headers, [](const auto& entry) { return entry.first.starts_with("x-"); });
  return headers;
}

}  // namespace brokersim
