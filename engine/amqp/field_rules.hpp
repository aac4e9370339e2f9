#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/amqp/result.hpp"
#include "engine/amqp/table.hpp"
#include "engine/core/time.hpp"

namespace brokersim::engine {

/// The longest TTL that RabbitMQ takes as an argument or a property: ten years.
inline constexpr std::int64_t kLongestExpiryMs = 315'360'000'000;

/// The values that one argument or policy key may have.
class FieldRule {
 public:
  static FieldRule anything() { return FieldRule(Kind::anything); }
  static FieldRule boolean() { return FieldRule(Kind::boolean); }
  static FieldRule text() { return FieldRule(Kind::text); }
  /// A count and a unit, such as 7D.
  static FieldRule age() { return FieldRule(Kind::age); }
  static FieldRule one_of(std::vector<std::string_view> words);
  static FieldRule integer(std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                           std::int64_t most = std::numeric_limits<std::int64_t>::max());

  /// What is wrong with the value, such as "must be true or false, not 3".
  [[nodiscard]] std::optional<std::string> complaint(const Field& field) const;
  /// RabbitMQ's reason for refusing the value as an argument, such as {value_negative,-1}. It gives
  /// `otherwise`, unless that is empty, for a value of the right type that is not negative.
  [[nodiscard]] std::string erlang_complaint(const Field& field, std::string otherwise = "") const;

 private:
  enum class Kind : std::uint8_t { anything, boolean, text, age, word, integer };

  explicit FieldRule(Kind kind) : kind_(kind) {}
  [[nodiscard]] bool allows(const Field& field) const;
  [[nodiscard]] std::string expectation() const;

  Kind kind_;
  std::vector<std::string_view> words_;
  std::int64_t least_ = 0;
  std::int64_t most_ = 0;
};

/// The length of an age such as 7D, or nothing if the text is not one. It stops short of kNever.
std::optional<Duration> age_of(std::string_view text);

/// The code with which RabbitMQ refuses a value that is no age. A text that does not begin with a
/// digit makes it fail.
ReplyCode code_for_bad_age(const Field& field, ReplyCode unless_text);

/// A value as a user would write it. Different values give different texts.
std::string to_text(const Field& field);

}  // namespace brokersim::engine
