#include "sim/experiment/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"

namespace brokersim {
namespace {

constexpr std::size_t kMostPoints = 100'000;

std::string last_key(const std::string& path) { return path.substr(path.rfind('.') + 1); }

void require_distinct_values(const Axis& axis) {
  std::set<std::string_view> seen;
  for (const Override& value : axis.values) {
    if (seen.insert(value.value).second) continue;
    throw InputError(value.origin,
                     fmt::format("{} has the value {} twice", axis.path, in_quotes(value.value)),
                     "keep one");
  }
}

}  // namespace

Grid::Grid(std::vector<Axis> axes) : axes_(std::move(axes)) {
  std::set<std::string_view> paths;
  for (const Axis& axis : axes_) {
    const Origin& origin = axis.values.front().origin;
    if (!paths.insert(axis.path).second) {
      throw InputError(origin, axis.path + " is varied twice", "give all its values in one list");
    }
    require_distinct_values(axis);
    size_ *= axis.values.size();
    if (size_ > kMostPoints) {
      throw InputError(origin,
                       fmt::format("the values make more than {} combinations", kMostPoints),
                       "vary fewer paths, or take larger steps");
    }
  }
}

Variant Grid::point(std::size_t index) const {
  Variant point;
  std::size_t stride = size_;
  for (const Axis& axis : axes_) {
    stride /= axis.values.size();
    const Override& value = axis.values[index / stride % axis.values.size()];
    const std::string name = short_name(axis.path, axes_);
    if (!point.name.empty()) point.name += ", ";
    // The name of a dispatch policy is clear without its path.
    if (name != "dispatch") point.name += name + "=";
    point.name += value.value;
    point.overrides.push_back(value);
  }
  return point;
}

std::string short_name(const std::string& path, const std::vector<Axis>& axes) {
  const std::string key = last_key(path);
  const auto namesakes =
      std::ranges::count_if(axes, [&](const Axis& other) { return last_key(other.path) == key; });
  return namesakes > 1 ? path : key;
}

Shard Shard::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const std::int64_t number = parts.size() == 2 ? parse_integer(parts[0]).value_or(0) : 0;
  const std::int64_t count = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0;
  if (number < 1 || number > count || std::cmp_greater(count, kMostPoints)) {
    throw InputError(
        origin_named(fmt::format("--shard {}", text)), "that is not a shard",
        fmt::format("write I/N, such as 2/4, with I from 1 to N and N at most {}", kMostPoints));
  }
  return {static_cast<std::size_t>(number), static_cast<std::size_t>(count)};
}

std::string Shard::text() const { return fmt::format("{}/{}", number, count); }

std::vector<std::size_t> Shard::points(std::size_t grid_size) const {
  std::vector<std::size_t> indices;
  for (std::size_t index = number - 1; index < grid_size; index += count) indices.push_back(index);
  return indices;
}

}  // namespace brokersim
