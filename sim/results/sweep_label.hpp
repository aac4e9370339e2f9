#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sim/experiment/grid.hpp"

namespace brokersim {

/// Where a result folder keeps a sweep until it is finished.
inline std::filesystem::path sweep_draft_in(const std::filesystem::path& folder) {
  return folder / ".brokersim-sweep";
}

/// Of the scenario, its grid and the files that it reads.
std::string digest_of(const PortableScenario& scenario);

/// sweep.json: whose points a folder holds. Points may be joined only if these agree.
struct SweepLabel {
  /// Its digest.
  std::string scenario;
  /// A digest of the program.
  std::string build;
  Shard shard;

  /// Of a sweep that this program runs.
  static SweepLabel of(const PortableScenario& scenario, Shard shard);
  /// Nothing if the folder has none, or an unsound one.
  static std::optional<SweepLabel> read(const std::filesystem::path& folder);
  void write(const std::filesystem::path& folder) const;

  /// What sets the other apart, as in "it is from ...". Empty if they are shards of one sweep.
  [[nodiscard]] std::string mismatch(const SweepLabel& other) const;

  bool operator==(const SweepLabel&) const = default;
};

}  // namespace brokersim
