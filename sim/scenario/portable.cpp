#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "sim/input/mistakes.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/contents.hpp"
#include "sim/scenario/frameworks/frameworks.hpp"

namespace brokersim {
namespace {

bool may_name_a_file(const Override& change) {
  return std::ranges::any_of(std::array{"trace", "samples", "definitions", "profile", "file"},
                             [&](const char* key) {
                               return change.path.find(key) != std::string::npos ||
                                      change.value.find(key) != std::string::npos;
                             });
}

/// The overrides of each variant, sweep value and alternative that may bring in a file of its own.
std::vector<std::vector<Override>> changes_of_files(const ScenarioFile& file) {
  std::vector<std::vector<Override>> changes;
  for (const Variant& variant : file.variants()) {
    if (std::ranges::any_of(variant.overrides, may_name_a_file))
      changes.push_back(variant.overrides);
  }
  for (const Axis& axis : file.sweep()) {
    for (const Override& value : axis.values) {
      if (may_name_a_file(value)) changes.push_back({value});
    }
  }
  for (const std::vector<Override>& overrides : file.alternatives().runs) {
    if (std::ranges::any_of(overrides, may_name_a_file)) changes.push_back(overrides);
  }
  return changes;
}

/// Enters the files in `resolved.files`: definitions whole, and others by where their copy goes.
void stand_in_for_files(const InputFiles::Used& used, YamlNode& root, PortableScenario& portable) {
  YamlNode files = YamlNode::map();
  std::set<std::string> taken;
  for (const auto& [written, source] : used.files) {
    if (!std::filesystem::is_regular_file(source)) continue;
    std::string name = source.filename().string();
    for (int number = 2; !taken.insert(lower_case(name)).second; ++number) {
      name = fmt::format("{}-{}", number, source.filename().string());
    }
    portable.attachments.push_back({source, "inputs/" + name});
    files.add(written, YamlNode::string("inputs/" + name));
  }
  for (const auto& [written, definitions] : used.definitions)
    files.add(written, definitions->source);

  YamlNode resolved = root.find("resolved") != nullptr ? *root.find("resolved") : YamlNode::map();
  resolved.erase("files");
  if (!files.children.empty()) resolved.add("files", std::move(files));
  root.erase("resolved");
  if (!resolved.children.empty()) root.add("resolved", std::move(resolved));
}

}  // namespace

PortableScenario ScenarioFile::portable() const {
  InputFiles inputs = contents_->files();
  const Scenario scenario = contents_->load(inputs);
  InputFiles::Used used = inputs.used();
  for (const std::vector<Override>& overrides : changes_of_files(*this)) {
    // A variant that does not load is reported when it is run.
    Mistakes().attempt([&] {
      const ScenarioFile changed = with(overrides);
      InputFiles own = changed.contents_->files();
      Mistakes().attempt([&] { return changed.contents_->load(own); });
      used.files.insert(own.used().files.begin(), own.used().files.end());
      used.definitions.insert(own.used().definitions.begin(), own.used().definitions.end());
    });
  }

  YamlNode root = contents_->root;
  root.set("name", YamlNode::string(scenario.name));
  root.set("seed", YamlNode::plain(std::to_string(scenario.seed)));
  root.set("replications", YamlNode::plain(std::to_string(scenario.replications)));
  frameworks::blank_ignored_settings(root);
  PortableScenario portable;
  stand_in_for_files(used, root, portable);
  portable.yaml = to_yaml_document(root);
  return portable;
}

}  // namespace brokersim
