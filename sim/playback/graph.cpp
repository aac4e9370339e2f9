#include "sim/playback/graph.hpp"

#include <utility>

#include "sim/model/inventory.hpp"

namespace brokersim::playback {

Graph::Graph(const Scenario& scenario) {
  const Meters meters = Inventory(scenario).meters();
  const auto add = [this](const std::string& section, const auto& group) {
    for (const auto& member : group) {
      parts_.push_back({section + member.id});
      by_path_.emplace(parts_.back().path, static_cast<PartIndex>(parts_.size() - 1));
    }
  };
  add("producers.", meters.producers);
  add("exchanges.", meters.exchanges);
  add("queues.", meters.queues);
  add("consumers.", meters.consumers);
  add("shovels.", meters.shovels);
  add("federation.", meters.federation);
  for (const QueueMeters& queue : meters.queues)
    parts_[part("queues." + queue.id)].is_stream = queue.is_stream;
  for (TopologyRow& row : topology_rows(scenario)) {
    const std::size_t index = edge(part(row.source), part(row.target), row.kind);
    edges_[index].rows.push_back(std::move(row));
  }
}

std::size_t Graph::edge(PartIndex from, PartIndex to, std::string_view kind) {
  std::vector<std::size_t>& parallel = by_ends_[key_of(from, to)];
  for (const std::size_t index : parallel) {
    if (edges_[index].kind == kind) return index;
  }
  edges_.push_back({from, to, kind});
  return parallel.emplace_back(edges_.size() - 1);
}

}  // namespace brokersim::playback
