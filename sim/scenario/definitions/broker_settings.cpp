#include "sim/scenario/definitions/broker_settings.hpp"

#include <fmt/format.h>

#include <set>
#include <string>

#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/definitions/definitions.hpp"

namespace brokersim {
namespace {

const char* version_name(engine::Version version) {
  return version == engine::Version::v3_13 ? "3.13" : "4.2";
}

const YamlNode& settings_in(const YamlNode& source) {
  static const YamlNode none;
  const YamlNode* settings = source.find("settings");
  return settings != nullptr ? *settings : none;
}

void underlay_section(YamlNode& own, const YamlNode& imported) {
  if (!own.is_map() && !own.is_null()) return;
  for (const YamlNode& setting : imported.children) {
    const YamlNode* written = own.find(setting.key);
    if (written == nullptr) {
      own.add(setting.key, setting);
    } else if (written->is_null()) {
      own.erase(setting.key);
    }
  }
}

/// A client that asks for no heartbeat of its own takes the one that the broker offers.
void underlay_heartbeat(YamlNode& root, const YamlNode& heartbeat) {
  std::vector<YamlNode*> clients;
  std::set<std::string> settled_connections;
  for (YamlNode& section : root.children) {
    if (section.key != "producers" && section.key != "consumers") continue;
    for (YamlNode& client : section.children) {
      if (client.is_map() && client.find("heartbeat") == nullptr) {
        clients.push_back(&client);
      } else if (client.find("connection") != nullptr) {
        settled_connections.insert(field_text(client, "connection"));
      }
    }
  }
  for (YamlNode* client : clients) {
    if (!settled_connections.contains(field_text(*client, "connection")))
      client->add("heartbeat", heartbeat);
  }
}

}  // namespace

engine::Version version_of_source(const YamlNode& source) {
  const std::string version = field_text(source, "rabbit_version");
  const bool is_old = parse_integer(split(version, '.').front()).value_or(4) < 4;
  return is_old ? engine::Version::v3_13 : engine::Version::v4_2;
}

std::optional<engine::Version> version_stated_in(const YamlNode& root) {
  const YamlNode* broker = root.find("broker");
  const YamlNode* version = broker != nullptr ? broker->find("version") : nullptr;
  if (version == nullptr) return std::nullopt;
  return version->is("3.13") ? engine::Version::v3_13 : engine::Version::v4_2;
}

YamlNode imported_settings(const YamlNode& source, std::string_view section) {
  YamlNode settings = YamlNode::map();
  if (section == "broker" && source.find("rabbit_version") != nullptr)
    settings.add("version", YamlNode::string(version_name(version_of_source(source))));
  for (const YamlNode& setting : items_in(settings_in(source), section))
    settings.add(setting.key, setting);
  return settings;
}

std::vector<Warning> underlay_settings(YamlNode& root, const YamlNode& source) {
  std::vector<Warning> warnings;
  const std::optional<engine::Version> stated = version_stated_in(root);
  const engine::Version version = stated.value_or(version_of_source(source));
  const std::string exported = field_text(source, "rabbit_version");
  if (!stated && !exported.empty() &&
      !(exported + ".").starts_with(fmt::format("{}.", version_name(version)))) {
    warnings.push_back(
        {"version-not-modelled", "broker.version",
         fmt::format("the definitions are from RabbitMQ {}, which is not modelled, so {} is "
                     "simulated; set broker.version to choose",
                     exported, version_name(version))});
  }
  if (const YamlNode broker = imported_settings(source, "broker"); !broker.children.empty()) {
    YamlNode* own = root.find("broker");
    underlay_section(own != nullptr ? *own : root.add("broker", YamlNode::map()), broker);
  }
  if (YamlNode* own = root.find("cluster")) {
    YamlNode cluster = imported_settings(source, "cluster");
    // On 4.2 a majority always decides, whatever the setting says.
    if (version != engine::Version::v3_13) cluster.erase("partition_handling");
    underlay_section(*own, cluster);
    for (const YamlNode& note : items_in(settings_in(source), "cluster_notes"))
      warnings.push_back({"ignored-definition", "cluster", note.text});
  }
  if (const YamlNode* heartbeat = settings_in(source).find("heartbeat"))
    underlay_heartbeat(root, *heartbeat);
  return warnings;
}

}  // namespace brokersim
