#include "engine/routing/types/headers.hpp"

#include <fmt/format.h>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/field_rules.hpp"

namespace brokersim::engine {
namespace {

bool headers_match(const Table& wanted, const Table& headers) {
  const auto* mode = find_as<std::string>(wanted, "x-match");
  const bool any = mode != nullptr && mode->starts_with("any");
  const bool with_x = mode != nullptr && mode->ends_with("-with-x");
  for (const auto& [name, value] : wanted) {
    if (name == "x-match" || (!with_x && name.starts_with("x-"))) continue;
    const Field* header = find(headers, name);
    const bool presence_is_enough = value.as<std::monostate>() != nullptr;
    const bool equal = header != nullptr && (presence_is_enough || as_routed(*header) == value);
    if (equal == any) return any;
  }
  return !any;
}

}  // namespace

std::optional<std::string> HeadersExchange::check(const Binding& binding) const {
  const Field* mode = find(binding.arguments, "x-match");
  if (mode == nullptr) return std::nullopt;
  const auto complaint =
      FieldRule::one_of({"all", "any", "all-with-x", "any-with-x"}).complaint(*mode);
  if (complaint) return "x-match " + *complaint;
  return std::nullopt;
}

std::string HeadersExchange::binding_reply(const Binding& binding) const {
  const Field& mode = *find(binding.arguments, "x-match");
  if (erlang_type_of(mode) != "longstr") {
    return fmt::format("Invalid x-match field type {} (value {}); expected longstr",
                       erlang_type_of(mode), erlang_term_of(mode));
  }
  return fmt::format("Invalid x-match field value {}; expected all, any, all-with-x, or any-with-x",
                     erlang_term_of(mode));
}

void HeadersExchange::match(const Routable& message, std::vector<const Binding*>& matched) const {
  for (const Binding* binding : bindings_) {
    if (headers_match(binding->arguments, message.properties.headers)) matched.push_back(binding);
  }
}

}  // namespace brokersim::engine
