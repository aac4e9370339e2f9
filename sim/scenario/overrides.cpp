#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/input/field_table.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/credentials.hpp"
#include "sim/scenario/paths/ranges.hpp"
#include "sim/scenario/scenario_file.hpp"

namespace brokersim {
namespace {

/// The path, and the rest as it was typed.
Override split_assignment(std::string_view typed, const std::string& option, const char* form) {
  checked_utf8(typed, origin_named(option));
  const std::string clean = without_relay_credentials(typed);
  const std::string_view text = clean;
  const Origin origin = origin_named(fmt::format("{} {}", option, text));
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw InputError(origin, fmt::format("expected {}", form),
                     "write it like consumers.workers.prefetch=10");
  }
  return {std::string(trimmed(text.substr(0, equals))),
          std::string(trimmed(text.substr(equals + 1))), origin};
}

std::string typed_value(std::string_view text, const Origin& origin) {
  // A command line has no comments or aliases, so these are routing keys.
  const bool is_text = text.empty() || text.starts_with('#') || text.starts_with('*');
  return to_yaml_line(is_text ? YamlNode::string(std::string(text))
                              : parse_yaml_value(text, origin));
}

/// At the commas that are outside brackets and quotes.
std::vector<std::string_view> split_values(std::string_view text) {
  std::vector<std::string_view> values;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == '\\' && quote == '"') ++at;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 0) {
      values.push_back(trimmed(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  values.push_back(trimmed(text.substr(start)));
  return values;
}

nlohmann::ordered_json json_of(const YamlNode& node) {
  nlohmann::ordered_json json;
  if (node.is_map()) {
    json = nlohmann::ordered_json::object();
    for (const YamlNode& entry : node.children) json[entry.key] = json_of(entry);
  } else if (node.is_list()) {
    json = nlohmann::ordered_json::array();
    for (const YamlNode& item : node.children) json.push_back(json_of(item));
  } else if (node.is_scalar()) {
    const engine::Field field = to_field(node);
    json = node.text;
    if (const auto* flag = field.as<bool>()) json = *flag;
    if (const auto* integer = field.as<std::int64_t>()) json = *integer;
    if (const auto* number = field.as<double>()) json = *number;
  }
  return json;
}

}  // namespace

Override parse_override(std::string_view text, const std::string& option) {
  Override change = split_assignment(text, option, "PATH=VALUE");
  change.value = typed_value(change.value, change.origin);
  return change;
}

std::vector<Override> parse_overrides(const std::vector<std::string>& texts,
                                      const std::string& option) {
  std::vector<Override> changes;
  changes.reserve(texts.size());
  for (const std::string& text : texts) changes.push_back(parse_override(text, option));
  return changes;
}

Axis parse_axis(std::string_view text, const std::string& option) {
  const Override whole = split_assignment(text, option, "PATH=A,B");
  Axis axis{.path = whole.path};
  for (const std::string_view item : split_values(whole.value)) {
    if (item.empty()) {
      throw InputError(whole.origin, "a value is missing",
                       "remove the stray comma, or write \"\" for empty text");
    }
    std::vector<std::string> values = expand_range(item, whole.origin);
    if (values.empty()) values.push_back(typed_value(item, whole.origin));
    for (std::string& value : values) {
      axis.values.push_back({axis.path, std::move(value), whole.origin});
    }
    check_axis_size(axis.values.size(), whole.origin);
  }
  return axis;
}

std::string value_as_json(const Override& change) {
  return json_of(parse_yaml_value(change.value, change.origin)).dump();
}

}  // namespace brokersim
