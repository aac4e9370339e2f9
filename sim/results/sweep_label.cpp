#include "sim/results/sweep_label.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <fstream>
#include <map>

#include "sim/results/output_file.hpp"
#include "sim/results/point_store.hpp"
#include "sim/results/publishing.hpp"

namespace brokersim {
namespace {

/// It guards against mistakes, not against forgery.
class Digest {
 public:
  Digest& add_text(std::string_view text) {
    boost::hash_combine(value_, std::hash<std::string_view>()(text));
    return *this;
  }

  Digest& add_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category(), path.string());
    std::string block(std::size_t{1} << 16U, '\0');
    while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
      add_text(std::string_view(block).substr(0, file.gcount()));
    }
    return *this;
  }

  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", value_); }

 private:
  std::size_t value_ = 0;
};

std::string digest_of(const PortableScenario& scenario) {
  Digest digest;
  digest.add_text(scenario.yaml);
  for (const auto& attachment : scenario.attachments) digest.add_file(attachment.source);
  return digest.text();
}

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

SweepLabel SweepLabel::of(const PortableScenario& scenario, Shard shard) {
  return {digest_of(scenario), Digest().add_file("/proc/self/exe").text(), shard};
}

std::optional<SweepLabel> SweepLabel::read(const std::filesystem::path& folder) {
  try {
    const Json label = Json::parse(std::ifstream(folder / "sweep.json"));
    return SweepLabel{label.at("scenario"), label.at("build"),
                      Shard::parse(label.at("shard").get<std::string>())};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void SweepLabel::write(const std::filesystem::path& folder) const {
  const Json label{{"scenario", scenario}, {"build", build}, {"shard", shard.text()}};
  write_file(folder / "sweep.json", on_one_line(label) + "\n");
}

std::string SweepLabel::mismatch(const SweepLabel& other) const {
  if (build != other.build) return "another build of brokersim";
  if (scenario != other.scenario) return "another scenario, grid or seed";
  if (shard.count == other.shard.count) return "";
  return other.shard.count == 1 ? "a sweep that was not split into shards"
                                : fmt::format("a split into {} shards", other.shard.count);
}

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
