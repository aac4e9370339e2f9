#pragma once

#include <vector>

#include "sim/experiment/run_result.hpp"
#include "sim/experiment/trend_tally.hpp"

namespace brokersim {

/// What would make a person misread the run's figures. `merged` are the meters of all its
/// replications.
std::vector<Warning> find_warnings(const RunResult& run, const TrendTally& trend,
                                   const Meters& merged);

}  // namespace brokersim
