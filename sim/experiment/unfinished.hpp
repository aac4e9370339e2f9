#pragma once

#include <optional>

#include "sim/experiment/run_result.hpp"
#include "sim/experiment/trend_tally.hpp"

// The two reasons for the warning `unfinished`.

namespace brokersim {

/// The run ended before the producers' `messages` were all sent and handled.
std::optional<Warning> judge_batch(const RunResult& run, const TrendTally& trend);

/// A large backlog has stopped growing, but was not worked off.
std::optional<Warning> judge_leftover(const RunResult& run, const TrendTally& trend);

}  // namespace brokersim
