#pragma once

#include <optional>

#include "sim/metrics/trend.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// Whether its load and its clients stay the same from the end of the warm-up on.
bool is_meant_to_be_steady(const Scenario& scenario);

/// A warning if a scenario that is meant to be steady had not settled when its warm-up ended.
/// The backlog is that of all queues and producers, averaged over replications.
std::optional<Warning> judge_warm_up(const Scenario& scenario, const Slices& backlog);

}  // namespace brokersim
