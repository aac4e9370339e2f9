#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/time.hpp"
#include "sim/input/mistakes.hpp"
#include "sim/input/yaml_node.hpp"

namespace brokersim::frameworks {

/// One setting of a framework, as the user wrote it.
struct Setting {
  /// The keys that lead to it from the framework's name.
  std::vector<std::string> keys;
  /// Those keys joined by dots, until the framework changes it to its usual spelling.
  std::string name;
  YamlNode value;

  [[nodiscard]] std::string as_written() const;
};

/// The entries of a map. With `is_nested`, the entries of the maps in it instead of those maps.
std::vector<Setting> settings_in(const YamlNode& map, bool is_nested);

/// In lower case, without dashes and underscores. Names are compared in this form.
std::string relaxed(std::string_view name);

/// Removes the prefix, in any letter case. True if it was there.
bool strip_prefix(std::string& name, std::string_view prefix);

/// YAML's null, or Python's None.
bool is_none(const YamlNode& value);

/// A number of `unit`s, or a duration with a unit of its own. Throws InputError.
Duration as_time(const YamlNode& node, Duration unit);

/// The settings of one consumer's framework. Each must be read, refused or ignored; any other is
/// unknown. A bad value is noted as a mistake and gives the default, so that reading goes on.
class Settings {
 public:
  /// Names, in which `*` stands for any text.
  using Patterns = std::vector<std::string_view>;

  Settings(std::vector<Setting> written, Mistakes& mistakes);

  /// Null if it is left out, null or None.
  const YamlNode* find(std::string_view name);
  /// Whether any is written, whatever its value.
  [[nodiscard]] bool has(const Patterns& patterns) const { return !matching(patterns).empty(); }
  [[nodiscard]] std::vector<const Setting*> matching(const Patterns& patterns) const;

  template <typename Value, typename Convert>
  Value get(std::string_view name, Value value, const Convert& convert) {
    if (const YamlNode* node = find(name)) mistakes_.attempt([&] { value = convert(*node); });
    return value;
  }
  bool flag(std::string_view name, bool otherwise);
  std::int64_t whole(std::string_view name, std::int64_t otherwise, std::int64_t least,
                     std::int64_t most = 65'535);
  double factor(std::string_view name, double otherwise);
  Duration time(std::string_view name, Duration otherwise, Duration unit);
  /// One of the words, in any letter case. The first is the default.
  std::string word(std::string_view name, const std::vector<std::string>& words);

  /// For what matters and is not modelled. A setting that is off passes: null, None, false, 0,
  /// empty, or the word `harmless`.
  void refuse(const Patterns& patterns, std::string_view remedy, std::string_view harmless = {});
  /// For what cannot change a result. It leaves alone what was read or refused before.
  void ignore(const Patterns& patterns, std::string_view reason = "in a simulation");
  /// Notes a mistake for each setting that nobody asked for.
  void report_unknown(std::string_view framework);

  struct Ignored {
    const Setting* setting;
    /// Completes "has no effect".
    std::string reason;
  };
  [[nodiscard]] const std::vector<Ignored>& ignored() const { return ignored_; }

 private:
  /// Those that match and were not dealt with yet. From now on they are.
  std::vector<const Setting*> take(const Patterns& patterns);

  std::vector<Setting> written_;
  std::vector<bool> is_taken_;
  Mistakes& mistakes_;
  std::vector<std::string> known_;
  std::vector<Ignored> ignored_;
};

}  // namespace brokersim::frameworks
