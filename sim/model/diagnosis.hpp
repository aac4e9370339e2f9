#pragma once

#include <string>

#include "sim/kernel/scheduler.hpp"
#include "sim/metrics/meters.hpp"

// Why a run hit a limit, in a sentence or two for the user.

namespace brokersim {

std::string explain_backlog(const Meters& meters);

/// Runs a few more events, to see who keeps the clock from moving.
std::string explain_standstill(Scheduler& scheduler, Meters& meters);

}  // namespace brokersim
