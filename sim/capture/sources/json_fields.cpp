#include "sim/capture/sources/json_fields.hpp"

#include <algorithm>

#include "sim/input/json_nesting.hpp"
#include "sim/input/scalars.hpp"
#include "sim/scenario/credentials.hpp"

namespace brokersim::capture {

Json parse_json(std::string_view text) {
  constexpr int kDeepest = 100;
  return Json::parse(json_nests_deeper_than(kDeepest, text) ? std::string_view() : text, nullptr,
                     false);
}

const Json& json_at(const Json& object, std::string_view path) {
  static const Json absent;
  const std::size_t dot = path.find('.');
  const auto field = object.find(path.substr(0, dot));
  if (field == object.end()) return absent;
  return dot == std::string_view::npos ? *field : json_at(*field, path.substr(dot + 1));
}

std::string text_at(const Json& object, std::string_view path) {
  const Json& value = json_at(object, path);
  return value.is_string() ? without_url_secrets(value.get<std::string>()) : "";
}

std::optional<double> number_in(const Json& value) {
  if (value.is_string()) return parse_number(value.get_ref<const std::string&>());
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::optional<double> number_at(const Json& object, std::string_view path) {
  return number_in(json_at(object, path));
}

int integer_at(const Json& object, std::string_view path) {
  return static_cast<int>(std::clamp(number_at(object, path).value_or(0), -2e9, 2e9));
}

bool flag_at(const Json& object, std::string_view path, bool absent) {
  const Json& value = json_at(object, path);
  return value.is_boolean() ? value.get<bool>() : absent;
}

const Json::array_t& list_at(const Json& object, std::string_view path) {
  static const Json::array_t none;
  const Json& value = json_at(object, path);
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

}  // namespace brokersim::capture
