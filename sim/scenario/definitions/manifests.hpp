#pragma once

#include <string_view>

#include "sim/input/yaml_node.hpp"
#include "sim/scenario/definitions/source_builder.hpp"

namespace brokersim {

/// Looks through Kubernetes manifests or Helm values for operator resources, definitions and
/// rabbitmq.conf, wherever they are embedded. Throws InputError.
void search_manifest(const YamlNode& document, SourceBuilder& builder);
/// The same for each document of a YAML text.
void search_yaml(std::string_view text, const Origin& source, SourceBuilder& builder);

}  // namespace brokersim
