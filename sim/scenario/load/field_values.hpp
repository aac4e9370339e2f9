#pragma once

#include "engine/amqp/table.hpp"
#include "sim/input/yaml_node.hpp"

// The values of arguments and headers. Each may be any AMQP field, so a map that is meant to vary
// the value would pass as a table. These functions refuse it, by throwing InputError.

namespace brokersim {

/// Whether it is a map that names a distribution or a form such as `cycle`, or nearly does.
bool looks_varied(const YamlNode& node);

/// Of a queue, an exchange or a policy. A count of milliseconds may be written as a duration.
engine::Table as_arguments(const YamlNode& map);

/// The same, but a header that has the name of such a count may also be text.
engine::Field as_header(const YamlNode& entry);
engine::Table as_headers(const YamlNode& map);

}  // namespace brokersim
