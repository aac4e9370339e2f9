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

std::string line_of(const Warning& warning) {
  return fmt::format("{}: {} [{}]", warning.subject, warning.message, warning.code);
}

/// Warnings, each once, with the variants that have it where the scenario itself does not.
class Findings {
 public:
  void add(const Scenario& scenario, const std::string* variant) {
    for (const std::vector<Warning>& warnings : {scenario.warnings, find_traps(scenario)}) {
      for (const Warning& warning : warnings) add(warning, variant);
    }
  }

  std::vector<CheckFinding> take() { return std::move(findings_); }

 private:
  void add(const Warning& warning, const std::string* variant) {
    const auto [position, is_new] = positions_.emplace(line_of(warning), findings_.size());
    if (is_new) findings_.push_back({warning});
    std::vector<std::string>& variants = findings_[position->second].variants;
    if (variant != nullptr && (is_new || !variants.empty())) variants.push_back(*variant);
  }

  std::vector<CheckFinding> findings_;
  std::map<std::string, std::size_t> positions_;
};

std::string findings_text(const std::vector<CheckFinding>& findings) {
  std::string text;
  for (const auto& [warning, variants] : findings) {
    text += fmt::format("warning{}{}: {}\n", variants.empty() ? "" : " in ",
                        fmt::join(variants, ", "), line_of(warning));
  }
  return text.empty() ? "No warnings.\n" : text;
}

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

}  // namespace

CheckedScenario check_scenario(const ScenarioFile& file, const RunLoader& load) {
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
  return {std::move(scenario), findings.take()};
}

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
  if (const auto* written = std::get_if<ScenarioFile>(&either)) {
    const auto [scenario, findings] = check_scenario(*written, load);
    return fmt::format("{} is valid: {}; producers: {}, consumers: {}, variants: {}.\n{}{}",
                       file.string(), topology_counts(scenario.topology), scenario.producers.size(),
                       scenario.consumers.size(), written->variants().size(),
                       written->translation(), findings_text(findings));
  }
  auto& imported = std::get<DefinitionsFile>(either);
  // The report has those, with their lines.
  std::erase_if(imported.scenario.warnings, is_definitions_note);
  Findings findings;
  findings.add(imported.scenario, nullptr);
  return imported.report() + findings_text(findings.take());
}

}  // namespace brokersim
