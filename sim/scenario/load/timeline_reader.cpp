#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/load/cluster_reader.hpp"
#include "sim/scenario/load/readers.hpp"
#include "sim/scenario/load/site_reader.hpp"

namespace brokersim {
namespace {

constexpr std::array kActions{"crash", "stop",  "freeze",    "power_off", "partition",
                              "alarm", "drain", "rebalance", "purge",     "delete",
                              "set",   "cut",   "start"};

/// The positions in `paths` of what a path, a wildcard or a list of them names.
std::vector<std::size_t> match_targets(const YamlNode& action,
                                       const std::vector<std::string>& paths) {
  std::vector<std::size_t> matches;
  for (const YamlNode& item : action.is_list() ? action.children : std::vector{action}) {
    const std::string path = as_text(item);
    const bool is_wildcard = path.ends_with(".*") && path.find('.') == path.size() - 2;
    bool is_found = false;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (is_wildcard ? !paths[i].starts_with(path.substr(0, path.size() - 1)) : paths[i] != path)
        continue;
      is_found = true;
      if (std::ranges::count(matches, i) == 0) matches.push_back(i);
    }
    if (!is_found)
      throw item.error(in_quotes(path) + " matches nothing that it can act on",
                       suggest_or_list(path, paths));
  }
  if (matches.empty()) throw action.error("is empty", "name what it acts on");
  return matches;
}

bool names_any(const YamlNode& action, std::string_view one, std::string_view other) {
  const auto is_named = [&](const YamlNode& item) {
    return item.text.starts_with(one) || item.text.starts_with(other);
  };
  return is_named(action) || std::ranges::any_of(action.children, is_named);
}

bool names_nodes(const YamlNode& action) {
  return action.key == "power_off" || action.key == "drain" ||
         names_any(action, "nodes.", "sites.");
}

/// Its targets are left to read_relay_targets().
RelayOperation read_relay_operation(MapReader& map, const YamlNode& action) {
  map.refuse("count", "is for the instances of a client", "remove it");
  if (action.key == "start") return {RelayOperation::Kind::start};
  if (action.key == "stop") return {RelayOperation::Kind::stop};
  if (action.key == "crash") return {RelayOperation::Kind::crash};
  throw action.error("cannot strike a shovel or a federation link", "use stop, crash or cut");
}

/// A shovel whose first entry starts it waits for that, unless it has a `start` of its own.
void defer_started_shovels(Loading& loading) {
  Scenario& scenario = loading.scenario;
  std::map<std::uint32_t, const TimelineEntry*> first;
  for (const TimelineEntry& entry : scenario.timeline) {
    const auto* operation = std::get_if<RelayOperation>(&entry.action);
    for (const std::uint32_t relay :
         operation != nullptr ? operation->relays : std::vector<std::uint32_t>()) {
      const TimelineEntry*& earliest = first.try_emplace(relay, &entry).first->second;
      if (entry.at.value_or(kNever) < earliest->at.value_or(kNever)) earliest = &entry;
    }
  }
  for (const auto& [index, entry] : first) {
    RelaySpec& relay = scenario.relays[index];
    if (relay.is_shovel() &&
        std::get<RelayOperation>(entry->action).kind == RelayOperation::Kind::start &&
        loading.root.find("shovels")->find(relay.id)->find("start") == nullptr) {
      relay.start = kNever;
    }
  }
}

NodeFault read_node_fault(MapReader& map, const YamlNode& action, const Scenario& scenario) {
  using Kind = NodeFault::Kind;
  const ClusterSpec& cluster = scenario.cluster;
  map.refuse("count", "is for the instances of a client", "list the nodes instead");
  std::vector<std::string> paths;
  paths.reserve(cluster.nodes.size());
  for (const NodeSpec& node : cluster.nodes) paths.push_back("nodes." + node.id);
  // A site stands for each of its nodes.
  for (const NodeSpec& node : cluster.nodes) {
    if (names_any(action, "sites.", "sites."))
      paths.push_back("sites." + scenario.sites[node.site].id);
  }
  NodeFault fault{action.key == "crash"    ? Kind::crash
                  : action.key == "stop"   ? Kind::stop
                  : action.key == "freeze" ? Kind::freeze
                  : action.key == "drain"  ? Kind::drain
                                           : Kind::power_off};
  for (const std::size_t match : match_targets(action, paths)) {
    const auto node = static_cast<NodeId>(match % cluster.nodes.size());
    if (std::ranges::count(fault.nodes, node) == 0) fault.nodes.push_back(node);
  }
  return fault;
}

NodeAlarm read_alarm(MapReader& map, const YamlNode& action, const ClusterSpec& cluster) {
  NodeAlarm alarm{std::vector<NodeId>(cluster.nodes.size())};
  std::iota(alarm.nodes.begin(), alarm.nodes.end(), 0);
  map.optional("node", alarm.nodes, [&](const YamlNode& node) { return as_nodes(node, cluster); });
  alarm.kind = static_cast<NodeAlarm::Kind>(as_word_index(action, {"memory", "disk"}));
  return alarm;
}

ClientFault read_fault(MapReader& map, const YamlNode& action, const Scenario& scenario) {
  using Kind = ClientFault::Kind;
  std::vector<std::string> paths;
  std::vector<ClientRef> clients;
  const auto offer = [&](const auto& specs, const char* section, ClientRef::Role role) {
    for (std::uint32_t index = 0; index < specs.size(); ++index) {
      paths.push_back(section + specs[index].client.id);
      clients.push_back({role, index});
    }
  };
  offer(scenario.producers, "producers.", ClientRef::Role::producer);
  offer(scenario.consumers, "consumers.", ClientRef::Role::consumer);

  ClientFault fault{action.key == "crash"  ? Kind::crash
                    : action.key == "stop" ? Kind::stop
                                           : Kind::freeze};
  map.optional("count", fault.count, integer_in<std::uint32_t>(1, kMostInstances));
  for (const std::size_t match : match_targets(action, paths))
    fault.targets.push_back(clients[match]);
  return fault;
}

std::vector<std::string> match_queues(const YamlNode& action, const Loading& loading) {
  const std::vector<std::string> ids = loading.queues.ids();
  std::vector<std::string> paths;
  paths.reserve(ids.size());
  for (const std::string& id : ids) paths.push_back("queues." + id);
  std::vector<std::string> matches;
  for (const std::size_t match : match_targets(action, paths)) matches.push_back(ids[match]);
  return matches;
}

QueueOperation read_queue_operation(MapReader& map, const YamlNode& action,
                                    const Loading& loading) {
  using Kind = QueueOperation::Kind;
  map.refuse("for", "cannot go with " + action.key + ", which is not undone", "remove it");
  return {action.key == "purge" ? Kind::purge : Kind::remove, match_queues(action, loading)};
}

/// `all` and `quorum` are the words of `rabbitmq-queues rebalance`.
Rebalance read_rebalance(MapReader& map, const YamlNode& action, const Loading& loading) {
  map.refuse("for", "cannot go with rebalance, which is not undone", "remove it");
  if (action.text == "all" || action.text == "quorum" || action.text == "true") return {};
  if (action.is_list() || action.text.starts_with("queues."))
    return {match_queues(action, loading)};
  throw action.error("must say which queues", "write `all`, or paths such as queues.orders");
}

std::string label_of(const YamlNode& action) {
  std::vector<std::string> parts;
  if (action.is_scalar()) parts.push_back(action.text);
  for (const YamlNode& part : action.children) {
    const std::string value = part.is_scalar() && !action.is_map() ? part.text : to_yaml_line(part);
    parts.push_back(action.is_map() ? part.key + "=" + value : value);
  }
  return fmt::format("{} {}", action.key, fmt::join(parts, ", "));
}

void read_timing(MapReader& map, TimelineEntry& entry, Loading& loading) {
  map.optional("every", entry.every, [&](const YamlNode& node) {
    Distribution pause = read_distribution(node, Measure::duration, loading.files);
    if (pause.mean() < 1) throw node.error("cannot be 0", "use a longer time");
    return pause;
  });
  if (map.has("every")) {
    map.optional("at", entry.at, as_duration);
  } else {
    map.required("at", entry.at, as_duration);
  }
  map.optional("for", entry.length, as_positive_duration);
}

/// Leaves a `set` empty, for read_sets().
void read_action(MapReader& map, TimelineEntry& entry, Loading& loading) {
  const YamlNode* action = nullptr;
  for (const char* key : kActions) {
    const YamlNode* node = map.find(key);
    if (node == nullptr) continue;
    if (action != nullptr) map.refuse(key, "is a second action", "give it an entry of its own");
    if (action == nullptr) action = node;
  }
  if (action == nullptr) {
    throw map.node().error("this entry does nothing",
                           fmt::format("add one of {}", fmt::join(kActions, ", ")));
  }
  entry.label = label_of(*action);
  if (action->key == "set") {
    entry.action = SettingChange{};
  } else if (action->key == "purge" || action->key == "delete") {
    entry.action = read_queue_operation(map, *action, loading);
  } else if (action->key == "rebalance") {
    entry.action = read_rebalance(map, *action, loading);
  } else if (action->key == "partition") {
    entry.action = as_partition(*action, loading.scenario.cluster);
  } else if (action->key == "alarm") {
    entry.action = read_alarm(map, *action, loading.scenario.cluster);
  } else if (action->key == "cut") {
    Cut cut;
    map.optional("reset", cut.resets, as_bool);
    entry.action = cut;
  } else if (action->key == "start" || names_any(*action, "shovels.", "federation.")) {
    entry.action = read_relay_operation(map, *action);
  } else if (names_nodes(*action)) {
    entry.action = read_node_fault(map, *action, loading.scenario);
  } else {
    entry.action = read_fault(map, *action, loading.scenario);
  }
}

/// In the order of time, because a change inside a policy builds on the lasting ones before it.
void read_sets(const std::vector<YamlNode>& items, Loading& loading) {
  std::vector<TimelineEntry>& timeline = loading.scenario.timeline;
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return timeline[i].at.value_or(kNever); });

  const YamlNode* written = loading.root.find("policies");
  const SetPaths paths(order, loading);
  YamlNode lasting = written != nullptr ? *written : YamlNode::map();
  for (const std::size_t i : order) {
    if (!std::holds_alternative<SettingChange>(timeline[i].action)) continue;
    YamlNode policies = lasting;
    loading.mistakes.attempt([&] {
      timeline[i].action = read_settings(*items[i].find("set"), paths, policies, loading);
    });
    if (!timeline[i].length && !timeline[i].every) lasting = std::move(policies);
  }
}

}  // namespace

void read_timeline(const YamlNode& list, Loading& loading) {
  Scenario& scenario = loading.scenario;
  for (const YamlNode& item : items_of(list)) {
    TimelineEntry& entry = scenario.timeline.emplace_back();
    MapReader::read(item, "a timeline entry", loading.mistakes, [&](MapReader& map) {
      read_timing(map, entry, loading);
      loading.mistakes.attempt([&] { read_action(map, entry, loading); });
      if (map.has("set") || map.has("purge") || map.has("delete") || map.has("partition") ||
          map.has("alarm") || map.has("rebalance") || map.has("cut")) {
        map.refuse("count", "goes only with crash, stop or freeze", "remove it");
      } else {
        map.find("count");
      }
    });
    if (entry.at >= scenario.duration) {
      loading.warn("no-effect", fmt::format("timeline.{}", scenario.timeline.size() - 1),
                   entry.label + " comes only after the run has ended");
    }
  }
  read_sets(list.children, loading);
}

void read_relay_targets(const YamlNode& timeline, Loading& loading) {
  Scenario& scenario = loading.scenario;
  std::vector<std::string> paths(scenario.relays.size());
  std::ranges::transform(scenario.relays, paths.begin(), &RelaySpec::path);
  for (std::size_t i = 0; i < scenario.timeline.size(); ++i) {
    const YamlNode& item = timeline.children[i];
    loading.mistakes.attempt([&] {
      if (auto* cut = std::get_if<Cut>(&scenario.timeline[i].action)) {
        cut->pairs = as_site_pairs(*item.find("cut"), scenario.sites);
      } else if (auto* operation = std::get_if<RelayOperation>(&scenario.timeline[i].action)) {
        const char* key =
            std::array{"start", "stop", "crash"}.at(static_cast<std::size_t>(operation->kind));
        if (paths.empty()) {
          throw item.find(key)->error("the scenario has no shovel and no federation link",
                                      "add one, or give a client a `start` of its own");
        }
        for (const std::size_t match : match_targets(*item.find(key), paths)) {
          operation->relays.push_back(static_cast<std::uint32_t>(match));
        }
      }
    });
  }
  defer_started_shovels(loading);
}

}  // namespace brokersim
