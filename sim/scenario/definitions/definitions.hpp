#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/version.hpp"
#include "sim/input/yaml_node.hpp"
#include "sim/scenario/spec/scenario.hpp"

// A topology is read in two steps. Whatever form it is kept in, reading gives a `source`: a tree
// like an export's, without credentials, which a result folder stores. Importing then makes a
// scenario's sections of that.

namespace brokersim {

/// About an item that was left out, in whole or in part.
struct DefinitionsNote {
  /// RabbitMQ would refuse it. Otherwise it is valid, but not simulated.
  bool is_invalid = false;
  std::string text;
  Origin origin;
  /// For a binding, `exchanges.ID` of its source, which now routes differently. Else `definitions`.
  std::string subject;
};

/// Whether the warning came from a DefinitionsNote.
inline bool is_definitions_note(const Warning& warning) {
  return warning.code.ends_with("-definition");
}

/// What definitions give a scenario.
struct Definitions {
  /// As read_definitions() gives it.
  YamlNode source;
  /// `vhosts`, `exchanges`, `queues`, `policies`, `shovels`, `upstreams` and `upstream_sets`, as a
  /// scenario would write them.
  YamlNode sections = YamlNode::map();
  std::vector<BindingSpec> bindings;
  std::vector<DefinitionsNote> notes;
  /// Counts of what has no bearing on messages: "users (3)".
  std::vector<std::string> unrelated;
};

/// The source of a file or a folder, with the settings of a rabbitmq.conf beside it. Throws
/// InputError.
YamlNode read_definitions(const std::filesystem::path& path, const Origin& asked_at = {});
/// The exports in a file or a folder as they were written, with their credentials. They are for
/// logins alone, and must never be stored. A pipe gives none, since it has been read already.
std::vector<YamlNode> read_exports(const std::filesystem::path& path);
/// As if `file` held that text.
YamlNode parse_definitions(std::string_view bytes, const std::filesystem::path& file);

/// A list of the source's, or none.
const std::vector<YamlNode>& items_in(const YamlNode& source, std::string_view section);
std::string field_text(const YamlNode& item, std::string_view key, std::string_view absent = "");

/// `/`, unless all its queues and exchanges are in one other virtual host.
std::string main_vhost(const YamlNode& source);
/// Whether it is an export of one virtual host that does not say which.
bool names_no_vhost(const YamlNode& source);

/// Each item is taken, or has a note. Those that name no virtual host are in the default one.
/// Without a version, it is the source's that judges them.
Definitions import_definitions(YamlNode source, const std::string& default_vhost,
                               std::optional<engine::Version> version = {});

}  // namespace brokersim
