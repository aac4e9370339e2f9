#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/results/sweep_label.hpp"

namespace brokersim {

/// The folders of all shards of one sweep.
struct ShardSet {
  /// In the order of their numbers.
  std::vector<std::filesystem::path> folders;
  /// The label of the whole sweep.
  SweepLabel label;
  ScenarioFile file;

  /// Throws InputError for a shard that is missing, repeated, unfinished or foreign.
  static ShardSet gather(const std::vector<std::string>& folders);
};

}  // namespace brokersim
