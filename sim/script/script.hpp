#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/input/yaml_node.hpp"

namespace brokersim::script {

/// Plays an AMQP conversation against the engine and gives its transcript as JSON, one step on
/// each line. Throws InputError, before anything is played, if the script has mistakes.
/// With `nodes`, the broker is a cluster whose first node has the clients and whose last the
/// queues.
std::string play(const YamlNode& script, std::optional<std::uint32_t> nodes = {});

}  // namespace brokersim::script
