#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/capture/describe/describing.hpp"

namespace brokersim::capture {

/// What a group publishes, and how that shows. The surest signs come first.
struct Sending {
  enum class Sign : std::uint8_t { own_channel, own_connection, own_host, matching_channels };

  Sign sign{};
  /// From the group's deliveries, as a share of them.
  double distance = 0;
  std::size_t group = 0;
  Counts counts;
  std::vector<const ObservedChannel*> channels;
};

/// The channels on which each group publishes, with the surest and nearest first.
std::vector<Sending> find_sendings(const Describing& work);

}  // namespace brokersim::capture
