#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/amqp/result.hpp"
#include "engine/amqp/table.hpp"

// The JSON of requests and of errors. Every reader here throws ApiError, and takes null for absent.

namespace brokersim::serve::api {

using Json = nlohmann::json;

/// Ends a request. Its body is {"error": ..., "reason": ...}.
struct ApiError : std::exception {
  ApiError(unsigned code, std::string name, Json why)
      : status(code), error(std::move(name)), reason(std::move(why)) {}

  unsigned status;
  std::string error;
  Json reason;
};

ApiError bad_request(Json reason);
ApiError object_not_found();
ApiError not_found(std::string reason);
ApiError not_authorised(std::string reason);
ApiError unavailable(std::string reason);
/// For what RabbitMQ would accept, and this broker would not act on.
ApiError unsupported(std::string_view what);
/// As RabbitMQ answers a refused declaration, binding or deletion.
ApiError error_of(const engine::Refusal& refusal);
void require_ok(const engine::Status& status);

/// An empty text is an empty object. `complaint` is the reason if it is no object.
Json parse_object(std::string_view text, const char* complaint = "not_json");
/// Bytes that are not UTF-8 become replacement characters.
std::string text_of(const Json& value);

/// Null if it is absent.
const Json& member(const Json& object, const char* key);
void require_keys(const Json& object, std::initializer_list<const char*> keys);
std::string text_in(const Json& object, const char* key, std::string absent = "");
/// For what AMQP holds in a short string.
std::string checked_name(std::string name);
/// These two also take a string, which is what rabbitmqadmin sends.
bool flag_in(const Json& object, const char* key, bool absent);
std::optional<std::int64_t> integer_in(const Json& object, const char* key);
std::optional<std::int64_t> integer_of(std::string_view text);
/// A list, or a text with commas.
std::vector<std::string> words_in(const Json& object, const char* key);
std::string bytes_of_base64(const std::string& text);

engine::Table table_in(const Json& object, const char* key);
Json json_of(const engine::Table& table);
Json json_of(const engine::Field& field);

}  // namespace brokersim::serve::api
