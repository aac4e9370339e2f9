#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace brokersim::engine {

struct Field;
using Array = std::vector<Field>;
/// An AMQP field table, in the order it was written.
using Table = std::vector<std::pair<std::string, Field>>;

/// The letter that marks a field on the wire, for values that have several types there.
enum class FieldType : char {
  /// Nobody has chosen one.
  natural = 0,
  // The value is an integer.
  int8 = 'b',
  uint8 = 'B',
  int16 = 's',
  uint16 = 'u',
  int32 = 'I',
  uint32 = 'i',
  int64 = 'l',
  timestamp = 'T',
  // The value is a double.
  float32 = 'f',
  float64 = 'd',
  decimal = 'D',
  // The value is a string.
  text = 'S',
  bytes = 'x',
};

struct Field {
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Table> value;
  FieldType type = FieldType::natural;
  /// How many of a decimal's digits follow its point.
  std::uint8_t scale = 0;

  /// The value if it has that type, else null.
  template <typename T>
  [[nodiscard]] const T* as() const;

  /// As in RabbitMQ, the types on the wire do not count, but a decimal equals only a decimal with
  /// the same digits.
  bool operator==(const Field& other) const;
};

// Clang with libstdc++ 12 must meet Field's destructor before it meets a Table's entry.
static_assert(noexcept(Field{}));

template <typename T>
const T* Field::as() const {
  return std::get_if<T>(&value);
}

Field decimal_field(std::uint8_t scale, std::uint32_t digits);
/// The field must be a decimal.
std::uint32_t digits_of(const Field& decimal);

/// The entry's value, or null.
const Field* find(const Table& table, std::string_view key);

/// The entry's value if it is there and has that type, else null.
template <typename T>
const T* find_as(const Table& table, std::string_view key) {
  const Field* field = find(table, key);
  return field != nullptr ? field->as<T>() : nullptr;
}

/// Replaces or appends.
void set(Table& table, std::string_view key, Field value);

}  // namespace brokersim::engine
