#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/inspector.hpp"
#include "sim/http/message.hpp"
#include "sim/serve/access/access.hpp"
#include "sim/serve/broker/served_broker.hpp"
#include "sim/serve/management/json.hpp"
#include "sim/serve/management/management.hpp"

namespace brokersim::serve::api {

/// What the routes work with.
struct Services {
  ServedBroker& broker;
  Access& access;
  AmqpServer& amqp;
  std::string cluster_name;
  std::vector<ListeningPort> listeners;

  [[nodiscard]] engine::Inspector inspector() const { return broker.engine().inspector(); }
  /// Those of the first site.
  [[nodiscard]] std::vector<NodeId> nodes() const { return broker.scenario().cluster.nodes_at(0); }
  /// The one that answers requests, if any can.
  [[nodiscard]] std::optional<NodeId> first_running_node() const;
  /// Such as rabbit@a.
  [[nodiscard]] std::string node_name(NodeId node) const;
  [[nodiscard]] std::optional<NodeId> node_named(const std::string& name) const;
  /// The release of RabbitMQ that the engine follows, such as 4.2.5.
  [[nodiscard]] std::string version() const;
};

/// What a route needs of a user's tags. An administrator has every role.
enum class Role : std::uint8_t { management, policymaker, monitoring, administrator };

/// One request of a user who has logged in.
struct Call {
  Services& services;
  const http::Request& request;
  /// A copy, since the request may delete the user.
  User user;
  /// The segments of the path that the route's pattern names.
  std::map<std::string, std::string> parts;

  const std::string& operator[](const char* part) const { return parts.at(part); }
  [[nodiscard]] bool has(const char* part) const { return parts.contains(part); }
  /// The API calls the default exchange amq.default.
  [[nodiscard]] std::string exchange(const char* part) const;
  [[nodiscard]] Json body() const { return parse_object(request.body); }
  /// Whether the query sets it to true.
  [[nodiscard]] bool asks(const char* flag) const { return request.parameter(flag) == "true"; }

  [[nodiscard]] bool has_role(Role role) const;
  [[nodiscard]] bool may_enter(const std::string& vhost) const;
  /// The path's virtual host, or else all that the user may enter.
  [[nodiscard]] std::vector<std::string> vhosts() const;
  /// A monitor sees the totals of all.
  [[nodiscard]] std::vector<std::string> monitored_vhosts() const;
};

struct Answer {
  unsigned status = 204;
  /// Null for none.
  Json body;
  std::string location;
  /// What of the request has no effect here. They are fixed sentences, and so there are few.
  std::set<std::string> warnings;
};

inline Answer stored(bool existed) { return {.status = existed ? 204U : 201U}; }
/// With only the `columns` that the query asks for.
Answer object_answer(const Call& call, Json object);

/// An item of a list, which is described only if it is on the page.
struct Item {
  std::string name;
  std::function<Json()> describe;
};
/// Sorted, filtered and paged as the query asks.
Answer list_answer(const Call& call, std::vector<Item> items);
Answer list_answer(const Call& call, const Json& list);

struct Route {
  const char* method;
  /// Such as "queues/:vhost/:queue". A `:vhost` must exist, and be open to the user.
  const char* pattern;
  Role role;
  Answer (*answer)(Call&);
};

std::vector<Route> access_routes();
std::vector<Route> binding_routes();
std::vector<Route> broker_routes();
std::vector<Route> client_routes();
std::vector<Route> definitions_routes();
std::vector<Route> message_routes();
std::vector<Route> policy_routes();
std::vector<Route> topology_routes();

}  // namespace brokersim::serve::api
