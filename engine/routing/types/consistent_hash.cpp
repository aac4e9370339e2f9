#include "engine/routing/types/consistent_hash.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string_view>
#include <variant>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/field_rules.hpp"
#include "engine/core/overloaded.hpp"
#include "engine/routing/types/erlang_hash.hpp"

namespace brokersim::engine {
namespace {

/// 0 if the key is no weight.
std::uint32_t weight_of(std::string_view key) {
  if (key.starts_with('+')) key.remove_prefix(1);
  std::uint32_t weight = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), weight);
  return error == std::errc() && end == key.end() ? weight : 0;
}

void hash_value(ErlangHash& hash, const Field& field);

// Inside RabbitMQ, an array is a list of {Type, Value} and a table a list of {Key, Type, Value}.
void hash_element(ErlangHash& hash, const Field& item) {
  hash_value(hash.tuple(2).atom(erlang_type_of(item)), item);
}
void hash_element(ErlangHash& hash, const Table::value_type& entry) {
  hash_value(hash.tuple(3).binary(entry.first).atom(erlang_type_of(entry.second)), entry.second);
}

void hash_value(ErlangHash& hash, const Field& field) {
  if (field.type == FieldType::decimal) {
    hash.tuple(2).integer(field.scale).integer(digits_of(field));
    return;
  }
  std::visit(Overloaded{
                 [&](std::monostate) { hash.atom("undefined"); },
                 [&](bool truth) { hash.atom(truth ? "true" : "false"); },
                 [&](std::int64_t number) { hash.integer(number); },
                 [&](double number) { hash.floating(number); },
                 [&](const std::string& text) { hash.binary(text); },
                 [&]<typename Element>(const std::vector<Element>& list) {
                   for (const Element& element : list) hash_element(hash, element);
                   hash.end_of_list();
                 },
             },
             field.value);
}

/// An integer is its own seed, and of a list or a table only the first element counts.
std::int64_t seed_of_value(const Field& field) {
  if (const auto* number = field.as<std::int64_t>()) return *number;
  ErlangHash hash;
  if (const auto* items = field.as<Array>(); items != nullptr && !items->empty()) {
    hash_element(hash, items->front());
  } else if (const auto* table = field.as<Table>(); table != nullptr && !table->empty()) {
    hash_element(hash, table->front());
  } else {
    hash_value(hash, field);
  }
  return hash.value();
}

}  // namespace

std::optional<std::string> ConsistentHashExchange::configure(const Table& arguments,
                                                             const ExchangeTypes& /*types*/) {
  if (const Field* header = find(arguments, "hash-header")) {
    if (auto complaint = FieldRule::text().complaint(*header)) return "hash-header " + *complaint;
    header_ = *header->as<std::string>();
  }
  if (const Field* property = find(arguments, "hash-property")) {
    if (header_) return "hash-header and hash-property exclude each other";
    const auto rule = FieldRule::one_of({"correlation_id", "message_id", "timestamp"});
    if (auto complaint = rule.complaint(*property)) return "hash-property " + *complaint;
    property_ = *property->as<std::string>();
  }
  return std::nullopt;
}

std::optional<std::string> ConsistentHashExchange::check(const Binding& binding) const {
  if (weight_of(binding.routing_key) > 0) return std::nullopt;
  return fmt::format("the routing key is a weight, so it must be a positive whole number, not '{}'",
                     binding.routing_key);
}

std::string ConsistentHashExchange::declaration_reply(const Table& arguments) const {
  const Field* property = find(arguments, "hash-property");
  if (property == nullptr) return "";
  if (header_) return "hash-header and hash-property are mutually exclusive";
  return "Unsupported property: " + erlang_text_of(*property);
}

std::string ConsistentHashExchange::binding_reply(const Binding& binding) const {
  const std::string& key = binding.routing_key;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
  if (error == std::errc() && end == key.data() + key.size()) {
    return "The binding key must be greater than 0";
  }
  return "The binding key must be an integer: " + erlang_term_of({key});
}

/// Only a destination's first binding counts.
void ConsistentHashExchange::add(const Binding& binding) {
  if (!destinations_.emplace(binding.destination_type, binding.destination).second) return;
  const std::uint64_t start = shares_.empty() ? 0 : shares_.back().end;
  shares_.push_back({&binding, start + weight_of(binding.routing_key)});
}

/// Removing any of a destination's bindings takes its buckets away.
void ConsistentHashExchange::remove(const Binding& binding) {
  if (destinations_.erase({binding.destination_type, binding.destination}) == 0) return;
  std::erase_if(shares_, [&](const Share& share) {
    return share.binding->destination_type == binding.destination_type &&
           share.binding->destination == binding.destination;
  });
  std::uint64_t end = 0;
  for (Share& share : shares_) share.end = end += weight_of(share.binding->routing_key);
}

void ConsistentHashExchange::match(const Routable& message,
                                   std::vector<const Binding*>& matched) const {
  if (shares_.empty()) return;
  const std::uint64_t bucket = jump_hash(seed_of(message), shares_.back().end);
  matched.push_back(std::ranges::upper_bound(shares_, bucket, {}, &Share::end)->binding);
}

std::int64_t ConsistentHashExchange::seed_of(const Routable& message) const {
  if (!header_ && !property_) return ErlangHash().binary(message.keys.front()).value();
  const Field* value = header_ ? find(message.properties.headers, *header_)
                               : find(message.properties.others, *property_);
  if (value == nullptr) return seed_of_value({});
  const auto* timestamp = property_ ? value->as<std::int64_t>() : nullptr;
  return seed_of_value(timestamp != nullptr ? Field{std::to_string(*timestamp)}
                                            : as_routed(*value));
}

}  // namespace brokersim::engine
