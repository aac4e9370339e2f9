#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/field_rules.hpp"
#include "engine/amqp/refusals.hpp"

namespace brokersim::engine {

/// Compares a declaration with the one that made a queue or exchange, and names the first
/// difference.
class Equivalence {
 public:
  explicit Equivalence(const Resource& resource) : resource_(resource) {}

  void compare(std::string_view key, const Field& existing, const Field& again) {
    note(key, &existing, &again);
  }

  void compare_argument(std::string_view key, const Table& existing, const Table& again) {
    note(key, find(existing, key), find(again, key));
  }

  [[nodiscard]] Status verdict() const { return difference_ ? Status(*difference_) : Status(); }

 private:
  void note(std::string_view key, const Field* existing, const Field* again) {
    const bool both_set = existing != nullptr && again != nullptr;
    if (difference_ || (both_set ? *existing == *again : existing == again)) return;
    const auto text = [](const Field* field) {
      return field != nullptr ? to_text(*field) : "unset";
    };
    const auto term = [&](const Field* field) -> std::string {
      if (field == nullptr || (both_set && field->as<std::monostate>() != nullptr)) return "none";
      if (both_set) return "'" + erlang_text_of(*field) + "'";
      return fmt::format("the value '{}' of type '{}'", erlang_text_of(*field),
                         erlang_type_of(*field));
    };
    // RabbitMQ takes a decimal's two numbers for a type and a value, and fails to print them.
    if (both_set && (again->type == FieldType::decimal || existing->type == FieldType::decimal)) {
      difference_ = refuse(ReplyCode::internal_error, kCrash, "{} cannot be a decimal", key);
      return;
    }
    difference_ = refuse(ReplyCode::precondition_failed,
                         on_wire("inequivalent arg '{}' for {}: received {} but current is {}", key,
                                 resource_.in_full(), term(again), term(existing)),
                         "{} '{}' exists with {} {}, not {}", resource_.kind, resource_.name, key,
                         text(existing), text(again));
  }

  Resource resource_;
  std::optional<Refusal> difference_;
};

}  // namespace brokersim::engine
