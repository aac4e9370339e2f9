#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// Whether an Address's routing key holds `{queue}` or `{attempt}`.
bool has_placeholder(std::string_view key);

/// `attempt` is 1 for the first retry.
std::string fill_in_key(std::string key, std::string_view queue_name, std::uint32_t attempt);

/// The keys that one of the consumer's addresses gives, for up to 100 attempts. None if a message
/// keeps its own.
std::vector<std::string> keys_of(const Address& address, const ConsumerSpec& consumer,
                                 const Scenario& scenario);

}  // namespace brokersim
