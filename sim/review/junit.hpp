#pragma once

#include <string>

#include "sim/results/summary.hpp"

namespace brokersim::review {

/// JUnit XML, with a suite for each run and a test for each of its expectations.
std::string junit_of(const Summary& summary);

}  // namespace brokersim::review
