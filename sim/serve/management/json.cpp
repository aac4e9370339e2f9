#include "sim/serve/management/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <limits>
#include <utility>

#include "engine/core/overloaded.hpp"
#include "sim/http/message.hpp"
#include "sim/input/json_nesting.hpp"
#include "sim/input/text.hpp"
#include "sim/serve/amqp/protocol_error.hpp"

namespace brokersim::serve::api {
namespace {

constexpr int kDeepestJson = 32;
constexpr std::size_t kLongestName = 255;

engine::Field field_of(const Json& value) {
  if (value.is_null()) throw bad_request("null_not_allowed");
  if (value.is_boolean()) return {value.get<bool>()};
  if (value.is_string()) return {value.get<std::string>()};
  if (value.is_number_unsigned() &&
      value.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
    throw bad_request(text_of(value) + " does not fit a signed integer of 64 bits");
  }
  if (value.is_number_integer()) return {value.get<std::int64_t>()};
  if (value.is_number()) return {value.get<double>()};
  if (value.is_array()) {
    engine::Array items;
    for (const Json& item : value) items.push_back(field_of(item));
    return {std::move(items)};
  }
  engine::Table table;
  for (const auto& [key, item] : value.items())
    table.emplace_back(checked_name(key), field_of(item));
  return {std::move(table)};
}

}  // namespace

ApiError bad_request(Json reason) { return {400, "bad_request", std::move(reason)}; }
ApiError object_not_found() { return {404, "Object Not Found", "Not Found"}; }
ApiError not_found(std::string reason) { return {404, "not_found", std::move(reason)}; }
ApiError not_authorised(std::string reason) { return {401, "not_authorised", std::move(reason)}; }
ApiError unavailable(std::string reason) { return {503, "unavailable", std::move(reason)}; }

ApiError unsupported(std::string_view what) {
  return bad_request(fmt::format("brokersim does not have {}", what));
}

ApiError error_of(const engine::Refusal& refusal) {
  if (refusal.code == engine::ReplyCode::access_refused) return not_authorised("Access refused.");
  const std::string reply = refusal.reply_text.value_or("");
  std::string text = reply.empty() ? refusal.text : reply;
  text += advice_after(refusal);
  return refusal.code == engine::ReplyCode::not_found ? not_found(text) : bad_request(text);
}

void require_ok(const engine::Status& status) {
  if (!status.ok()) throw error_of(status.refusal());
}

Json parse_object(std::string_view text, const char* complaint) {
  if (trimmed(text).empty()) return Json::object();
  if (json_nests_deeper_than(kDeepestJson, text))
    throw bad_request(fmt::format("JSON may be nested {} deep", kDeepestJson));
  Json object = Json::parse(text, nullptr, false);
  if (!object.is_object()) throw bad_request(complaint);
  return object;
}

std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found != object.end() ? *found : absent;
}

void require_keys(const Json& object, std::initializer_list<const char*> keys) {
  std::vector<std::string> missing;
  for (const char* key : keys) {
    if (member(object, key).is_null()) missing.push_back(fmt::format("{{key_missing,{}}}", key));
  }
  if (!missing.empty()) throw bad_request(fmt::format("[{}]", fmt::join(missing, ",")));
}

std::string text_in(const Json& object, const char* key, std::string absent) {
  const Json& value = member(object, key);
  if (value.is_null()) return absent;
  if (!value.is_string()) throw bad_request(fmt::format("{}_not_string", key));
  return value.get<std::string>();
}

std::string checked_name(std::string name) {
  if (name.size() <= kLongestName) return name;
  throw bad_request(fmt::format("{} is longer than {} bytes", in_quotes(name), kLongestName));
}

bool flag_in(const Json& object, const char* key, bool absent) {
  const Json& value = member(object, key);
  if (value.is_null()) return absent;
  if (value.is_boolean()) return value.get<bool>();
  const std::string word = value.is_string() ? lower_case(value.get<std::string>()) : "";
  if (word != "true" && word != "false") throw bad_request(Json::array({"not_boolean", value}));
  return word == "true";
}

std::optional<std::int64_t> integer_of(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<std::int64_t> integer_in(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (value.is_null()) return std::nullopt;
  const auto number = integer_of(value.is_string() ? value.get<std::string>() : text_of(value));
  if (!number) throw bad_request(Json::array({"not_integer", value}));
  return number;
}

std::vector<std::string> words_in(const Json& object, const char* key) {
  const Json& value = member(object, key);
  std::vector<std::string> words;
  if (value.is_null()) return words;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (!item.is_string()) throw bad_request(fmt::format("{}_not_string", key));
    for (const std::string_view word : split(item.get_ref<const std::string&>(), ',')) {
      if (!trimmed(word).empty()) words.emplace_back(trimmed(word));
    }
  }
  return words;
}

std::string bytes_of_base64(const std::string& text) {
  std::optional<std::string> bytes = http::base64_decoded(text);
  if (!bytes) throw bad_request(Json::array({"not_base64", text}));
  return std::move(*bytes);
}

engine::Table table_in(const Json& object, const char* key) {
  const Json& value = member(object, key);
  // Erlang and PHP write an empty table as [].
  if (value.empty()) return {};
  if (!value.is_object()) throw bad_request(fmt::format("{}_not_object", key));
  return std::get<engine::Table>(field_of(value).value);
}

Json json_of(const engine::Table& table) {
  Json object = Json::object();
  for (const auto& [key, field] : table) object[key] = json_of(field);
  return object;
}

Json json_of(const engine::Field& field) {
  return std::visit(Overloaded{[](std::monostate) { return Json("undefined"); },
                               [](const engine::Table& table) { return json_of(table); },
                               [](const engine::Array& items) {
                                 Json list = Json::array();
                                 for (const auto& item : items) list.push_back(json_of(item));
                                 return list;
                               },
                               [](const auto& plain) { return Json(plain); }},
                    field.value);
}

}  // namespace brokersim::serve::api
