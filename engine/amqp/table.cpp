#include "engine/amqp/table.hpp"

#include <cmath>

namespace brokersim::engine {

bool Field::operator==(const Field& other) const {
  return value == other.value && scale == other.scale &&
         (type == FieldType::decimal) == (other.type == FieldType::decimal);
}

Field decimal_field(std::uint8_t scale, std::uint32_t digits) {
  return {digits / std::pow(10.0, scale), FieldType::decimal, scale};
}

std::uint32_t digits_of(const Field& decimal) {
  return static_cast<std::uint32_t>(
      std::llround(std::get<double>(decimal.value) * std::pow(10.0, decimal.scale)));
}

const Field* find(const Table& table, std::string_view key) {
  for (const auto& [name, field] : table) {
    if (name == key) return &field;
  }
  return nullptr;
}

void set(Table& table, std::string_view key, Field value) {
  for (auto& [name, field] : table) {
    if (name == key) {
      field = std::move(value);
      return;
    }
  }
  table.emplace_back(key, std::move(value));
}

}  // namespace brokersim::engine
