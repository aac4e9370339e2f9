#include "sim/results/shard_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "sim/results/point_store.hpp"
#include "sim/results/publishing.hpp"

namespace brokersim {
namespace {

SweepLabel label_of_shard(const std::string& folder) {
  if (is_half_published(folder)) {
    throw InputError(origin_named(folder), "this shard is unfinished",
                     "run it again with --resume");
  }
  if (const auto label = SweepLabel::read(sweep_draft_in(folder))) {
    throw InputError(origin_named(folder),
                     fmt::format("shard {} is unfinished", label->shard.text()),
                     "run it again with --resume");
  }
  if (auto label = SweepLabel::read(folder)) return *label;
  throw InputError(origin_named(folder), "this is not the folder of a sweep",
                   "name those that `brokersim sweep --shard I/N -o DIR` wrote");
}

void require_all_shards(const std::map<std::size_t, std::string>& folders, std::size_t count) {
  constexpr std::size_t kMostNamed = 10;
  std::vector<std::string> missing;
  for (std::size_t number = 1; number <= count && missing.size() <= kMostNamed; ++number) {
    if (folders.contains(number)) continue;
    missing.push_back(missing.size() < kMostNamed ? Shard{number, count}.text() : "and more");
  }
  if (missing.empty()) return;
  throw InputError(origin_named("merge"),
                   fmt::format(fmt::runtime(missing.size() == 1 ? "shard {} is missing"
                                                                : "shards {} are missing"),
                               fmt::join(missing, ", ")),
                   fmt::format("name the folders of all {}", count));
}

void require_finished(const std::filesystem::path& folder, Shard shard, const Grid& grid) {
  const PointStore store(folder / "points");
  const std::vector<std::size_t> points = shard.points(grid.size());
  const auto absent =
      std::ranges::count_if(points, [&](std::size_t index) { return !store.has(index); });
  if (absent == 0) return;
  throw InputError(origin_named(folder.string()),
                   fmt::format("shard {} is unfinished, with {} of {} points missing", shard.text(),
                               absent, points.size()),
                   "run it again with --resume");
}

}  // namespace

ShardSet ShardSet::gather(const std::vector<std::string>& folders) {
  const SweepLabel first = label_of_shard(folders.front());
  std::map<std::size_t, std::string> by_number;
  for (const std::string& folder : folders) {
    const SweepLabel label = label_of_shard(folder);
    if (const std::string mismatch = first.mismatch(label); !mismatch.empty()) {
      throw InputError(origin_named(folder),
                       fmt::format("unlike {}, this is from {}", folders.front(), mismatch),
                       "run every shard with the same program, scenario and options");
    }
    if (const auto [earlier, is_new] = by_number.emplace(label.shard.number, folder); !is_new) {
      throw InputError(
          origin_named(folder),
          fmt::format("shard {} is repeated: {} has it too", label.shard.text(), earlier->second),
          "name each shard once");
    }
  }
  require_all_shards(by_number, first.shard.count);

  const auto scenario = std::filesystem::path(by_number.at(1)) / "scenario.yaml";
  ShardSet shards{.label = {first.scenario, first.build}, .file = ScenarioFile::read(scenario)};
  if (digest_of(shards.file.portable()) != first.scenario) {
    throw InputError(origin_named(scenario.string()), "this or its inputs changed after the sweep",
                     "copy them from another shard");
  }
  const Grid grid(shards.file.sweep());
  for (const auto& [number, folder] : by_number) {
    require_finished(folder, {number, first.shard.count}, grid);
    shards.folders.emplace_back(folder);
  }
  return shards;
}

}  // namespace brokersim
