#pragma once

#include <string>
#include <vector>

#include "engine/amqp/methods.hpp"
#include "sim/serve/management/call.hpp"

// The items of definitions, in the JSON that they share with their own routes.

namespace brokersim::serve::api {

Json json_of(const User& user);
Json json_of(const Access::Key& key, const Permissions& permissions);
Json json_of(const Access::TopicKey& key, const TopicPermissions& permissions);
Json vhost_json(const Services& services, const std::string& name);
Json json_of(const std::string& vhost, const engine::ExchangeDeclaration& exchange);
Json json_of(const std::string& vhost, const engine::QueueDeclaration& queue);
Json json_of(const std::string& vhost, const engine::Binding& binding);
Json json_of(const std::string& vhost, const engine::Policy& policy);

/// Without those of the default exchange, by source and then oldest first.
std::vector<engine::Binding> bindings_in(const Services& services, const std::string& vhost);

User read_user(std::string name, const Json& item);
Permissions read_permissions(const Json& item);
TopicPermissions read_topic_permissions(const Json& item);
/// What the item leaves out stays as it was.
VhostNotes read_vhost_notes(const Json& item, VhostNotes notes);
/// Empty if the item gives none.
std::string read_default_queue_type(const Json& item);
/// A PUT is transient unless it says otherwise, and an import durable.
engine::ExchangeDeclaration read_exchange(std::string name, const Json& item, bool durable);
engine::QueueDeclaration read_queue(std::string name, const Json& item, bool durable);
engine::Policy read_policy(std::string name, const Json& item, bool is_operator_policy);

}  // namespace brokersim::serve::api
