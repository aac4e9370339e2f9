#pragma once

#include <vector>

#include "sim/model/replication.hpp"
#include "sim/results/topology_table.hpp"

namespace brokersim::serve {

/// What a served run has measured.
struct ServedResults {
  /// The scenario, with the time that was played as its duration.
  Scenario scenario;
  /// It has no trend.
  Replication replication;
  /// What real clients have made or used.
  std::vector<TopologyRow> links;
};

}  // namespace brokersim::serve
