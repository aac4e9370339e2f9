#include "sim/wire/codec.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>
#include <variant>

#include "engine/core/overloaded.hpp"
#include "sim/input/text.hpp"

// The letters of the field types are RabbitMQ's, which its errata to the specification list.

namespace brokersim::wire {
namespace {

void check_depth(int depth) {
  if (depth <= kDeepestNesting) return;
  throw Malformed(fmt::format("tables and arrays are nested more than {} deep", kDeepestNesting),
                  Malformed::Cause::over_limit);
}

}  // namespace

std::string_view Reader::name() {
  const std::string_view text = short_text();
  std::string_view rest = text;
  for (std::size_t place = 0; (place = find_invalid_utf8(rest)) != std::string_view::npos;) {
    if (rest[place] != '\0') {
      throw Malformed("Malformed UTF-8 in shortstr", Malformed::Cause::not_utf8);
    }
    rest.remove_prefix(place + 1);
  }
  return text;
}

engine::Table Reader::entries(std::string_view bytes, int depth) {
  check_depth(depth);
  const std::string_view after = std::exchange(rest_, bytes);
  engine::Table table;
  while (!rest_.empty()) {
    const std::string_view key = short_text();
    table.emplace_back(key, field(depth));
  }
  rest_ = after;
  return table;
}

engine::Array Reader::items(std::string_view bytes, int depth) {
  check_depth(depth);
  const std::string_view after = std::exchange(rest_, bytes);
  engine::Array array;
  while (!rest_.empty()) array.push_back(field(depth));
  rest_ = after;
  return array;
}

engine::Field Reader::field(int depth) {
  if (++values_ > kMostValues) {
    throw Malformed(fmt::format("a frame has more than {} values", kMostValues),
                    Malformed::Cause::over_limit);
  }
  const std::uint8_t letter = octet();
  const auto type = static_cast<engine::FieldType>(letter == 'L' ? 'l' : letter);
  const auto whole = [&](std::int64_t value) { return engine::Field{value, type}; };
  switch (letter) {
    case 'V': return {};
    case 't': return {octet() != 0};
    case 'b': return whole(number<std::int8_t>());
    case 'B': return whole(octet());
    case 's': return whole(number<std::int16_t>());
    case 'u': return whole(short_number());
    case 'I': return whole(number<std::int32_t>());
    case 'i': return whole(long_number());
    case 'l':
    case 'L':
    case 'T': return whole(number<std::int64_t>());
    case 'f': return {double{std::bit_cast<float>(long_number())}, type};
    case 'd': return {std::bit_cast<double>(long_long_number()), type};
    case 'D': {
      const std::uint8_t scale = octet();
      return engine::decimal_field(scale, long_number());
    }
    case 'S': return {std::string(long_text())};
    case 'x': return {std::string(long_text()), type};
    case 'A': return {items(long_text(), depth + 1)};
    case 'F': return {entries(long_text(), depth + 1)};
    default: throw Malformed(fmt::format("a value has the unknown type {}", letter));
  }
}

void Writer::table(const engine::Table& table) {
  with_length([&] {
    for (const auto& [key, value] : table) {
      short_text(key);
      field(value);
    }
  });
}

void Writer::field(const engine::Field& field) {
  const auto type = static_cast<char>(field.type);
  std::visit(Overloaded{
                 [&](std::monostate) { octet('V'); },
                 [&](bool flag) {
                   octet('t');
                   octet(flag ? 1 : 0);
                 },
                 [&](std::int64_t value) { integer(value, type); },
                 [&](double) { real(field); },
                 [&](const std::string& text) {
                   octet(type == 'x' ? 'x' : 'S');
                   long_text(text);
                 },
                 [&](const engine::Array& array) {
                   octet('A');
                   with_length([&] {
                     for (const engine::Field& item : array) this->field(item);
                   });
                 },
                 [&](const engine::Table& entries) {
                   octet('F');
                   table(entries);
                 },
             },
             field.value);
}

void Writer::integer(std::int64_t value, char type) {
  octet(type != 0 ? type : 'l');
  switch (type) {
    case 'b':
    case 'B': return octet(static_cast<std::uint8_t>(value));
    case 's':
    case 'u': return short_number(static_cast<std::uint16_t>(value));
    case 'I':
    case 'i': return long_number(static_cast<std::uint32_t>(value));
    default: return long_long_number(static_cast<std::uint64_t>(value));
  }
}

void Writer::real(const engine::Field& field) {
  const auto type = static_cast<char>(field.type);
  const double value = *field.as<double>();
  octet(type != 0 ? type : 'd');
  if (type == 'D') {
    octet(field.scale);
    long_number(static_cast<std::uint32_t>(digits_of(field)));
  } else if (type == 'f') {
    long_number(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  } else {
    long_long_number(std::bit_cast<std::uint64_t>(value));
  }
}

}  // namespace brokersim::wire
