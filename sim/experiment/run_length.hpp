#pragma once

#include <optional>

#include "sim/experiment/trend_tally.hpp"
#include "sim/metrics/meters.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// `short-run`, if the replications of a scenario that is meant to be steady are too short for the
/// intervals of latency to hold the true values. `merged` are the meters of all of them.
std::optional<Warning> judge_run_length(const Scenario& scenario, const TrendTally& trend,
                                        const Meters& merged);

}  // namespace brokersim
