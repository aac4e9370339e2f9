#include "sim/script/transcript.hpp"

#include <array>

#include "engine/amqp/refusals.hpp"
#include "engine/core/overloaded.hpp"

namespace brokersim::script {
namespace {

Json json_of(const engine::Field& field) {
  return std::visit(Overloaded{
                        [](std::monostate) { return Json(); },
                        [](const engine::Array& items) {
                          Json list = Json::array();
                          for (const engine::Field& item : items) list.push_back(json_of(item));
                          return list;
                        },
                        [](const engine::Table& table) {
                          Json map = Json::object();
                          for (const auto& [key, item] : table) map[key] = json_of(item);
                          return map;
                        },
                        [](const auto& plain) { return Json(plain); },
                    },
                    field.value);
}

Json sorted_by_key(const std::map<std::string, Json>& entries) {
  Json map = Json::object();
  for (const auto& [key, value] : entries) map[key] = value;
  return map;
}

Json describe_headers(const engine::Table& table) {
  std::map<std::string, Json> headers;
  for (const auto& [key, value] : table) headers[key] = json_of(value);
  if (const auto deaths = headers.find("x-death"); deaths != headers.end()) {
    for (Json& death : deaths->second) {
      if (death.is_object()) death.erase("time");
    }
  }
  return sorted_by_key(headers);
}

}  // namespace

void describe_message(const engine::Message& message, const engine::Broker& broker, Json& target) {
  target["exchange"] = std::string(broker.name_of(message.exchange));
  target["routing_key"] = std::string(broker.name_of(message.routing_key));
  std::map<std::string, Json> properties;
  if (message.priority) properties["priority"] = *message.priority;
  if (message.reply_to) properties["reply_to"] = std::string(broker.name_of(*message.reply_to));
  if (message.expiration_ms) properties["expiration"] = std::to_string(*message.expiration_ms);
  if (message.properties) {
    for (const auto& [key, value] : message.properties->others) properties[key] = json_of(value);
    const engine::Table& headers = message.properties->headers;
    if (!headers.empty()) properties["headers"] = describe_headers(headers);
  }
  if (!properties.empty()) target["properties"] = sorted_by_key(properties);
}

Json describe_code(engine::ReplyCode code) {
  return {{"code", static_cast<int>(code)}, {"name", name_of(code)}};
}

Json describe_refusal(const engine::Refusal& refusal) {
  constexpr std::array kClosed = {"nothing", "channel", "connection"};
  Json error = describe_code(refusal.code);
  error["closed"] = kClosed.at(static_cast<std::size_t>(refusal.closes));
  return error;
}

std::string GeneratedNames::show(const std::string& text) {
  for (const std::string_view prefix : {"amq.gen-", "amq.ctag-", "amq.rabbitmq.reply-to."}) {
    if (!text.starts_with(prefix)) continue;
    if (text.find_first_not_of("0123456789", prefix.size()) == std::string::npos) break;
    const auto [name, is_new] = shown_.try_emplace(text);
    if (is_new) {
      name->second = std::string(prefix) + std::to_string(++counts_[prefix]);
      real_[name->second] = text;
    }
    return name->second;
  }
  return text;
}

void GeneratedNames::show_all(Json& value) {
  if (value.is_string()) {
    value = show(value.get<std::string>());
  } else if (value.is_structured()) {
    for (Json& part : value) show_all(part);
  }
}

void GeneratedNames::resolve_all(YamlNode& node) const {
  if (const auto real = real_.find(node.text); real != real_.end()) node.text = real->second;
  for (YamlNode& child : node.children) resolve_all(child);
}

}  // namespace brokersim::script
