#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/cli/review_files.hpp"
#include "sim/experiment/precision.hpp"
#include "sim/scenario/scenario_file.hpp"

namespace brokersim::cli {

/// What becomes of the results.
struct OutputOptions {
  bool json = false;
  std::optional<std::string> output;
  bool no_plots = false;
  bool events = false;
  std::optional<std::string> follow;
  ReviewFiles review;

  void add_output_to(CLI::App& command);
};

/// What every command that simulates takes.
struct SimulationOptions : OutputOptions {
  std::string scenario;
  std::vector<std::string> settings;
  std::optional<std::string> seed;
  std::optional<std::string> replications;
  unsigned jobs = 0;

  void add_to(CLI::App& command);
  /// Only --set, --seed, --replications and --jobs.
  void add_overrides_to(CLI::App& command);

  /// With --set, --seed and --replications applied.
  [[nodiscard]] ScenarioFile read_scenario() const;
  /// The same without its `ranges`, for a command that has no use for them. It tells the user so.
  [[nodiscard]] ScenarioFile read_best_guess() const;
};

/// What `run` and `compare` take besides.
struct PrecisionOptions {
  std::optional<std::string> precision;
  std::uint32_t most_replications = kDefaultMostReplications;

  void add_precision_to(CLI::App& command);

  [[nodiscard]] std::optional<Precision> read_precision() const;
};

void add_jobs_to(CLI::App& command, unsigned& jobs);

/// The values of each --vary.
std::vector<Axis> parse_axes(const std::vector<std::string>& texts);

}  // namespace brokersim::cli
