#include "sim/serve/broker/served_file.hpp"

#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/definitions/forms.hpp"

namespace brokersim::serve {
namespace {

ScenarioFile changed(const ScenarioFile& file, const std::vector<std::string>& settings) {
  return file.with(parse_overrides(settings, "serve"));
}

bool holds_definitions(const std::filesystem::path& path) {
  std::error_code absent;
  if (is_directory(path, absent)) return true;
  // A pipe can be read only once, and a file too large for a scenario may still be an export.
  if (!is_regular_file(path, absent)) return false;
  return file_size(path) > kMostYamlBytes ||
         form_of(read_file(path, kMostYamlBytes), path) != Form::scenario;
}

ScenarioFile as_scenario(const std::optional<std::filesystem::path>& path) {
  if (!path) return ScenarioFile::from_text("name: serve", "serve");
  if (!holds_definitions(*path)) return ScenarioFile::read(*path);
  const std::filesystem::path named = path->has_filename() ? *path : path->parent_path();
  return ScenarioFile::from_text("description: ''", named.parent_path() / (named.stem() += ".yaml"))
      .with({{"definitions", to_yaml_line(YamlNode::string(named.filename().string())),
              origin_named(path->string())}});
}

ScenarioFile as_variant(const ScenarioFile& file, const std::optional<std::string>& name) {
  if (!name) return file;
  std::vector<std::string> names;
  for (const Variant& variant : file.variants()) {
    if (variant.name == *name) return file.with(variant.overrides);
    names.push_back(variant.name);
  }
  throw InputError(origin_named("--variant"), "the scenario has no variant " + in_quotes(*name),
                   names.empty() ? "leave out --variant" : suggest_or_list(*name, names));
}

/// Faults and alarms reach simulated clients through a cluster. One node whose times are all zero
/// does just what the bare engine does.
ScenarioFile with_nodes(const ScenarioFile& file, const Scenario& scenario) {
  if (scenario.simulates_nodes || !scenario.topology.topics.empty()) return file;
  const char* disk = scenario.broker.profile ? "" : ", flush_time: 0, fsync_time: 0";
  return changed(file, {std::string("cluster={latency: 0, writeback_time: 0, replay_time: 0, "
                                    "scan_time: 0") +
                        disk + "}"});
}

}  // namespace

ServedFile read_served_file(const std::optional<std::filesystem::path>& path,
                            const std::optional<std::string>& variant,
                            const std::vector<Override>& overrides) {
  ServedFile served{as_variant(as_scenario(path), variant).with(overrides)};
  ScenarioFile& file = served.file;
  if (file.states("duration")) served.unused_keys.emplace_back("duration");
  for (const std::string key :
       {"warmup", "replications", "expect", "variants", "sweep", "ranges"}) {
    if (!file.states(key)) continue;
    if (key != "variants" || !variant) served.unused_keys.push_back(key);
    file = changed(file, {key + "=null"});
  }
  // The loader asks for a duration, and makes as much of a trace's traffic as it needs.
  if (!file.states("duration")) file = changed(file, {"duration=1h"});
  const Scenario scenario = file.load();
  served.memory_limit = scenario.broker.memory_limit;
  const bool has_clients = !scenario.producers.empty() || !scenario.consumers.empty();
  if (has_clients || !scenario.relays.empty() || scenario.sites.size() > 1) {
    file = with_nodes(file, scenario);
  } else if (served.memory_limit) {
    // For real clients alone it limits the memory that is really used, and not a model of it.
    file = changed(file, {"broker.memory_limit=null"});
  }
  return served;
}

}  // namespace brokersim::serve
