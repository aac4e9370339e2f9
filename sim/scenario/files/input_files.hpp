#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/input/yaml_node.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/files/rate_file.hpp"
#include "sim/scenario/files/samples_file.hpp"
#include "sim/scenario/files/trace_file.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// What has been read, for all the variants of a scenario, on any thread.
struct FileCache {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const TraceFile>> traces;
  std::map<std::string, std::shared_ptr<const SamplesFile>> samples;
  std::map<std::string, std::shared_ptr<const RateFile>> rates;
  std::map<std::string, std::shared_ptr<const Definitions>> definitions;
};

/// It names the file as the scenario does, and the line.
Warning warning_of(const Doubt& doubt, const YamlNode& file_name, std::string subject);

/// The files that a scenario names, each read once. Everything here throws InputError.
class InputFiles {
 public:
  /// `stand_ins` is `resolved.files`, or null: where a result folder keeps each of them.
  InputFiles(std::filesystem::path folder, const YamlNode* stand_ins, FileCache& cache);

  std::shared_ptr<const TraceFile> trace(const YamlNode& name);
  std::shared_ptr<const std::vector<double>> samples(const YamlNode& name,
                                                     const SamplesRequest& request);
  std::shared_ptr<const RateFile> rates(const YamlNode& name, const RateRequest& request);
  std::shared_ptr<const Definitions> definitions(const YamlNode& name,
                                                 const std::string& default_vhost,
                                                 std::optional<engine::Version> version);

  /// What is doubtful in the samples and rates that were asked for.
  std::vector<Warning> take_warnings() { return std::exchange(warnings_, {}); }

  /// For a file of any other kind. A result folder gets a copy.
  std::filesystem::path locate(const YamlNode& name);

  /// What was asked for so far, by its name as written.
  struct Used {
    std::map<std::string, std::filesystem::path> files;
    std::map<std::string, std::shared_ptr<const Definitions>> definitions;
  };
  [[nodiscard]] const Used& used() const { return used_; }

 private:
  void warn_once(const std::vector<Doubt>& doubts, const YamlNode& name);
  [[nodiscard]] const YamlNode& stand_in_for(const YamlNode& name) const;

  std::filesystem::path folder_;
  const YamlNode* stand_ins_;
  FileCache& cache_;
  Used used_;
  std::vector<Warning> warnings_;
};

}  // namespace brokersim
