#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <string>

#include "sim/results/summary.hpp"

namespace brokersim::cli {

/// --junit and --markdown: the files for a pull request.
struct ReviewFiles {
  std::optional<std::string> junit;
  std::optional<std::string> markdown;

  void add_to(CLI::App& command);

  /// Makes their folders, and throws InputError now if a file could not be written after the run.
  void prepare() const;
  void write(const Summary& summary) const;
  /// Each text is made only if its file was asked for.
  void write(const std::function<std::string()>& tests,
             const std::function<std::string()>& comment) const;
};

}  // namespace brokersim::cli
