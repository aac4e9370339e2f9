#pragma once

#include <cstdint>

namespace brokersim::serve {

enum class NodeState : std::uint8_t {
  running,
  /// Frozen or without power: it neither answers nor refuses.
  silent,
  /// Stopped, crashed or drained: it refuses connections.
  down,
};

/// Why a node has ended all its connections.
enum class ConnectionLoss : std::uint8_t { crash, stop, drain };

}  // namespace brokersim::serve
