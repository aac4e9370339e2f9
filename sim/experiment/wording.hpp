#pragma once

#include <fmt/format.h>

#include <string>

#include "sim/input/quantities.hpp"

// Quantities as the warnings put them.

namespace brokersim {

/// The count may be a mean over replications.
inline std::string messages_text(double count) {
  if (count == 1) return "1 message";
  return count < 10 ? fmt::format("{:.2g} messages", count) : fmt::format("{:.0f} messages", count);
}

/// Rounded up to one significant digit, as a person would write it.
inline std::string round_duration_text(Duration duration) {
  const Duration unit = duration > kHour ? kHour : duration > kMinute ? kMinute : 1;
  Duration step = unit;
  while (step <= duration / 10) step *= 10;
  return duration_text((duration + step - 1) / step * step);
}

}  // namespace brokersim
