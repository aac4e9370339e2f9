#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "engine/core/time.hpp"

namespace brokersim {

/// Something that happened, for the plots to show.
struct TimelineMark {
  Time at = 0;
  std::optional<Time> until;
  std::string label;
};

/// More marks than this would only blacken a plot.
inline constexpr std::size_t kMostMarks = 10'000;

}  // namespace brokersim
