#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sim/scenario/load/loading.hpp"
#include "sim/scenario/paths/path.hpp"

namespace brokersim {

/// The paths of every `set` in the timeline. A path may lead inside a distribution or a list of
/// phases, as `consumers.c.service.normal.mean` does, and the rest of that value must then be what
/// the other entries in force have made it.
class SetPaths {
 public:
  /// `order` lists the timeline's entries by their first time.
  SetPaths(const std::vector<std::size_t>& order, const Loading& loading);

  /// The setting that stands that many levels down the place, after the change. If `inner` is not
  /// empty, only that key of the setting is asked for. Throws InputError if the result would depend
  /// on the moment.
  [[nodiscard]] YamlNode changed(const YamlNode& change, const Place& place, std::size_t levels,
                                 std::string_view inner) const;

 private:
  struct Path {
    const TimelineEntry* entry = nullptr;
    const YamlNode* change = nullptr;
    Place place;
  };

  static YamlNode after(const Path& path, std::size_t levels, YamlNode setting);

  const YamlNode& root_;
  std::vector<Path> paths_;
};

}  // namespace brokersim
