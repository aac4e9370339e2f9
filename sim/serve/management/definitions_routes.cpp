// Exporting and importing definitions, and the lists of their parameters and limits.

#include <utility>

#include "sim/serve/management/import.hpp"
#include "sim/serve/management/items.hpp"

namespace brokersim::serve::api {
namespace {

void export_policies(const Services& services, const std::string& vhost, Json& definitions) {
  const engine::VhostView view = *services.inspector().vhost(vhost);
  for (const engine::Policy* policy : view.policies) {
    Json item = json_of(vhost, *policy);
    if (!policy->is_operator_policy) {
      definitions["policies"].push_back(std::move(item));
      continue;
    }
    item.erase("vhost");
    item.erase("name");
    definitions["parameters"].push_back({{"vhost", vhost},
                                         {"name", policy->name},
                                         {"component", "operator_policy"},
                                         {"value", item}});
  }
}

/// Without what is built in, or belongs to one connection.
void export_topology(const Services& services, const std::string& vhost, Json& definitions) {
  const engine::Inspector inspector = services.inspector();
  for (const engine::ExchangeView& exchange : inspector.exchanges(vhost)) {
    const std::string& name = exchange.declaration->name;
    if (name.empty() || name.starts_with("amq.")) continue;
    definitions["exchanges"].push_back(json_of(vhost, *exchange.declaration));
  }
  for (const engine::QueueView& queue : inspector.queues(vhost)) {
    if (!queue.owner) definitions["queues"].push_back(json_of(vhost, *queue.declaration));
  }
  for (const engine::Binding& binding : bindings_in(services, vhost)) {
    const bool is_to_queue = binding.destination_type == engine::DestinationType::queue;
    if (is_to_queue && inspector.queue(vhost, binding.destination)->owner) continue;
    definitions["bindings"].push_back(json_of(vhost, binding));
  }
}

void export_access(const Services& services, Json& definitions) {
  const Access& access = services.access;
  for (const char* section : kAccessSections) definitions[section] = Json::array();
  for (const auto& [name, user] : access.users()) definitions["users"].push_back(json_of(user));
  for (const auto& [name, notes] : access.vhosts()) {
    definitions["vhosts"].push_back(vhost_json(services, name));
  }
  for (const auto& [key, granted] : access.permissions()) {
    definitions["permissions"].push_back(json_of(key, granted));
  }
  for (const auto& [key, granted] : access.topic_permissions()) {
    definitions["topic_permissions"].push_back(json_of(key, granted));
  }
}

Answer get_definitions(Call& call) {
  const Services& services = call.services;
  Json definitions = Json::object();
  for (const char* section : {"parameters", "policies", "exchanges", "queues", "bindings"}) {
    definitions[section] = Json::array();
  }
  for (const std::string& vhost : call.vhosts()) {
    export_policies(services, vhost, definitions);
    export_topology(services, vhost, definitions);
  }
  if (call.has("vhost")) {
    for (Json& section : definitions) {
      for (Json& item : section) item.erase("vhost");
    }
    const Json vhost = vhost_json(services, call["vhost"]);
    definitions.update({{"rabbitmq_definition_format", "single_virtual_host"},
                        {"original_vhost_name", call["vhost"]},
                        {"explanation", "Definitions of virtual host '" + call["vhost"] + "'"},
                        {"metadata", vhost["metadata"]},
                        {"description", vhost["description"]},
                        {"limits", Json::array()}});
  } else {
    export_access(services, definitions);
    definitions["rabbitmq_definition_format"] = "cluster";
    definitions["original_cluster_name"] = services.cluster_name;
    definitions["explanation"] = "Definitions of cluster '" + services.cluster_name + "'";
    definitions["global_parameters"] = Json::array();
  }
  definitions["product_name"] = "RabbitMQ";
  for (const char* key : {"rabbit_version", "rabbitmq_version", "product_version"}) {
    definitions[key] = services.version();
  }
  return {200, std::move(definitions)};
}

Answer post_definitions(Call& call) { return {.warnings = import_definitions(call)}; }

/// As in an export, these are the operator policies.
Answer list_parameters(Call& call) {
  Json definitions{{"parameters", Json::array()}};
  if (!call.has("component") || call["component"] == "operator_policy") {
    for (const std::string& vhost : call.vhosts())
      export_policies(call.services, vhost, definitions);
  }
  return list_answer(call, definitions["parameters"]);
}

Answer list_global_parameters(Call& call) {
  const Json name{{"name", "cluster_name"}, {"value", call.services.cluster_name}};
  return list_answer(call, Json::array({name}));
}

/// No user or virtual host has any.
Answer list_limits(Call& call) { return list_answer(call, Json::array()); }

}  // namespace

std::vector<Route> definitions_routes() {
  using enum Role;
  return {
      {"GET", "definitions", administrator, get_definitions},
      {"POST", "definitions", administrator, post_definitions},
      {"GET", "definitions/:vhost", administrator, get_definitions},
      {"POST", "definitions/:vhost", administrator, post_definitions},
      {"GET", "parameters", policymaker, list_parameters},
      {"GET", "parameters/:component", policymaker, list_parameters},
      {"GET", "parameters/:component/:vhost", policymaker, list_parameters},
      {"GET", "global-parameters", policymaker, list_global_parameters},
      {"GET", "vhost-limits", management, list_limits},
      {"GET", "vhost-limits/:vhost", management, list_limits},
      {"GET", "user-limits", administrator, list_limits},
  };
}

}  // namespace brokersim::serve::api
