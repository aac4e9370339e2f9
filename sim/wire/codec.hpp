#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/amqp/table.hpp"

namespace brokersim::wire {

/// Tables and arrays inside each other. Reading them is recursive.
inline constexpr int kDeepestNesting = 100;
/// The values in all tables and arrays of one frame. Each takes far more memory than its encoding.
inline constexpr int kMostValues = 20'000;

/// The class in the upper half, and the method in the lower.
using MethodId = std::uint32_t;

class Malformed : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t { syntax, not_utf8, over_limit };

  explicit Malformed(const std::string& text, Cause why = Cause::syntax)
      : std::runtime_error(text), cause(why) {}

  Cause cause;
};

/// Reads AMQP's types, or throws Malformed. The texts that it gives are views of its input.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::uint8_t octet() { return number<std::uint8_t>(); }
  std::uint16_t short_number() { return number<std::uint16_t>(); }
  std::uint32_t long_number() { return number<std::uint32_t>(); }
  std::uint64_t long_long_number() { return number<std::uint64_t>(); }
  std::string_view short_text() { return take(octet()); }
  std::string_view long_text() { return take(long_number()); }
  /// A short text that must be UTF-8.
  std::string_view name();
  engine::Table table() { return entries(long_text(), 1); }
  /// All that is left, as a table without its length.
  engine::Table bare_table() { return entries(take(rest_.size()), 1); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  void expect_end() const {
    if (!rest_.empty()) throw Malformed("there are bytes after the last field");
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Malformed("a field is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename Number>
  Number number() {
    std::uint64_t value = 0;
    for (const char byte : take(sizeof(Number)))
      value = value << 8 | static_cast<std::uint8_t>(byte);
    return static_cast<Number>(value);
  }

  engine::Table entries(std::string_view bytes, int depth);
  engine::Array items(std::string_view bytes, int depth);
  engine::Field field(int depth);

  std::string_view rest_;
  int values_ = 0;
};

/// Appends AMQP's types to a string.
class Writer {
 public:
  explicit Writer(std::string& bytes) : bytes_(bytes) {}

  void octet(std::uint8_t value) { bytes_.push_back(static_cast<char>(value)); }
  void short_number(std::uint16_t value) { number(value); }
  void long_number(std::uint32_t value) { number(value); }
  void long_long_number(std::uint64_t value) { number(value); }
  /// It is cut to 255 bytes.
  void short_text(std::string_view text) {
    text = text.substr(0, 255);
    octet(static_cast<std::uint8_t>(text.size()));
    bytes_.append(text);
  }
  void long_text(std::string_view text) {
    long_number(static_cast<std::uint32_t>(text.size()));
    bytes_.append(text);
  }
  void table(const engine::Table& table);

  /// Puts the length of what `fill` writes in front of it.
  template <typename Fill>
  void with_length(const Fill& fill) {
    const std::size_t start = bytes_.size();
    long_number(0);
    fill();
    const auto length = big_endian(static_cast<std::uint32_t>(bytes_.size() - start - 4));
    for (std::size_t place = 0; place < 4; ++place) bytes_[start + place] = length[place];
  }

 private:
  template <typename Number>
  static std::array<char, sizeof(Number)> big_endian(Number value) {
    std::array<char, sizeof(Number)> bytes{};
    for (std::size_t place = 0; place < bytes.size(); ++place) {
      bytes[place] = static_cast<char>(value >> (8 * (bytes.size() - 1 - place)));
    }
    return bytes;
  }

  template <typename Number>
  void number(Number value) {
    bytes_.append(big_endian(value).data(), sizeof(Number));
  }

  void field(const engine::Field& field);
  void integer(std::int64_t value, char type);
  void real(const engine::Field& field);

  std::string& bytes_;
};

/// A method from its fields, which are what follows its id in a frame.
template <typename Method>
Method decode(std::string_view fields) {
  Reader in(fields);
  Method method;
  method.read(in);
  in.expect_end();
  return method;
}

/// A property of messages, as the specification lists it.
struct Property {
  enum class Type : std::uint8_t { octet, shortstr, table, timestamp };

  std::string_view name;
  Type type;
};

}  // namespace brokersim::wire
