#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/core/time.hpp"
#include "sim/input/yaml_node.hpp"

namespace brokersim {

/// Where a shovel or a federation link connects to.
struct AmqpUri {
  /// With its port, unless that is a usual one. Empty for the broker that runs the plugin.
  std::string host;
  std::optional<std::string> vhost;
  /// As the plugin and the broker agree on it.
  Duration heartbeat = 10 * kSecond;
  Duration connect_timeout = kMinute;
  Origin origin;

  [[nodiscard]] bool is_loopback() const {
    return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
  }
};

/// One URI or a list of them. Throws InputError, which quotes none of it.
std::vector<AmqpUri> as_uris(const YamlNode& node);

}  // namespace brokersim
