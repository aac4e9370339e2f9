#include "sim/capture/describe/id_maker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "sim/scenario/paths/path.hpp"

namespace brokersim::capture {
namespace {

/// Whether the word after this dot is also a key of a client, as in `orders.retry`.
bool has_client_key_after(const std::string& id, std::size_t dot) {
  const std::string word = id.substr(dot + 1, id.find('.', dot + 1) - dot - 1);
  return std::ranges::count(fields_of_section("consumers"), word) > 0 ||
         std::ranges::count(fields_of_section("producers"), word) > 0;
}

}  // namespace

std::string IdMaker::make(std::string stem) {
  const auto is_in_the_way = [](char c) {
    return static_cast<unsigned char>(c) <= 0x20 || c == 0x7F ||
           std::string_view("<>=!*,\"'\\[]{}#").find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(stem, is_in_the_way, '-');
  // With both `orders` and `orders.retry`, the path `consumers.orders.retry.count` is ambiguous.
  for (std::size_t dot = 0; (dot = stem.find('.', dot)) != std::string::npos; ++dot) {
    if (taken_.contains(stem.substr(0, dot)) && has_client_key_after(stem, dot)) stem[dot] = '-';
  }
  const auto begins_another = [&](const std::string& start) {
    const std::string prefix = start + '.';
    for (auto other = taken_.lower_bound(prefix);
         other != taken_.end() && other->starts_with(prefix); ++other) {
      if (has_client_key_after(*other, start.size())) return true;
    }
    return false;
  };
  std::string id = stem;
  for (int number = 2; begins_another(id) || !taken_.insert(id).second; ++number)
    id = fmt::format("{}-{}", stem, number);
  return id;
}

}  // namespace brokersim::capture
