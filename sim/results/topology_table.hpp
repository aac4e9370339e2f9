#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/plans.hpp"

namespace brokersim {

/// A way that a message can take from one part of a scenario to the next.
struct TopologyRow {
  /// Paths, such as `queues.work`.
  std::string source, target;
  std::string_view kind;
  std::string routing_key;
  /// Of a binding.
  Origin origin;

  bool operator==(const TopologyRow& other) const {
    return source == other.source && target == other.target && kind == other.kind &&
           routing_key == other.routing_key;
  }
};

std::vector<TopologyRow> topology_rows(const Scenario& scenario);

/// topology.csv, which has those rows, and any more that were `observed` of real clients.
void write_topology_table(const std::filesystem::path& folder, const PlanList& plans,
                          const std::vector<TopologyRow>& observed = {});

}  // namespace brokersim
