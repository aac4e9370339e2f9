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
  /// Its place in the scenario's timeline. Nothing for what a node did of its own accord.
  std::optional<std::size_t> entry;
  /// That node or, for an entry with `every`, the place of the target that was drawn.
  std::optional<std::size_t> target;
};

/// More marks than this would only blacken a plot.
inline constexpr std::size_t kMostMarks = 10'000;

}  // namespace brokersim
