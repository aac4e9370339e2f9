#include "sim/results/replace_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "sim/results/held_signals.hpp"
#include "sim/results/output_file.hpp"

namespace brokersim {

void write_by_draft(const std::filesystem::path& file, const std::filesystem::path& draft,
                    std::string_view text, const std::function<void()>& make_room) {
  try {
    write_file(draft, text);
    if (make_room) make_room();
    rename(draft, file);
  } catch (const std::system_error&) {
    remove(draft);
    throw;
  }
}

void replace_file(const std::filesystem::path& file, std::string_view text) {
  // /dev/stdout may lead to a regular file, which already holds what was printed.
  if (file.parent_path() == "/dev" || (exists(file) && !is_regular_file(file))) {
    OutputFile device(file, std::ios::app);
    device.write(text);
    return device.close();
  }
  const HeldSignals held;
  const std::filesystem::path target = weakly_canonical(file);
  write_by_draft(target, fmt::format("{}.{}.draft", target.string(), getpid()), text);
}

}  // namespace brokersim
