#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sim/review/difference.hpp"
#include "sim/terminal/text.hpp"

// A difference in words, for the terminal, for a comment and as JSON.

namespace brokersim::review {

using TextRows = std::vector<std::vector<std::string>>;

/// What changed by more than chance, in a sentence or two.
std::vector<std::string> answer_of(const Difference& difference);

/// Those that changed come first.
std::vector<const RunDifference*> runs_to_show(const Difference& difference, std::size_t most);

/// A heading, the totals, and the parts' figures that changed most.
TextRows rows_of(const RunDifference& run, const Difference& difference);

void print_difference(Page& page, const Difference& difference);

Json json_of(const Difference& difference);

}  // namespace brokersim::review
