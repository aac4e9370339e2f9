#include "sim/playback/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <variant>

#include "sim/experiment/run_tally.hpp"
#include "sim/model/inventory.hpp"

namespace brokersim::playback {
namespace {

constexpr std::size_t kMostShownMarks = 1000;

std::string node_path(const Scenario& scenario, std::size_t node) {
  return "nodes." + scenario.cluster.nodes[node].id;
}

/// What an entry of the timeline does, and to which parts.
struct Effect {
  const Scenario& scenario;
  const char* kind = "change";
  std::vector<std::string> parts;

  void operator()(const ClientFault& fault) {
    // The series show which instances are hit if not all are.
    if (!fault.count) kind = "down";
    for (const auto [role, index] : fault.targets) {
      parts.push_back(role == ClientRef::Role::producer
                          ? "producers." + scenario.producers[index].client.id
                          : "consumers." + scenario.consumers[index].client.id);
    }
  }
  void operator()(const NodeFault& fault) {
    on_nodes(fault.kind == NodeFault::Kind::drain ? "change" : "down", fault.nodes);
  }
  void operator()(const NodeAlarm& alarm) { on_nodes("alarm", alarm.nodes); }
  /// Its parts are those that are cut off from the largest side.
  void operator()(const Partition& partition) {
    const auto largest = std::ranges::max_element(partition.sides, {}, &std::vector<NodeId>::size);
    for (const std::vector<NodeId>& side : partition.sides) {
      if (&side != &*largest) on_nodes("partition", side);
    }
  }
  void operator()(const Cut& /*cut*/) { kind = "partition"; }
  void operator()(const QueueOperation& operation) {
    for (const std::string& queue : operation.queues) parts.push_back("queues." + queue);
  }
  void operator()(const RelayOperation& operation) {
    if (operation.kind != RelayOperation::Kind::start) kind = "down";
    for (const std::uint32_t relay : operation.relays)
      parts.push_back(scenario.relays[relay].path());
  }
  template <typename Other>
  void operator()(const Other& /*action*/) {}

  void on_nodes(const char* effect, const std::vector<NodeId>& nodes) {
    kind = effect;
    for (const NodeId node : nodes) parts.push_back(node_path(scenario, node));
  }
};

Json mark_json(const TimelineMark& mark, const char* kind, const std::vector<std::string>& parts) {
  return {{"at_s", to_seconds(mark.at)},
          {"until_s", mark.until ? Json(to_seconds(*mark.until)) : Json()},
          {"kind", kind},
          {"label", mark.label},
          {"parts", parts}};
}

}  // namespace

void Homes::see(std::size_t queue, const Move& move) {
  if (queue >= moves_.size()) moves_.resize(queue + 1);
  std::vector<Move>& moves = moves_[queue];
  if (moves.empty()) return moves.push_back({0, move.node});
  if (moves.back().node != move.node) moves.push_back(move);
}

Json Homes::json(const Scenario& scenario) const {
  const Inventory inventory(scenario);
  Json::object_t homes;
  homes.reserve(moves_.size());
  for (std::size_t queue = 0; queue < moves_.size(); ++queue) {
    Json list = Json::array();
    for (const auto& [at, node] : moves_[queue])
      list.push_back(
          Json::array({to_seconds(at), node ? Json(node_path(scenario, *node)) : Json()}));
    homes.emplace_back("queues." + inventory.queues()[queue].id, std::move(list));
  }
  return homes;
}

Json Homes::elections(const Scenario& scenario) const {
  const Inventory inventory(scenario);
  std::map<std::pair<Time, NodeId>, std::vector<std::string>> won;
  for (std::size_t queue = 0; queue < moves_.size(); ++queue) {
    std::optional<NodeId> last;
    for (const auto& [at, node] : moves_[queue]) {
      if (node && last && node != last) won[{at, *node}].push_back(inventory.queues()[queue].id);
      if (node) last = node;
    }
  }
  Json marks = Json::array();
  for (auto& [when, queues] : won) {
    const auto [at, node] = when;
    const std::string label = fmt::format(
        "node {} now leads {}", scenario.cluster.nodes[node].id,
        queues.size() == 1 ? queues.front() : fmt::format("{} more queues", queues.size()));
    for (std::string& queue : queues) queue.insert(0, "queues.");
    queues.push_back(node_path(scenario, node));
    marks.push_back(mark_json({.at = at, .label = label}, "election", queues));
  }
  return marks;
}

Json marks_json(const Scenario& scenario, std::vector<TimelineMark> marks, const Homes& homes) {
  Json::array_t all = homes.elections(scenario);
  for (const TimelineMark& mark : with_open_faults_ended(std::move(marks), scenario)) {
    Effect effect{scenario};
    if (mark.entry) {
      std::visit(effect, scenario.timeline[*mark.entry].action);
      if (mark.target && *mark.target < effect.parts.size())
        effect.parts = {effect.parts[*mark.target]};
    } else if (mark.target) {
      const bool holds_publishers = mark.label.starts_with("flow control") ||
                                    mark.label.find(" alarm on ") != std::string::npos;
      effect.on_nodes(holds_publishers ? "alarm" : "down", {static_cast<NodeId>(*mark.target)});
    }
    all.push_back(mark_json(mark, effect.kind, effect.parts));
  }
  std::ranges::stable_sort(all, {}, [](const Json& mark) { return mark.at("at_s").get<double>(); });
  all.resize(std::min(all.size(), kMostShownMarks));
  return all;
}

}  // namespace brokersim::playback
