#include "sim/scenario/load/set_paths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "sim/input/text.hpp"
#include "sim/input/yaml_writer.hpp"

namespace brokersim {
namespace {

Time first_start(const TimelineEntry& entry) { return entry.at.value_or(0); }

Time last_start(const TimelineEntry& entry) { return entry.every ? kNever : first_start(entry); }

Time last_end(const TimelineEntry& entry) {
  return entry.every || !entry.length ? kNever : first_start(entry) + *entry.length;
}

bool is_in_force_throughout(const TimelineEntry& one, const TimelineEntry& other) {
  return &one == &other ||
         (!one.every && first_start(one) <= first_start(other) && last_end(one) >= last_end(other));
}

bool may_be_in_force_at_start(const TimelineEntry& one, const TimelineEntry& other) {
  return first_start(one) <= last_start(other) && last_end(one) > first_start(other);
}

/// A copy of what the scenario has that many levels down the place; a null if it has nothing.
YamlNode written_at(const YamlNode& root, const Place& place, std::size_t levels,
                    const Origin& origin) {
  const YamlNode* written = &root;
  for (std::size_t level = 0; level < levels; ++level) {
    const std::size_t position = place.positions[level];
    if (position == Place::kAbsent) return {.key = place.keys[levels - 1], .origin = origin};
    written = &written->children[position];
  }
  return *written;
}

bool begin_alike(const Place& one, const Place& other, std::size_t levels) {
  return one.keys.size() >= levels &&
         std::ranges::equal(std::span(one.keys).first(levels), std::span(other.keys).first(levels));
}

}  // namespace

SetPaths::SetPaths(const std::vector<std::size_t>& order, const Loading& loading)
    : root_(loading.root) {
  for (const std::size_t index : order) {
    const YamlNode* changes = root_.find("timeline")->children[index].find("set");
    if (changes == nullptr) continue;
    for (const YamlNode& change : changes->children) {
      // A bad path is reported when its entry is read.
      Mistakes().attempt([&] {
        for (Place& place : resolve_path(root_, change.key, change, change.key_origin)) {
          paths_.push_back({&loading.scenario.timeline[index], &change, std::move(place)});
        }
      });
    }
  }
}

YamlNode SetPaths::after(const Path& path, std::size_t levels, YamlNode setting) {
  // The place was found in what is written, and the setting may have changed shape since.
  YamlNode parent = YamlNode::map();
  const std::string& key = path.place.keys[levels - 1];
  parent.add(key, std::move(setting));
  const auto keys = std::span(path.place.keys).subspan(levels - 1);
  apply_path(parent, fmt::format("{}", fmt::join(keys, ".")), *path.change,
             path.change->key_origin);
  return parent.children.empty() ? YamlNode{} : std::move(parent.children.front());
}

YamlNode SetPaths::changed(const YamlNode& change, const Place& place, std::size_t levels,
                           std::string_view inner) const {
  YamlNode before = written_at(root_, place, levels, change.origin);
  if (place.keys.size() <= levels + (inner.empty() ? 0 : 1)) {
    assign(before, place.below(levels), change, change.key_origin);
    return before;
  }

  const auto own = std::ranges::find_if(paths_, [&](const Path& path) {
    return path.change == &change && path.place.keys == place.keys;
  });
  std::vector<const Path*> passing;
  for (const Path& other : paths_) {
    if (!begin_alike(other.place, place, levels)) continue;
    const bool is_earlier = &other < &*own;
    const bool either_repeats = other.entry->every || own->entry->every;
    if (!is_earlier && (other.entry == own->entry || !either_repeats)) continue;
    if (is_earlier && is_in_force_throughout(*other.entry, *own->entry)) {
      before = after(other, levels, std::move(before));
      if (!own->entry->every) {
        std::erase_if(passing,
                      [&](const Path* old) { return old->place.keys == other.place.keys; });
      }
    } else if (may_be_in_force_at_start(*other.entry, *own->entry)) {
      passing.push_back(&other);
    }
  }

  const auto text_of = [&](const YamlNode& setting) {
    const YamlNode* part = inner.empty() ? &setting : setting.find(inner);
    return part != nullptr ? to_yaml_line(*part) : std::string();
  };
  YamlNode result = after(*own, levels, before);
  for (const Path* other : passing) {
    if (text_of(after(*own, levels, after(*other, levels, before))) == text_of(result)) continue;
    throw InputError(change.key_origin,
                     fmt::format("{} sets part of a value that {} changes for some of that time",
                                 in_quotes(change.key), in_quotes(other->change->key)),
                     "set the whole distribution or list of phases here");
  }
  return result;
}

}  // namespace brokersim
