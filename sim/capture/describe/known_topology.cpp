#include "sim/capture/describe/known_topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "sim/input/field_table.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/definitions/definitions_file.hpp"

namespace brokersim::capture {
namespace {

YamlNode declaration_of(const RoutingProbe::Queue& queue) {
  YamlNode declare;
  YamlNode& own = declare.add("queues", {}).add(queue.spec->id, {});
  own.add("exclusive", YamlNode::plain("true"));
  engine::Table arguments = queue.spec->declaration.arguments;
  std::erase_if(arguments, [](const auto& entry) { return entry.first == "x-queue-type"; });
  if (!arguments.empty()) own.add("arguments", to_node(arguments));
  YamlNode& bindings = declare.add("bindings", YamlNode::list());
  for (const engine::Binding* binding : queue.bindings) {
    YamlNode& item = bindings.children.emplace_back();
    item.add("source", YamlNode::string(binding->source));
    item.add("destination", YamlNode::string(queue.spec->id));
    if (!binding->routing_key.empty())
      item.add("routing_key", YamlNode::string(binding->routing_key));
    if (!binding->arguments.empty()) item.add("arguments", to_node(binding->arguments));
  }
  return declare;
}

/// A key that both topic patterns may match: the first, with its wildcards taken from the second.
std::string common_key(const std::string& first, const std::string& second) {
  std::vector<std::string_view> words = split(first, '.');
  const std::vector<std::string_view> other = split(second, '.');
  for (std::size_t i = 0; i < std::min(words.size(), other.size()); ++i) {
    if (words[i] == "*" || words[i] == "#") words[i] = other[i];
  }
  return example_key(fmt::format("{}", fmt::join(words, ".")));
}

}  // namespace

KnownTopology::KnownTopology(const Observations& observations, Description& description)
    : description_(description) {
  const SortedQueues sorted = sort_queues(observations);
  description.notes.insert(description.notes.end(), sorted.notes.begin(), sorted.notes.end());
  description.topology = sorted.shared_definitions;
  const DefinitionsFile file =
      DefinitionsFile::from_text(sorted.all_definitions, "definitions.json");
  description.vhost = file.scenario.topology.default_vhost;
  probe_ = std::make_unique<RoutingProbe>(file.scenario);

  for (const RoutingProbe::Queue& queue : probe_->queues()) {
    const ObjectName name{queue.spec->vhost, queue.spec->declaration.name};
    const engine::QueueSettings& settings = queue.settings;
    queues_[name] = description.queues.size();
    description.queues.push_back(
        {.id = queue.spec->id,
         .name = name,
         .dead_letter_queues = probe_->dead_letter_targets(queue),
         .sheds = settings.message_ttl_ms || settings.max_length || settings.max_length_bytes});
  }
  const auto has_priorities = [](const RoutingProbe::Queue& queue) {
    return queue.settings.max_priority.has_value();
  };
  if (std::ranges::any_of(probe_->queues(), has_priorities))
    description.notes.emplace_back(
        "The priorities of messages cannot be seen, so all have the same here.");
  for (const auto& [name, stand_in] : sorted.stand_ins) {
    const auto queue = queue_named(stand_in);
    if (!queue) continue;
    queues_[name] = *queue;
    description.queues[*queue].declaration = declaration_of(probe_->queues()[*queue]);
  }
  for (std::size_t i = 0; i < observations.queues.size(); ++i) {
    const auto queue = queue_named(observations.queues[i].id);
    if (!queue) continue;
    description.queues[*queue].observed.push_back(i);
    description.queues[*queue].is_stream = observations.queues[i].type == "stream";
  }
  for (const BindingSpec& spec : probe_->topology().bindings)
    bindings_[{spec.vhost, spec.binding.source}].push_back(&spec.binding);
}

std::optional<std::size_t> KnownTopology::queue_named(const ObjectName& name) const {
  const auto found = queues_.find(name);
  return found != queues_.end() ? std::optional(found->second) : std::nullopt;
}

Route KnownTopology::route_to(std::size_t queue) const {
  const ObjectName& name = description_.queues[queue].name;
  return {.exchange = {name.vhost, ""}, .routing_key = name.name, .queues = {queue}};
}

std::vector<const engine::Binding*> KnownTopology::bindings_behind(const ObjectName& exchange) {
  std::vector<const engine::Binding*> found;
  std::set<std::string> reached{exchange.name};
  std::deque<std::string> pending{exchange.name};
  const auto reach = [&](const std::string& name) {
    if (reached.insert(name).second) pending.push_back(name);
  };
  for (; !pending.empty(); pending.pop_front()) {
    const std::string& name = pending.front();
    for (const engine::Binding* binding : bindings_[{exchange.vhost, name}]) {
      found.push_back(binding);
      if (binding->destination_type == engine::DestinationType::exchange)
        reach(binding->destination);
    }
    if (const auto alternate = probe_->first_hop(exchange.vhost, name).alternate) reach(*alternate);
  }
  return found;
}

std::vector<Route> KnownTopology::routes_from(const ObjectName& exchange) {
  constexpr std::size_t kMostPairedBindings = 30;
  constexpr std::size_t kHashedKeysForBinding = 12;
  const engine::Hop first = probe_->first_hop(exchange.vhost, exchange.name);
  if (first.outcome == engine::Hop::Outcome::missing ||
      first.outcome == engine::Hop::Outcome::internal)
    return {};

  std::vector<Route> routes;
  std::set<std::vector<std::size_t>> reached;
  const auto try_message = [&](const std::string& key, const engine::Table& headers = {}) {
    std::vector<std::size_t> queues =
        probe_->route(exchange.vhost, exchange.name, key, headers).queues;
    std::ranges::sort(queues);
    if (!reached.insert(queues).second) return;
    routes.push_back(
        {exchange, key, headers.empty() ? YamlNode() : to_node(headers), std::move(queues)});
  };
  const std::vector<const engine::Binding*> bindings = bindings_behind(exchange);
  if (first.type == "x-consistent-hash") {
    for (std::size_t i = 1; i <= kHashedKeysForBinding * bindings.size(); ++i)
      try_message(fmt::format("key-{}", i));
  }
  for (const engine::Binding* binding : bindings) {
    const bool ignores_key =
        binding->source == exchange.name && (first.type == "fanout" || first.type == "headers");
    try_message(ignores_key ? "" : example_key(binding->routing_key), example_headers(*binding));
  }
  if (first.type == "topic" && bindings.size() <= kMostPairedBindings) {
    for (const engine::Binding* one : bindings) {
      for (const engine::Binding* other : bindings)
        try_message(common_key(one->routing_key, other->routing_key));
    }
  }
  try_message("unbound-key");
  return routes;
}

}  // namespace brokersim::capture
