#include "sim/serve/management/call.hpp"

#include <algorithm>

#include "sim/serve/amqp/handshake.hpp"

namespace brokersim::serve::api {

std::optional<NodeId> Services::first_running_node() const {
  for (const NodeId node : nodes()) {
    if (broker.state_of(node) == NodeState::running) return node;
  }
  return std::nullopt;
}

std::string Services::node_name(NodeId node) const {
  return "rabbit@" + broker.scenario().cluster.nodes[node].id;
}

std::optional<NodeId> Services::node_named(const std::string& name) const {
  for (const NodeId node : nodes()) {
    if (broker.scenario().cluster.nodes[node].is_called(name)) return node;
  }
  return std::nullopt;
}

std::string Services::version() const { return release_of(broker.scenario().broker.version); }

std::string Call::exchange(const char* part) const {
  return parts.at(part) == "amq.default" ? "" : checked_name(parts.at(part));
}

bool Call::has_role(Role role) const {
  if (user.has_tag("administrator")) return true;
  switch (role) {
    case Role::management:
      return user.has_tag("management") || has_role(Role::policymaker) ||
             has_role(Role::monitoring);
    case Role::policymaker: return user.has_tag("policymaker");
    case Role::monitoring: return user.has_tag("monitoring");
    case Role::administrator: break;
  }
  return false;
}

bool Call::may_enter(const std::string& vhost) const {
  return has_role(Role::administrator) || services.access.check_entry(user.name, vhost).ok();
}

std::vector<std::string> Call::vhosts() const {
  if (has("vhost")) return {parts.at("vhost")};
  std::vector<std::string> names = monitored_vhosts();
  std::erase_if(names, [&](const std::string& name) { return !may_enter(name); });
  return names;
}

std::vector<std::string> Call::monitored_vhosts() const {
  std::vector<std::string> names;
  for (const auto& [name, notes] : services.access.vhosts()) {
    if (has_role(Role::monitoring) || may_enter(name)) names.push_back(name);
  }
  return names;
}

}  // namespace brokersim::serve::api
