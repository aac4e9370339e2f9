#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// The server behind `brokersim ui`. It only keeps track of calls and saves files. Whatever reads or
// runs a scenario is done by a worker, a process of its own that can be killed at any moment.

namespace brokersim::ui {

/// A browser keeps unsaved text for one port, so the page should come back on the same one.
inline constexpr std::uint16_t kUsualPort = 15680;

struct Options {
  /// A file or a folder; empty for the gallery and the current folder.
  std::filesystem::path target;
  /// 0 picks a free one. Without it, the first that is free from kUsualPort on.
  std::optional<std::uint16_t> port;
  // What comes with the program.
  std::filesystem::path page, examples, schema;
  /// The arguments with which this program becomes a worker.
  std::vector<std::string> worker_arguments;
};

/// Serves until SIGINT or SIGTERM. Throws InputError if there is no such target.
void serve(const Options& options, const std::function<void(const std::string& url)>& on_listening);

/// Answers the one call that is on standard input, with lines on standard output.
void work();

}  // namespace brokersim::ui
