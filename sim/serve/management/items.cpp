#include "sim/serve/management/items.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace brokersim::serve::api {
namespace {

/// An export has a virtual host's settings in `metadata`, and some of them outside it too.
Json holder_of(const char* key, const Json& vhost) {
  return member(vhost, key).is_null() ? member(vhost, "metadata") : vhost;
}

}  // namespace

Json json_of(const User& user) {
  return {{"name", user.name},
          {"password_hash", http::base64_encoded(user.password.bytes)},
          {"hashing_algorithm", name_of(user.password.hashing)},
          {"tags", user.tags},
          {"limits", Json::object()}};
}

Json json_of(const Access::Key& key, const Permissions& permissions) {
  return {{"vhost", key.first},
          {"user", key.second},
          {"configure", permissions.configure},
          {"write", permissions.write},
          {"read", permissions.read}};
}

Json json_of(const Access::TopicKey& key, const TopicPermissions& permissions) {
  const auto& [vhost, user, exchange] = key;
  return {{"vhost", vhost},
          {"user", user},
          {"exchange", exchange},
          {"write", permissions.write},
          {"read", permissions.read}};
}

Json vhost_json(const Services& services, const std::string& name) {
  const VhostNotes& notes = services.access.vhosts().at(name);
  Json vhost{{"description", notes.description},
             {"tags", notes.tags},
             {"default_queue_type", services.inspector().vhost(name)->default_queue_type}};
  Json metadata = vhost;
  vhost["metadata"] = std::move(metadata);
  vhost["name"] = name;
  return vhost;
}

Json json_of(const std::string& vhost, const engine::ExchangeDeclaration& exchange) {
  return {{"vhost", vhost},
          {"name", exchange.name},
          {"type", exchange.type},
          {"durable", exchange.durable},
          {"auto_delete", exchange.auto_delete},
          {"internal", exchange.internal},
          {"arguments", json_of(exchange.arguments)}};
}

Json json_of(const std::string& vhost, const engine::QueueDeclaration& queue) {
  return {{"vhost", vhost},
          {"name", queue.name},
          {"durable", queue.durable},
          {"auto_delete", queue.auto_delete},
          {"arguments", json_of(queue.arguments)}};
}

Json json_of(const std::string& vhost, const engine::Binding& binding) {
  const bool is_to_queue = binding.destination_type == engine::DestinationType::queue;
  return {{"vhost", vhost},
          {"source", binding.source},
          {"destination", binding.destination},
          {"destination_type", is_to_queue ? "queue" : "exchange"},
          {"routing_key", binding.routing_key},
          {"arguments", json_of(binding.arguments)}};
}

Json json_of(const std::string& vhost, const engine::Policy& policy) {
  return {{"vhost", vhost},
          {"name", policy.name},
          {"pattern", policy.pattern},
          {"apply-to", policy.apply_to},
          {"priority", policy.priority},
          {"definition", json_of(policy.definition)}};
}

std::vector<engine::Binding> bindings_in(const Services& services, const std::string& vhost) {
  std::vector<engine::Binding> all;
  for (const engine::ExchangeView& exchange : services.inspector().exchanges(vhost)) {
    std::ranges::move(services.broker.engine().bindings_of(exchange.id), std::back_inserter(all));
  }
  return all;
}

User read_user(std::string name, const Json& item) {
  User user{.name = std::move(name), .tags = words_in(item, "tags")};
  const std::string password = text_in(item, "password");
  const std::string hash = text_in(item, "password_hash");
  if (!password.empty() && !hash.empty()) {
    throw bad_request("both_password_and_password_hash_are_provided");
  }
  user.password = password.empty() ? PasswordHash::from_bytes(bytes_of_base64(hash))
                                   : PasswordHash::of(password);
  const std::string algorithm = text_in(item, "hashing_algorithm");
  if (algorithm.empty() || !password.empty()) return user;
  const std::optional<Hashing> hashing = hashing_named(algorithm);
  if (!hashing) throw unsupported("the hashing algorithm " + algorithm);
  user.password.hashing = *hashing;
  return user;
}

Permissions read_permissions(const Json& item) {
  require_keys(item, {"configure", "write", "read"});
  return {text_in(item, "configure"), text_in(item, "write"), text_in(item, "read")};
}

TopicPermissions read_topic_permissions(const Json& item) {
  require_keys(item, {"exchange", "write", "read"});
  return {text_in(item, "write"), text_in(item, "read")};
}

VhostNotes read_vhost_notes(const Json& item, VhostNotes notes) {
  if (flag_in(item, "tracing", false)) throw unsupported("tracing");
  notes.description = text_in(holder_of("description", item), "description", notes.description);
  if (const Json holder = holder_of("tags", item); !member(holder, "tags").is_null()) {
    notes.tags = words_in(holder, "tags");
  }
  return notes;
}

std::string read_default_queue_type(const Json& item) {
  std::string type = text_in(holder_of("default_queue_type", item), "default_queue_type");
  if (type == "undefined") return "";
  if (type.empty() || type == "classic" || type == "quorum" || type == "stream") return type;
  throw bad_request("default_queue_type must be classic, quorum or stream");
}

engine::ExchangeDeclaration read_exchange(std::string name, const Json& item, bool durable) {
  return {.name = checked_name(std::move(name)),
          .type = text_in(item, "type", "direct"),
          .durable = flag_in(item, "durable", durable),
          .auto_delete = flag_in(item, "auto_delete", false),
          .internal = flag_in(item, "internal", false),
          .arguments = table_in(item, "arguments")};
}

engine::QueueDeclaration read_queue(std::string name, const Json& item, bool durable) {
  if (name.empty()) throw bad_request("a queue needs a name");
  return {.name = checked_name(std::move(name)),
          .durable = flag_in(item, "durable", durable),
          .auto_delete = flag_in(item, "auto_delete", false),
          .arguments = table_in(item, "arguments")};
}

engine::Policy read_policy(std::string name, const Json& item, bool is_operator_policy) {
  require_keys(item, {"pattern", "definition"});
  if (member(item, "priority").is_string()) throw bad_request("priority should be a number");
  return {.name = std::move(name),
          .pattern = text_in(item, "pattern"),
          .apply_to = text_in(item, "apply-to", "all"),
          .priority = integer_in(item, "priority").value_or(0),
          .definition = table_in(item, "definition"),
          .is_operator_policy = is_operator_policy};
}

}  // namespace brokersim::serve::api
