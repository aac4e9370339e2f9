#include "engine/amqp/erlang_terms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/amqp/field_rules.hpp"
#include "engine/core/overloaded.hpp"

namespace brokersim::engine {
namespace {

std::string erlang_binary(const std::string& bytes) {
  const auto is_printable = [](char letter) { return static_cast<unsigned char>(letter) >= ' '; };
  if (!bytes.empty() && std::ranges::all_of(bytes, is_printable)) {
    return "<<" + to_text({bytes}) + ">>";
  }
  return fmt::format("<<{}>>",
                     fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ","));
}

std::string erlang_element(const Field& item) {
  return fmt::format("{{{},{}}}", erlang_type_of(item), erlang_term_of(item));
}

std::string erlang_element(const Table::value_type& entry) {
  return fmt::format("{{{},{},{}}}", erlang_binary(entry.first), erlang_type_of(entry.second),
                     erlang_term_of(entry.second));
}

}  // namespace

std::string_view erlang_type_of(const Field& field) {
  switch (field.type) {
    case FieldType::int8: return "byte";
    case FieldType::uint8: return "unsignedbyte";
    case FieldType::int16: return "short";
    case FieldType::uint16: return "unsignedshort";
    case FieldType::int32: return "signedint";
    case FieldType::uint32: return "unsignedint";
    case FieldType::int64: return "long";
    case FieldType::timestamp: return "timestamp";
    case FieldType::float32: return "float";
    case FieldType::decimal: return "decimal";
    case FieldType::bytes: return "binary";
    default: break;
  }
  const auto* number = field.as<std::int64_t>();
  if (number != nullptr && std::in_range<std::int32_t>(*number)) return "signedint";
  constexpr std::array<std::string_view, std::variant_size_v<decltype(Field::value)>> kNames = {
      "void", "bool", "long", "double", "longstr", "array", "table"};
  return kNames.at(field.value.index());
}

std::string erlang_term_of(const Field& field) {
  if (field.type == FieldType::decimal) {
    return fmt::format("{{{},{}}}", field.scale, digits_of(field));
  }
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string("undefined"); },
                        [](const std::string& text) { return erlang_binary(text); },
                        []<typename Element>(const std::vector<Element>& list) {
                          std::vector<std::string> parts;
                          parts.reserve(list.size());
                          for (const Element& item : list) parts.push_back(erlang_element(item));
                          return fmt::format("[{}]", fmt::join(parts, ","));
                        },
                        [&](const auto& /*plain*/) { return to_text(field); },
                    },
                    field.value);
}

std::string erlang_text_of(const Field& field) {
  const auto* text = field.as<std::string>();
  return text != nullptr ? *text : erlang_term_of(field);
}

Field as_routed(Field header) {
  const auto* seconds = header.as<std::int64_t>();
  if (seconds == nullptr || header.type != FieldType::timestamp) return header;
  return {static_cast<std::int64_t>(static_cast<std::uint64_t>(*seconds) * 1000)};
}

}  // namespace brokersim::engine
