#pragma once

#include <string>
#include <vector>

#include "sim/serve/access/access.hpp"
#include "sim/serve/broker/served_broker.hpp"

namespace brokersim::serve::api {

/// The scenario's virtual hosts, and the users of its definitions. guest is an administrator who
/// may do anything in all of them, unless the definitions have a guest of their own.
/// Adds a warning for each item that is left out.
Access first_access(ServedBroker& broker, const ScenarioFile& file,
                    std::vector<std::string>& warnings);

}  // namespace brokersim::serve::api
