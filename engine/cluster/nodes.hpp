#pragma once

#include <bitset>
#include <cstdint>

namespace brokersim::engine {

/// A node's place in the cluster's list.
using NodeId = std::uint32_t;

inline constexpr NodeId kMostNodes = 16;
inline constexpr NodeId kNoNode = kMostNodes;

using NodeSet = std::bitset<kMostNodes>;

/// How a node went down, which decides what its disk holds.
enum class NodeFailure : std::uint8_t {
  /// Everything is written and synced first.
  stop,
  /// What the process had buffered is gone; what it had written is safe with the kernel.
  crash,
  /// Only what was synced is left.
  power_off,
};

}  // namespace brokersim::engine
