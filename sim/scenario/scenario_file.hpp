#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

struct YamlNode;

/// `PATH: VALUE`, from a variant, a sweep or the command line.
struct Override {
  std::string path;
  /// One line of YAML that reads back as the same value: `10ms`, `"1"`, `{exponential: 2ms}`.
  std::string value;
  Origin origin;
};

struct Variant {
  std::string name;
  std::vector<Override> overrides;
};

/// One path and the values to try for it.
struct Axis {
  std::string path;
  std::vector<Override> values;
};

/// What a scenario's `ranges` come to.
struct Alternatives {
  /// The overrides of each further run. They leave alone what the user has changed.
  std::vector<std::vector<Override>> runs;
  /// One for each range of which the user has changed a value.
  std::vector<Warning> warnings;
};

/// `PATH=VALUE`, as given to `option`.
Override parse_override(std::string_view text, const std::string& option);
std::vector<Override> parse_overrides(const std::vector<std::string>& texts,
                                      const std::string& option);

/// `PATH=A,B`, as given to `option`. `1..16` and `1..64:x2` are ranges.
Axis parse_axis(std::string_view text, const std::string& option);

/// The override's value as JSON text: numbers and booleans as such, quantities as strings.
std::string value_as_json(const Override& change);

/// A scenario that needs nothing outside its own folder, and holds no credentials.
struct PortableScenario {
  struct Attachment {
    std::filesystem::path source;
    /// Where `yaml` expects it, relative to itself: inputs/arrivals.csv.
    std::filesystem::path name;
  };

  std::string yaml;
  std::vector<Attachment> attachments;
};

/// A scenario as written, before it is typed and checked. Copies are cheap, and share the traces
/// and definitions that were read. Everything here throws InputError.
class ScenarioFile {
 public:
  static ScenarioFile read(const std::filesystem::path& file);
  /// As if `file` held that text.
  static ScenarioFile from_text(std::string_view yaml, const std::filesystem::path& file);

  [[nodiscard]] ScenarioFile with(const std::vector<Override>& overrides) const;
  /// Without the `broker` limits that only a rabbitmq.conf gives it: a real broker has its own.
  [[nodiscard]] ScenarioFile without_imported_limits() const;
  /// Its best guess alone.
  [[nodiscard]] ScenarioFile without_ranges() const;
  /// Replaces `variants`, and drops the expectations that name a variant which is gone.
  [[nodiscard]] ScenarioFile with_variants(const std::vector<Variant>& variants) const;
  /// Replaces `timeline`, whose entries may also name these further queues, which are added.
  [[nodiscard]] ScenarioFile with_timeline(YamlNode entries,
                                           const std::vector<std::string>& further_queues) const;
  /// Replaces `sweep`.
  [[nodiscard]] ScenarioFile with_sweep(const std::vector<Axis>& axes) const;

  /// Whether that top-level key is written, and not left to its default.
  [[nodiscard]] bool states(std::string_view key) const;
  /// The file or folder that `definitions` names, unless a result folder has it inline.
  [[nodiscard]] std::optional<std::filesystem::path> definitions_path() const;
  [[nodiscard]] std::vector<Variant> variants() const;
  [[nodiscard]] std::vector<Axis> sweep() const;
  [[nodiscard]] Alternatives alternatives() const;
  /// For a person: the plain keys that each consumer's `framework` becomes. Empty without any.
  [[nodiscard]] std::string translation() const;
  /// The file as it is, then each usual alternative of its frameworks that changes something and
  /// contradicts nothing. Empty without a framework.
  [[nodiscard]] std::vector<Variant> framework_variants() const;
  [[nodiscard]] Scenario load() const;
  /// With overrides and merges applied, and `name`, `seed` and `replications` spelt out.
  [[nodiscard]] PortableScenario portable() const;

 private:
  struct Contents;
  explicit ScenarioFile(std::shared_ptr<const Contents> contents);

  std::shared_ptr<const Contents> contents_;
};

}  // namespace brokersim
