#include "sim/wire/properties.hpp"

#include <memory>
#include <utility>
#include <variant>

#include "sim/wire/frames.hpp"

namespace brokersim::wire {
namespace {

constexpr std::uint16_t kFirstFlag = 0x8000;
constexpr std::int64_t kPersistent = 2;

engine::Field read_property(Reader& in, Property::Type type) {
  switch (type) {
    case Property::Type::octet: return {std::int64_t{in.octet()}};
    case Property::Type::shortstr: return {std::string(in.short_text())};
    case Property::Type::table: return {in.table()};
    case Property::Type::timestamp: break;
  }
  return {static_cast<std::int64_t>(in.long_long_number())};
}

/// False if the value is of another type.
bool write_property(Writer& out, Property::Type type, const engine::Field& value) {
  const auto* number = value.as<std::int64_t>();
  if (type == Property::Type::shortstr && value.as<std::string>() != nullptr) {
    out.short_text(*value.as<std::string>());
  } else if (type == Property::Type::table && value.as<engine::Table>() != nullptr) {
    out.table(*value.as<engine::Table>());
  } else if (type == Property::Type::octet && number != nullptr) {
    out.octet(static_cast<std::uint8_t>(*number));
  } else if (type == Property::Type::timestamp && number != nullptr) {
    out.long_long_number(static_cast<std::uint64_t>(*number));
  } else {
    return false;
  }
  return true;
}

}  // namespace

engine::Table decode_properties(std::string_view bytes) {
  Reader in(bytes);
  engine::Table properties;
  unsigned flags = in.short_number();
  for (const auto& [name, type] : kBasicProperties) {
    if ((flags & kFirstFlag) != 0) properties.emplace_back(name, read_property(in, type));
    flags <<= 1;
  }
  in.expect_end();
  return properties;
}

std::string encode_properties(const engine::Table& properties) {
  std::string bytes(2, '\0');
  Writer out(bytes);
  unsigned flags = 0;
  unsigned flag = kFirstFlag;
  for (const auto& [name, type] : kBasicProperties) {
    const engine::Field* value = find(properties, name);
    if (value != nullptr && write_property(out, type, *value)) flags |= flag;
    flag >>= 1;
  }
  bytes[0] = static_cast<char>(flags >> 8);
  bytes[1] = static_cast<char>(flags);
  return bytes;
}

engine::Table properties_of(const engine::Message& message, std::string_view reply_to) {
  auto [headers, all] = message.properties ? *message.properties : engine::Properties{};
  if (message.delay_ms && find(headers, "x-delay") == nullptr) {
    set(headers, "x-delay", {*message.delay_ms});
  }
  if (!headers.empty()) set(all, "headers", {std::move(headers)});
  if (message.persistent) set(all, "delivery_mode", {kPersistent});
  if (message.priority) set(all, "priority", {std::int64_t{*message.priority}});
  if (message.reply_to) set(all, "reply_to", {std::string(reply_to)});
  if (message.expiration_ms) set(all, "expiration", {std::to_string(*message.expiration_ms)});
  return std::move(all);
}

SortedProperties::SortedProperties(engine::Table properties) {
  const auto* mode = find_as<std::int64_t>(properties, "delivery_mode");
  message.persistent = mode != nullptr && *mode == kPersistent;
  engine::Properties rest;
  for (auto& [name, field] : properties) {
    if (name == "headers") {
      rest.headers = std::get<engine::Table>(std::move(field.value));
    } else if (name == "priority") {
      message.priority = static_cast<std::uint8_t>(std::get<std::int64_t>(field.value));
    } else if (name == "reply_to" || name == "expiration") {
      (name == "reply_to" ? reply_to : expiration) = std::get<std::string>(std::move(field.value));
    } else {
      rest.others.emplace_back(std::move(name), std::move(field));
    }
  }
  if (!rest.headers.empty() || !rest.others.empty()) {
    message.properties = std::make_shared<const engine::Properties>(std::move(rest));
  }
}

}  // namespace brokersim::wire
