#pragma once

#include <filesystem>
#include <functional>

#include "sim/input/input_error.hpp"

namespace brokersim {

/// If it is set, it hears of each file or folder before any input is read from it, and may throw
/// InputError. It holds for the whole process, so that no reader can miss it.
using ReadGuard = std::function<void(const std::filesystem::path& file, const Origin& asked_at)>;

inline ReadGuard& read_guard() {
  static ReadGuard guard;
  return guard;
}

}  // namespace brokersim
