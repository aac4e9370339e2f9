#include "engine/amqp/field_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iomanip>
#include <sstream>
#include <utility>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/core/overloaded.hpp"

namespace brokersim::engine {
namespace {

std::string in_quotes(const std::string& text) {
  std::ostringstream stream;
  stream << std::quoted(text);
  return stream.str();
}

const std::string* as_text(const Field& field) {
  return field.type != FieldType::bytes ? field.as<std::string>() : nullptr;
}

const std::int64_t* as_integer(const Field& field) {
  return field.type != FieldType::timestamp ? field.as<std::int64_t>() : nullptr;
}

}  // namespace

std::optional<Duration> age_of(std::string_view text) {
  constexpr std::string_view kUnits = "smhDMY";
  constexpr std::array kLengths = {kSecond, kMinute, kHour, kDay, 30 * kDay, 365 * kDay};
  const std::size_t digits = text.find_first_not_of("0123456789");
  if (text.find_first_not_of('0') >= digits || digits != text.size() - 1) return std::nullopt;
  const std::size_t unit = kUnits.find(text.back());
  if (unit == std::string_view::npos) return std::nullopt;
  Duration count = kNever;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::min(count, (kNever - 1) / kLengths.at(unit)) * kLengths.at(unit);
}

ReplyCode code_for_bad_age(const Field& field, ReplyCode unless_text) {
  const auto* text = as_text(field);
  if (text == nullptr) return unless_text;
  return text->find_first_of("0123456789") == 0 ? ReplyCode::precondition_failed
                                                : ReplyCode::internal_error;
}

FieldRule FieldRule::one_of(std::vector<std::string_view> words) {
  FieldRule rule(Kind::word);
  rule.words_ = std::move(words);
  return rule;
}

FieldRule FieldRule::integer(std::int64_t least, std::int64_t most) {
  FieldRule rule(Kind::integer);
  rule.least_ = least;
  rule.most_ = most;
  return rule;
}

std::optional<std::string> FieldRule::complaint(const Field& field) const {
  if (allows(field)) return std::nullopt;
  return fmt::format("must be {}, not {}", expectation(), to_text(field));
}

std::string FieldRule::erlang_complaint(const Field& field, std::string otherwise) const {
  const std::string_view type = erlang_type_of(field);
  if (kind_ != Kind::integer) {
    if (as_text(field) != nullptr && kind_ != Kind::boolean) return otherwise;
    return fmt::format("{{unacceptable_type,{}}}", type);
  }
  const auto* number = as_integer(field);
  if (number == nullptr) return fmt::format("\"expected integer, got {}\"", type);
  if (*number < 0) return fmt::format("{{value_negative,{}}}", *number);
  if (!otherwise.empty()) return otherwise;
  return fmt::format("{{value_{},{}}}", *number == 0 ? "zero" : "too_large", *number);
}

bool FieldRule::allows(const Field& field) const {
  const auto* text = as_text(field);
  const auto* number = as_integer(field);
  switch (kind_) {
    case Kind::anything: return true;
    case Kind::boolean: return field.as<bool>() != nullptr;
    case Kind::text: return text != nullptr;
    case Kind::age: return text != nullptr && age_of(*text).has_value();
    case Kind::word: return text != nullptr && std::ranges::count(words_, *text) > 0;
    case Kind::integer: return number != nullptr && least_ <= *number && *number <= most_;
  }
  return false;
}

std::string FieldRule::expectation() const {
  using Range = std::numeric_limits<std::int64_t>;
  if (kind_ == Kind::boolean) return "true or false";
  if (kind_ == Kind::text) return "a string";
  if (kind_ == Kind::age) return "a positive whole number and one of Y, M, D, h, m, s, such as 7D";
  if (kind_ == Kind::word) return fmt::format("one of {}", fmt::join(words_, ", "));
  if (least_ == Range::min()) return "a whole number";
  if (most_ == Range::max()) return fmt::format("a whole number, at least {}", least_);
  return fmt::format("a whole number from {} to {}", least_, most_);
}

std::string to_text(const Field& field) {
  std::vector<std::string> parts;
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string("null"); },
                        [](double number) { return fmt::format("{:#}", number); },
                        [](const std::string& text) { return in_quotes(text); },
                        [&](const Array& items) {
                          for (const Field& item : items) parts.push_back(to_text(item));
                          return fmt::format("[{}]", fmt::join(parts, ", "));
                        },
                        [&](const Table& table) {
                          for (const auto& [key, item] : table) {
                            parts.push_back(in_quotes(key) + ": " + to_text(item));
                          }
                          return fmt::format("{{{}}}", fmt::join(parts, ", "));
                        },
                        [](auto plain) { return fmt::format("{}", plain); },
                    },
                    field.value);
}

}  // namespace brokersim::engine
