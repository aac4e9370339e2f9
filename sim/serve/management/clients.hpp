#pragma once

#include <string>

#include "sim/serve/management/call.hpp"

namespace brokersim::serve::api {

/// Adds the queue's consumers, and its owner if it is exclusive.
void add_clients(const Services& services, const std::string& vhost, const engine::QueueView& view,
                 Json& queue);
void close_connections_of(const Services& services, const std::string& user,
                          const std::string& reason);

}  // namespace brokersim::serve::api
