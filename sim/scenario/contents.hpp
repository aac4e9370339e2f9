#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/scenario/files/input_files.hpp"
#include "sim/scenario/scenario_file.hpp"

namespace brokersim {

struct ScenarioFile::Contents {
  /// As written, with the overrides so far.
  YamlNode root;
  std::filesystem::path folder;
  std::shared_ptr<FileCache> cache;

  /// The tree with its definitions merged in, and its frameworks replaced by plain keys.
  struct Expanded {
    YamlNode root;
    std::vector<Warning> warnings;
    std::string translation;
  };

  [[nodiscard]] InputFiles files() const;
  /// Null if the scenario has none.
  [[nodiscard]] std::shared_ptr<const Definitions> definitions(InputFiles& inputs) const;
  [[nodiscard]] Scenario load(InputFiles& inputs) const;
  [[nodiscard]] Expanded expanded(const Definitions* imported) const;
  void apply(const Override& change);
};

}  // namespace brokersim
