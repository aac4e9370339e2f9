#pragma once

#include "sim/http/message.hpp"

namespace brokersim::serve {

class ServedBroker;

/// Answers a request whose path begins with /sim, and whose login has been checked.
void answer_control(ServedBroker& broker, const http::Request& request,
                    const http::Respond& respond);

}  // namespace brokersim::serve
