#pragma once

#include <functional>
#include <string>

#include "sim/scenario/spec/client.hpp"

namespace brokersim {

using MessageKindVisitor =
    std::function<void(const std::string& key, const engine::Table& headers, double share)>;

/// Visits each routing key and set of headers that the messages can have, with its share of them.
/// If there are over 10,000, it visits a random sample of that many, always the same one.
void for_each_message_kind(const RoutingKeys& keys, const MessageSpec& message,
                           const MessageKindVisitor& visit);

}  // namespace brokersim
