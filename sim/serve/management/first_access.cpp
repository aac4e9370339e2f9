#include "sim/serve/management/first_access.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/input/text.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/serve/management/import.hpp"

namespace brokersim::serve::api {
namespace {

/// Every scalar is text, so that a password may be 1234 without quotes.
Json as_texts(const YamlNode& node) {
  if (node.is_scalar()) return node.text;
  Json value;
  for (const YamlNode& child : node.children) {
    if (node.is_list()) value.push_back(as_texts(child));
    if (node.is_map()) value[child.key] = as_texts(child);
  }
  return value;
}

void import_section(Access& access, const YamlNode& root, const char* section,
                    std::vector<std::string>& warnings) {
  for (const YamlNode& item : items_in(root, section)) {
    const auto warn = [&](std::string_view text) {
      const std::string name = field_text(item, "name", field_text(item, "user"));
      warnings.emplace_back(InputError(item.origin,
                                       fmt::format("{} of {}: {}", in_quotes(name), section, text),
                                       "the rest of the file is served")
                                .what());
    };
    try {
      import_access_item(access, section, as_texts(item));
      if (!items_in(item, "limits").empty()) warn("its limits are not enforced");
    } catch (const ApiError& error) {
      // The rest of such a list quotes the value, which may be a password's hash.
      const Json& reason = error.reason.is_array() ? error.reason.front() : error.reason;
      warn(fmt::format("it is invalid, and left out ({})", reason.get<std::string>()));
    }
  }
}

}  // namespace

Access first_access(ServedBroker& broker, const ScenarioFile& file,
                    std::vector<std::string>& warnings) {
  Access access;
  for (const std::string& in_engine : broker.engine().inspector().vhost_names()) {
    const std::string name = site_vhost(in_engine, broker.scenario().sites).name;
    if (!access.vhosts().contains(name)) access.set_vhost(name, {});
  }
  const auto path = file.definitions_path();
  const std::vector<YamlNode> exports = path ? read_exports(*path) : std::vector<YamlNode>();
  const auto has_guest = [](const YamlNode& root) {
    return std::ranges::any_of(items_in(root, "users"), [](const YamlNode& user) {
      return field_text(user, "name") == kGuest;
    });
  };
  const bool defines_guest = std::ranges::any_of(exports, has_guest);
  access.clear_permissions({"/", kGuest});
  for (const char* section : kAccessSections) {
    for (const YamlNode& root : exports) import_section(access, root, section, warnings);
  }
  for (const auto& [name, notes] : access.vhosts()) {
    if (defines_guest || access.permissions().contains({name, kGuest})) continue;
    access.set_permissions({name, kGuest}, Permissions::all());
  }
  return access;
}

}  // namespace brokersim::serve::api
