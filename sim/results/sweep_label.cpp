#include "sim/results/sweep_label.hpp"

#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <fstream>

#include "sim/results/output_file.hpp"
#include "sim/results/summary.hpp"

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

}  // namespace

std::string digest_of(const PortableScenario& scenario) {
  Digest digest;
  digest.add_text(scenario.yaml);
  for (const auto& attachment : scenario.attachments) digest.add_file(attachment.source);
  return digest.text();
}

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

}  // namespace brokersim
