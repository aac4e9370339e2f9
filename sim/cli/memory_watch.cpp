#include "sim/cli/memory_watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <limits>
#include <mutex>
#include <string>

#include "sim/cli/commands.hpp"
#include "sim/input/quantities.hpp"
#include "sim/results/held_signals.hpp"
#include "sim/terminal/environment.hpp"

namespace brokersim::cli {
namespace {

constexpr double kNoMemoryLimit = std::numeric_limits<double>::infinity();

/// From a line such as `MemAvailable: 1024 kB`.
double bytes_stated(const char* file, std::string_view label, double otherwise) {
  std::ifstream words(file);
  for (std::string word; words >> word;) {
    if (double kibibytes = 0; word == label && words >> kibibytes) return 1024 * kibibytes;
  }
  return otherwise;
}

/// That of a container or a batch job: the least of this control group's and of those above it.
double control_group_limit() {
  double least = kNoMemoryLimit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_v2 = line.starts_with("0::/");
    if (!is_v2 && line.find(":memory:/") == std::string::npos) continue;
    const std::filesystem::path root = is_v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);;
         group = group.parent_path()) {
      std::ifstream limit(root / group / (is_v2 ? "memory.max" : "memory.limit_in_bytes"));
      if (double bytes = 0; limit >> bytes) least = std::min(least, bytes);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

double memory_budget() {
  if (const auto chosen = from_environment("BROKERSIM_MEMORY")) {
    YamlNode size = YamlNode::plain(*chosen);
    size.origin = origin_named("BROKERSIM_MEMORY");
    return as_size(size);
  }
  return 0.9 * std::min(bytes_stated("/proc/meminfo", "MemAvailable:", kNoMemoryLimit),
                        control_group_limit());
}

void end_if_over(double budget) {
  if (bytes_stated("/proc/self/status", "RssAnon:", 0) <= budget) return;
  fmt::print(
      stderr,
      "\nbrokersim: this needs more than the {:.0f} MB of memory that it may have; use fewer "
      "--jobs, or a scenario with a smaller backlog, fewer clients or fewer samples. "
      "BROKERSIM_MEMORY=SIZE sets that limit.\n",
      budget / 1e6);
  // Results are written so that they outlive a kill.
  _exit(static_cast<int>(ExitStatus::failed));
}

}  // namespace

std::jthread watch_memory() {
  // The thread inherits this, and so leaves Ctrl-C to those that know when it is safe.
  const HeldSignals held;
  return std::jthread([budget = memory_budget()](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, std::chrono::milliseconds(50),
                           [&] { return stop.stop_requested(); })) {
      end_if_over(budget);
    }
  });
}

}  // namespace brokersim::cli
