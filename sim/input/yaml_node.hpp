#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/input/input_error.hpp"

namespace brokersim {

/// A YAML value with aliases copied and merges applied, which knows where it was written.
struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  /// A scalar's text. For a null, the comment that stands where its value would.
  std::string text;
  /// A quoted scalar is text, even if it looks like a number.
  bool quoted = false;
  /// A list's items or a map's entries, in the order they were written.
  std::vector<YamlNode> children;
  /// The key of a map's entry. An item has its list's, so that messages can name it.
  std::string key;
  Origin origin;
  Origin key_origin;
  bool key_quoted = false;

  static YamlNode plain(std::string text);
  /// A scalar that reads back as this text, quoted only if it would otherwise not.
  static YamlNode string(std::string text);
  static YamlNode list() { return {.kind = Kind::list}; }
  static YamlNode map() { return {.kind = Kind::map}; }

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] bool is(std::string_view word) const { return is_scalar() && text == word; }

  /// A map's entry, or null.
  [[nodiscard]] const YamlNode* find(std::string_view name) const;
  [[nodiscard]] YamlNode* find(std::string_view name);
  [[nodiscard]] std::vector<std::string> keys() const;

  /// Appends an entry that the map does not have yet.
  YamlNode& add(const std::string& name, YamlNode value);
  /// Replaces or appends an entry.
  YamlNode& set(const std::string& name, YamlNode value);
  void erase(std::string_view name);
  /// Gives it, and the items of a list, this key.
  void rename(const std::string& name);

  /// A mistake at this value, led by its key.
  [[nodiscard]] InputError error(std::string_view cause, std::string remedy) const;
};

}  // namespace brokersim
