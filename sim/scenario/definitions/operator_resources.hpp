#pragma once

#include "sim/input/yaml_node.hpp"
#include "sim/scenario/definitions/source_builder.hpp"

namespace brokersim {

/// Adds what the Messaging Topology Operator would declare for a resource of `rabbitmq.com`.
void add_operator_resource(const YamlNode& resource, SourceBuilder& builder);

}  // namespace brokersim
