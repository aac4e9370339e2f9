// Policies and operator policies.

#include "sim/serve/management/items.hpp"

namespace brokersim::serve::api {
namespace {

bool is_for_operators(const Call& call) { return call.request.path[1] == "operator-policies"; }

/// Those of the path's kind, and with its name if it has one.
Json policies_in_path(const Call& call) {
  Json list = Json::array();
  for (const std::string& name : call.vhosts()) {
    const engine::VhostView vhost = *call.services.inspector().vhost(name);
    for (const engine::Policy* policy : vhost.policies) {
      if (policy->is_operator_policy != is_for_operators(call)) continue;
      if (!call.has("name") || call["name"] == policy->name) list.push_back(json_of(name, *policy));
    }
  }
  return list;
}

Answer list_policies(Call& call) { return list_answer(call, policies_in_path(call)); }

Answer get_policy(Call& call) {
  const Json found = policies_in_path(call);
  if (found.empty()) throw object_not_found();
  return object_answer(call, found.front());
}

Answer put_policy(Call& call) {
  const bool existed = !policies_in_path(call).empty();
  engine::Broker& engine = call.services.broker.engine();
  require_ok(engine.set_policy(*engine.find_vhost(call["vhost"]),
                               read_policy(call["name"], call.body(), is_for_operators(call))));
  return stored(existed);
}

Answer delete_policy(Call& call) {
  engine::Broker& engine = call.services.broker.engine();
  const engine::VhostId vhost = *engine.find_vhost(call["vhost"]);
  if (!engine.clear_policy(vhost, call["name"], is_for_operators(call)).ok()) {
    throw object_not_found();
  }
  return {};
}

}  // namespace

std::vector<Route> policy_routes() {
  using enum Role;
  return {
      {"GET", "policies", management, list_policies},
      {"GET", "policies/:vhost", management, list_policies},
      {"GET", "policies/:vhost/:name", policymaker, get_policy},
      {"PUT", "policies/:vhost/:name", policymaker, put_policy},
      {"DELETE", "policies/:vhost/:name", policymaker, delete_policy},
      {"GET", "operator-policies", management, list_policies},
      {"GET", "operator-policies/:vhost", management, list_policies},
      {"GET", "operator-policies/:vhost/:name", administrator, get_policy},
      {"PUT", "operator-policies/:vhost/:name", administrator, put_policy},
      {"DELETE", "operator-policies/:vhost/:name", administrator, delete_policy},
  };
}

}  // namespace brokersim::serve::api
