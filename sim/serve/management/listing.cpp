// The query parameters that every list and object takes: columns, sorting, names and pages.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/topology/pattern.hpp"
#include "sim/input/text.hpp"
#include "sim/serve/management/call.hpp"

namespace brokersim::serve::api {
namespace {

constexpr std::int64_t kUsualPageSize = 100;
constexpr std::int64_t kLargestPageSize = 500;

/// A column such as message_stats.ack reaches into objects, and into each item of a list.
Json only_columns(Json value, const std::vector<std::string_view>& columns) {
  if (value.is_array()) {
    for (Json& item : value) item = only_columns(std::move(item), columns);
  }
  if (!value.is_object()) return value;
  Json kept = Json::object();
  for (const auto& [key, inner] : value.items()) {
    std::vector<std::string_view> below;
    for (const std::string_view column : columns) {
      if (column.starts_with(key + ".")) below.push_back(column.substr(key.size() + 1));
    }
    // RabbitMQ does not reach into arguments.
    if (std::ranges::count(columns, key) > 0 || (key == "arguments" && !below.empty())) {
      kept[key] = std::move(inner);
    } else if (!below.empty()) {
      kept[key] = only_columns(std::move(inner), below);
    }
  }
  return kept;
}

void sort_items(const Call& call, std::vector<Item>& items) {
  if (const auto column = call.request.parameter("sort")) {
    std::multimap<Json, Item> sorted;
    for (Item& item : items) {
      Json key = item.describe();
      for (const std::string_view part : split(*column, '.')) {
        key = Json(member(key, std::string(part).c_str()));
      }
      sorted.emplace(std::move(key), std::move(item));
    }
    items.clear();
    for (auto& [key, item] : sorted) items.push_back(std::move(item));
  }
  if (call.asks("sort_reverse")) std::ranges::reverse(items);
}

void filter_by_name(const Call& call, std::vector<Item>& items) {
  const std::string wanted(call.request.parameter("name").value_or(""));
  if (call.asks("use_regex")) {
    const engine::Pattern pattern("(?i)" + wanted);
    std::erase_if(items, [&](const Item& item) {
      return !pattern.error().empty() || !pattern.matches(item.name);
    });
  } else {
    std::erase_if(items, [part = lower_case(wanted)](const Item& item) {
      return lower_case(item.name).find(part) == std::string::npos;
    });
  }
}

Json described(const Call& call, const std::vector<Item>& items, std::int64_t begin,
               std::int64_t end) {
  Json list = Json::array();
  for (std::int64_t at = begin; at < std::min(end, std::ssize(items)); ++at) {
    list.push_back(object_answer(call, items[at].describe()).body);
  }
  return list;
}

Json page_of(const Call& call, std::vector<Item> items) {
  const auto size_given = call.request.parameter("page_size");
  const auto page = integer_of(*call.request.parameter("page"));
  const auto size = size_given ? integer_of(*size_given) : kUsualPageSize;
  if (!page || !size) throw bad_request("Pagination parameters are invalid");
  if (*page < 1 || *size < 1 || *size > kLargestPageSize) {
    throw ApiError(400, "invalid_pagination_parameters",
                   fmt::format("Invalid pagination parameters: page number {}, page size {}", *page,
                               size_given.value_or("undefined")));
  }
  const std::size_t total = items.size();
  filter_by_name(call, items);
  const std::int64_t pages = (std::ssize(items) + *size - 1) / *size;
  if (*page > std::max<std::int64_t>(pages, 1)) {
    throw ApiError(400, "page_out_of_range",
                   fmt::format("Page out of range, page: {} page size: {}, len: {}", *page, *size,
                               items.size()));
  }
  Json shown = described(call, items, (*page - 1) * *size, *page * *size);
  Json answer{{"total_count", total},       {"filtered_count", items.size()},
              {"item_count", shown.size()}, {"page", *page},
              {"page_size", *size},         {"page_count", pages}};
  answer["items"] = std::move(shown);
  return answer;
}

}  // namespace

Answer object_answer(const Call& call, Json object) {
  const auto columns = call.request.parameter("columns");
  return {200, columns ? only_columns(std::move(object), split(*columns, ',')) : std::move(object)};
}

Answer list_answer(const Call& call, std::vector<Item> items) {
  sort_items(call, items);
  // As in RabbitMQ, `name` counts only with `page`.
  if (call.request.parameter("page")) return {200, page_of(call, std::move(items))};
  return {200, described(call, items, 0, std::ssize(items))};
}

Answer list_answer(const Call& call, const Json& list) {
  std::vector<Item> items;
  for (const Json& item : list) items.push_back({text_in(item, "name"), [&item] { return item; }});
  return list_answer(call, std::move(items));
}

}  // namespace brokersim::serve::api
