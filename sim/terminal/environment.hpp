#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace brokersim {

/// Nothing if the variable is unset or empty.
inline std::optional<std::string> from_environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread sets one
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace brokersim
