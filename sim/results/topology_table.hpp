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
};

std::vector<TopologyRow> topology_rows(const Scenario& scenario);

/// topology.csv, which has those rows.
void write_topology_table(const std::filesystem::path& folder, const PlanList& plans);

}  // namespace brokersim
