#pragma once

#include <string>
#include <vector>

#include "sim/results/summary.hpp"

namespace brokersim {

/// The sentence or two that a person would say of these results. Failed expectations, lost messages
/// and growing backlogs come first, and no difference is claimed that chance explains.
std::vector<std::string> answer_of(const Summary& summary);

}  // namespace brokersim
