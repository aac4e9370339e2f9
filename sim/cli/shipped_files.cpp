#include "sim/cli/shipped_files.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "sim/terminal/environment.hpp"

namespace brokersim::cli {

namespace {

namespace fs = std::filesystem;

fs::path beside_program(const fs::path& name) {
  return (fs::read_symlink("/proc/self/exe").parent_path() / name).lexically_normal();
}

}  // namespace

fs::path shipped_page() {
  if (const auto chosen = from_environment("BROKERSIM_PAGE")) return *chosen;
  const fs::path built = beside_program("page");
  return exists(built / "index.html") ? built
                                      : beside_program(BROKERSIM_SHARE_FROM_PROGRAM "/page");
}

fs::path shipped(const fs::path& name) {
  const fs::path installed = beside_program(BROKERSIM_SHARE_FROM_PROGRAM / name);
  for (const fs::path& place : {installed, BROKERSIM_SOURCE_TREE / name}) {
    if (std::error_code unreadable; exists(place, unreadable)) return place;
  }
  throw std::runtime_error(
      fmt::format("{} is missing; install brokersim with `cmake --install`", installed.string()));
}

}  // namespace brokersim::cli
