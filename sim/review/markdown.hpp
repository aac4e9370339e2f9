#pragma once

#include <string>

#include "sim/results/summary.hpp"
#include "sim/review/difference.hpp"

// Short summaries for a comment on a pull request. Their length is bounded, whatever was run.

namespace brokersim::review {

/// The answer in its heading, the main figures, the expectations that fail, and the warnings.
std::string markdown_of(const Summary& summary);

/// What changed, and the new side's failures and warnings.
std::string markdown_of(const Difference& difference, const Summary& newer);

}  // namespace brokersim::review
