#pragma once

#include <string>
#include <vector>

#include "sim/review/verdicts.hpp"

namespace brokersim::review {

/// JUnit XML, with a suite for each run and a test for each of its expectations, and then one for
/// each of `more`.
std::string junit_of(const Summary& summary, const std::vector<RunVerdicts>& more = {});

}  // namespace brokersim::review
