#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace brokersim {

struct Starter {
  std::string yaml;
  /// Items of the definitions that it lacks; its first comment lists them.
  std::size_t left_out = 0;
};

/// A commented scenario with the topology of a file or folder and made-up traffic. It needs no
/// other file. Throws InputError.
Starter starter_scenario(const std::filesystem::path& path);

}  // namespace brokersim
