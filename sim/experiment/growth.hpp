#pragma once

#include <cstddef>
#include <vector>

#include "sim/experiment/run_result.hpp"
#include "sim/experiment/trend_tally.hpp"

namespace brokersim {

struct Growth {
  /// `unstable`, for each backlog that is still growing at the end.
  std::vector<Warning> warnings;
  /// Messages that are meant to be handled pile up so plainly that no longer run would settle.
  bool is_overload = false;
};

Growth find_growth(const RunResult& run, const TrendTally& trend);

/// The share of the generated messages that may be unfinished at the end without a warning.
inline constexpr double kMostUnfinishedShare = 0.05;

/// Whether the unfinished jobs rose during one of kLateStretches, by more than chance explains.
bool has_risen(const RunResult& run, const TrendTally& trend, std::size_t stretch);

}  // namespace brokersim
