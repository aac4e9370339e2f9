#include "sim/scenario/definitions/sanitise.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/scenario/credentials.hpp"

namespace brokersim {
namespace {

using FieldNames = std::vector<std::string_view>;

/// The fields that are kept of each section's items.
const std::map<std::string_view, FieldNames> kKeptFields{
    {"vhosts", {"name", "default_queue_type", "metadata"}},
    {"exchanges", {"name", "vhost", "type", "durable", "auto_delete", "internal", "arguments"}},
    {"queues", {"name", "vhost", "type", "durable", "auto_delete", "arguments"}},
    {"bindings",
     {"source", "vhost", "destination", "destination_type", "routing_key", "arguments"}},
    {"policies", {"name", "vhost", "pattern", "apply-to", "priority", "definition"}},
    {"parameters", {"name", "vhost", "component", "value"}}};

void keep_only(YamlNode& map, const FieldNames& names) {
  std::erase_if(map.children, [&](const YamlNode& field) {
    // Old exports write an empty table as [].
    const bool is_blank = field.is_null() || (field.is_list() && field.children.empty());
    return is_blank || std::ranges::count(names, field.key) == 0;
  });
}

/// Arguments are free text, and may hold URIs with passwords or other secrets.
void redact(YamlNode& node, bool is_secret) {
  for (YamlNode& child : node.children) redact(child, is_secret || names_a_secret(child.key));
  if (!node.is_scalar()) return;
  node.text = is_secret ? "redacted" : without_url_secrets(std::move(node.text));
}

}  // namespace

std::string_view section_of_parameter(std::string_view component) {
  if (component == "shovel") return "shovels";
  if (component == "federation-upstream") return "upstreams";
  return component == "federation-upstream-set" ? "upstream_sets" : "";
}

bool is_kept_section(std::string_view section) { return kKeptFields.contains(section); }

bool is_kept_field(std::string_view section, std::string_view field) {
  return std::ranges::count(kKeptFields.at(section), field) > 0;
}

void sanitise_item(YamlNode& item, std::string_view section) {
  if (!item.is_map()) item = {.origin = item.origin};
  keep_only(item, kKeptFields.at(section));
  if (YamlNode* metadata = item.find("metadata")) {
    if (!metadata->is_map()) *metadata = {.key = "metadata"};
    keep_only(*metadata, {"default_queue_type"});
  }
  const YamlNode* component = item.find("component");
  if (YamlNode* value = item.find("value"); value != nullptr && value->is_map() &&
                                            component != nullptr &&
                                            component->is("operator_policy")) {
    keep_only(*value, kKeptFields.at("policies"));
  } else if (value == nullptr || component == nullptr ||
             section_of_parameter(component->text).empty()) {
    item.erase("value");
  }
  if (YamlNode* value = item.find("value")) {
    drop_relay_credentials(*value);
    for (YamlNode& field : value->children) {
      if (field.key.ends_with("publish-properties")) field.erase("user_id");
    }
  }
  redact(item, false);
}

}  // namespace brokersim
