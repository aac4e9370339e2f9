#include "sim/scenario/advice/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <variant>

#include "sim/input/mistakes.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/advice/traps.hpp"
#include "sim/scenario/definitions/definitions_file.hpp"
#include "sim/scenario/definitions/forms.hpp"
#include "sim/scenario/limits.hpp"

namespace brokersim {
namespace {

/// Warnings, each once, with the variants that have it where the scenario itself does not.
class Findings {
 public:
  void add(const Scenario& scenario, const std::string* variant) {
    for (const std::vector<Warning>& warnings : {scenario.warnings, find_traps(scenario)}) {
      for (const Warning& warning : warnings) add(warning, variant);
    }
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const Finding& finding : findings_) {
      text +=
          finding.variants.empty()
              ? fmt::format("warning: {}\n", finding.text)
              : fmt::format("warning in {}: {}\n", fmt::join(finding.variants, ", "), finding.text);
    }
    return text.empty() ? "No warnings.\n" : text;
  }

 private:
  struct Finding {
    std::string text;
    std::vector<std::string> variants;
  };

  void add(const Warning& warning, const std::string* variant) {
    const std::string text =
        fmt::format("{}: {} [{}]", warning.subject, warning.message, warning.code);
    const auto [position, is_new] = positions_.emplace(text, findings_.size());
    if (is_new) findings_.push_back({text});
    std::vector<std::string>& variants = findings_[position->second].variants;
    if (variant != nullptr && (is_new || !variants.empty())) variants.push_back(*variant);
  }

  std::vector<Finding> findings_;
  std::map<std::string, std::size_t> positions_;
};

/// It reads the file once, as it may be a pipe.
std::variant<ScenarioFile, DefinitionsFile> read_either(const std::filesystem::path& path,
                                                        const std::vector<Override>& overrides,
                                                        const std::optional<std::string>& vhost) {
  std::error_code absent;
  const bool is_folder = is_directory(path, absent);
  const std::string text = is_folder ? "" : read_file(path, kMostDefinitionsBytes);
  if (!is_folder && form_of(text, path) == Form::scenario)
    return ScenarioFile::from_text(text, path).with(overrides);
  YamlNode source = is_folder ? read_definitions(path) : parse_definitions(text, path);
  if (overrides.empty()) return DefinitionsFile::from_source(std::move(source), path, vhost);
  throw InputError(overrides.front().origin, "a definitions file takes no overrides",
                   "name it under `definitions:` in a scenario");
}

/// A long sweep is checked at its start and at its end.
void check_sweep(const ScenarioFile& file, Mistakes& mistakes) {
  constexpr std::size_t kMostChecked = 200;
  for (const Axis& axis : file.sweep()) {
    for (std::size_t i = 0; i < axis.values.size(); ++i) {
      if (i >= kMostChecked && i + 1 < axis.values.size()) continue;
      mistakes.attempt([&] { return file.with({axis.values[i]}).load(); });
    }
  }
}

std::string check_scenario(const ScenarioFile& file, const std::string& name,
                           const RunLoader& load) {
  Mistakes mistakes;
  Findings findings;
  Scenario scenario;
  if (mistakes.attempt([&] { scenario = load(file, nullptr); })) findings.add(scenario, nullptr);
  std::vector<Variant> variants;
  mistakes.attempt([&] { variants = file.variants(); });
  for (const Variant& variant : variants) {
    mistakes.attempt([&] { findings.add(load(file, &variant), &variant.name); });
  }
  mistakes.attempt([&] { check_sweep(file, mistakes); });
  mistakes.throw_if_any();
  return fmt::format("{} is valid: {}; producers: {}, consumers: {}, variants: {}.\n{}{}", name,
                     topology_counts(scenario.topology), scenario.producers.size(),
                     scenario.consumers.size(), variants.size(), file.translation(),
                     findings.text());
}

}  // namespace

Scenario load_scenario_or_definitions(const std::filesystem::path& file,
                                      const std::vector<Override>& overrides,
                                      const std::optional<std::string>& vhost) {
  const auto either = read_either(file, overrides, vhost);
  const auto* scenario = std::get_if<ScenarioFile>(&either);
  return scenario != nullptr ? scenario->load() : std::get<DefinitionsFile>(either).scenario;
}

std::string check_file(const std::filesystem::path& file, const std::vector<Override>& overrides,
                       const RunLoader& load) {
  auto either = read_either(file, overrides, {});
  if (const auto* scenario = std::get_if<ScenarioFile>(&either))
    return check_scenario(*scenario, file.string(), load);
  auto& imported = std::get<DefinitionsFile>(either);
  // The report has those, with their lines.
  std::erase_if(imported.scenario.warnings, is_definitions_note);
  Findings findings;
  findings.add(imported.scenario, nullptr);
  return imported.report() + findings.text();
}

}  // namespace brokersim
