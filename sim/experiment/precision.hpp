#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/runner.hpp"

namespace brokersim {

inline constexpr std::uint32_t kDefaultMostReplications = 1000;

/// How narrow the intervals of the headline figures, and of those that `expect` names, must be.
struct Precision {
  /// The half-width of an interval, as a share of its figure.
  double share = 0;
  std::uint32_t most_replications = kDefaultMostReplications;
};

/// `2%` or `0.02`, as given to `option`. Throws InputError.
double parse_precision(std::string_view text, const std::string& option);

/// Gives all plans more replications, and all the same number, until every run is that precise or
/// the limit is reached. A run that falls short gets the warning `imprecise`. Otherwise the results
/// are those that run_all() gives for that number. Throws InputError if a variant sets the number.
std::vector<RunResult> run_to_precision(std::vector<RunPlan> plans, const Precision& precision,
                                        const RunnerOptions& options);

}  // namespace brokersim
