#pragma once

#include <set>
#include <string>
#include <vector>

#include "bench/live/amqp/blocking_channel.hpp"
#include "bench/live/run/run_context.hpp"

// AMQP cannot list a broker's policies, so these look for the effects of those that no argument
// overrides.

namespace brokersim::live {

/// Throws if the broker itself binds a queue to a new exchange of any of these names, as it does
/// under a sharding policy. None of the exchanges may exist yet, and none is left.
void refuse_foreign_bindings(BlockingChannel& channel, const std::set<std::string>& exchanges);

/// For after a run. It tests the broker's rules for each queue that dropped, dead-lettered or was
/// full, and warns of each rule that is not the scenario's. Without such a queue it sends nothing.
std::vector<Warning> find_policy_effects(RunContext& context);

}  // namespace brokersim::live
