#include "sim/scenario/frameworks/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/input/map_reader.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_writer.hpp"

namespace brokersim::frameworks {
namespace {

constexpr std::size_t kMostSettings = 2'000;

void collect(const YamlNode& map, bool is_nested, std::vector<std::string>& keys,
             std::vector<Setting>& found) {
  for (const YamlNode& entry : entries_of(map)) {
    if (found.size() == kMostSettings) {
      throw InputError(entry.key_origin,
                       fmt::format("a framework has over the limit of {} settings", kMostSettings),
                       "keep those that are about its workers");
    }
    keys.push_back(entry.key);
    if (is_nested && entry.is_map() && !entry.children.empty()) {
      collect(entry, is_nested, keys, found);
    } else {
      Setting& setting = found.emplace_back(Setting{keys, "", entry});
      setting.name = setting.as_written();
    }
    keys.pop_back();
  }
}

bool is_off(const YamlNode& value) {
  if (!value.is_scalar()) return value.children.empty();
  return is_none(value) || value.is("0") || lower_case(value.text) == "false";
}

}  // namespace

std::string Setting::as_written() const { return fmt::format("{}", fmt::join(keys, ".")); }

std::vector<Setting> settings_in(const YamlNode& map, bool is_nested) {
  std::vector<Setting> found;
  std::vector<std::string> keys;
  collect(map, is_nested, keys, found);
  return found;
}

std::string relaxed(std::string_view name) {
  std::string text = lower_case(name);
  std::erase_if(text, [](char c) { return c == '-' || c == '_'; });
  return text;
}

bool strip_prefix(std::string& name, std::string_view prefix) {
  if (!lower_case(name).starts_with(lower_case(prefix))) return false;
  name.erase(0, prefix.size());
  return true;
}

bool is_none(const YamlNode& value) { return value.is_null() || value.is("None"); }

Duration as_time(const YamlNode& node, Duration unit) {
  const auto number = parse_number(as_text(node));
  if (!number) return as_duration(node);
  const double time = *number * static_cast<double>(unit);
  if (time < 0 || time > static_cast<double>(kLongestDuration))
    throw node.error(node.text + " is out of range", "use a time from 0 to 50 years");
  return std::llround(time);
}

Settings::Settings(std::vector<Setting> written, Mistakes& mistakes)
    : written_(std::move(written)), is_taken_(written_.size()), mistakes_(mistakes) {}

std::vector<const Setting*> Settings::matching(const Patterns& patterns) const {
  std::vector<const Setting*> found;
  for (const Setting& setting : written_) {
    const std::string name = relaxed(setting.name);
    const auto fits = [&](std::string_view pattern) {
      return fnmatch(relaxed(pattern).c_str(), name.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(patterns, fits)) found.push_back(&setting);
  }
  return found;
}

std::vector<const Setting*> Settings::take(const Patterns& patterns) {
  for (const std::string_view pattern : patterns) {
    if (pattern.find('*') == std::string_view::npos) known_.emplace_back(pattern);
  }
  std::vector<const Setting*> taken;
  for (const Setting* setting : matching(patterns)) {
    const auto index = static_cast<std::size_t>(setting - written_.data());
    if (!is_taken_[index]) taken.push_back(setting);
    is_taken_[index] = true;
  }
  return taken;
}

const YamlNode* Settings::find(std::string_view name) {
  const std::vector<const Setting*> spellings = matching({name});
  for (const Setting* other : take({name})) {
    const Setting& first = *spellings.front();
    if (to_yaml_line(other->value) == to_yaml_line(first.value)) continue;
    mistakes_.add(other->value.key_origin,
                  fmt::format("{} and {} give {} different values", in_quotes(first.as_written()),
                              in_quotes(other->as_written()), name),
                  "keep one");
  }
  return spellings.empty() || is_none(spellings.front()->value) ? nullptr
                                                                : &spellings.front()->value;
}

bool Settings::flag(std::string_view name, bool otherwise) { return get(name, otherwise, as_bool); }

std::int64_t Settings::whole(std::string_view name, std::int64_t otherwise, std::int64_t least,
                             std::int64_t most) {
  return get(name, otherwise, integer_in(least, most));
}

double Settings::factor(std::string_view name, double otherwise) {
  return get(name, otherwise, [](const YamlNode& node) {
    if (as_number(node) < 1) throw node.error(node.text + " is below 1", "use 1 or more");
    return as_number(node);
  });
}

Duration Settings::time(std::string_view name, Duration otherwise, Duration unit) {
  return get(name, otherwise, [&](const YamlNode& node) { return as_time(node, unit); });
}

std::string Settings::word(std::string_view name, const std::vector<std::string>& words) {
  return get(name, words.front(), [&](YamlNode node) {
    node.text = lower_case(node.text);
    return words[as_word_index(node, words)];
  });
}

void Settings::refuse(const Patterns& patterns, std::string_view remedy,
                      std::string_view harmless) {
  for (const Setting* setting : take(patterns)) {
    const YamlNode& value = setting->value;
    if (is_off(value) || (!harmless.empty() && lower_case(value.text) == harmless)) continue;
    mistakes_.add(value.key_origin,
                  fmt::format("{} can change the result, and is not modelled",
                              printable(setting->as_written())),
                  std::string(remedy));
  }
}

void Settings::ignore(const Patterns& patterns, std::string_view reason) {
  for (const Setting* setting : take(patterns)) ignored_.push_back({setting, std::string(reason)});
}

void Settings::report_unknown(std::string_view framework) {
  for (const Setting* setting : take({"*"})) {
    const YamlNode& value = setting->value;
    if (value.is_map() && value.children.empty()) continue;
    std::string remedy = did_you_mean(setting->name, known_);
    if (remedy.empty()) remedy = "remove it; docs/frameworks.md lists the settings";
    if (value.is_null() && value.key.find_first_of(":=") != std::string::npos)
      remedy = "write it as NAME: VALUE, with a space after the colon";
    mistakes_.add(
        value.key_origin,
        fmt::format("unknown setting {} of {}", in_quotes(setting->as_written()), framework),
        std::move(remedy));
  }
}

}  // namespace brokersim::frameworks
