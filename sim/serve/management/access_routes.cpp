// Virtual hosts, users and permissions.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/serve/management/clients.hpp"
#include "sim/serve/management/figures.hpp"
#include "sim/serve/management/items.hpp"

namespace brokersim::serve::api {
namespace {

Json describe_vhost(const Call& call, const Figures& figures, const std::string& name) {
  const Services& services = call.services;
  Json vhost = vhost_json(services, name);
  vhost["tracing"] = false;
  vhost["protected_from_deletion"] = false;
  for (const NodeId node : services.nodes()) {
    const bool runs = services.broker.state_of(node) == NodeState::running;
    vhost["cluster_state"][services.node_name(node)] = runs ? "running" : "nodedown";
  }
  if (figures.are_disabled()) return vhost;
  const engine::History* history = services.inspector().vhost(name)->history;
  figures.add_levels(vhost, {history});
  figures.add_channel_counters(vhost, {history});
  return vhost;
}

Answer list_vhosts(Call& call) {
  const Figures figures(call);
  std::vector<Item> items;
  for (const std::string& name : call.monitored_vhosts()) {
    items.push_back({name, [&, name] { return describe_vhost(call, figures, name); }});
  }
  return list_answer(call, std::move(items));
}

Answer get_vhost(Call& call) {
  return object_answer(call, describe_vhost(call, Figures(call), call["vhost"]));
}

Answer put_vhost(Call& call) {
  Access& access = call.services.access;
  const std::string name = checked_name(call["name"]);
  const Json body = call.body();
  const bool existed = access.vhosts().contains(name);
  const std::string type = read_default_queue_type(body);
  access.set_vhost(name, read_vhost_notes(body, existed ? access.vhosts().at(name) : VhostNotes{}));
  engine::Broker& engine = call.services.broker.engine();
  const engine::VhostId vhost = engine.vhost(name, engine::Keep::while_used);
  if (!type.empty()) require_ok(engine.set_default_queue_type(vhost, type));
  if (!existed) access.set_permissions({name, call.user.name}, Permissions::all());
  return stored(existed);
}

Answer delete_vhost(Call& call) {
  engine::Broker& engine = call.services.broker.engine();
  engine.delete_vhost(*engine.find_vhost(call["vhost"]));
  call.services.access.remove_vhost(call["vhost"]);
  return {};
}

const User& user_in_path(const Call& call) {
  const auto found = call.services.access.users().find(call["user"]);
  if (found == call.services.access.users().end()) throw object_not_found();
  return found->second;
}

Answer list_users(Call& call) {
  Json users = Json::array();
  for (const auto& [name, user] : call.services.access.users()) users.push_back(json_of(user));
  return list_answer(call, users);
}

Answer get_user(Call& call) { return object_answer(call, json_of(user_in_path(call))); }

Answer put_user(Call& call) {
  const Json body = call.body();
  if (member(body, "tags").is_null()) throw bad_request("tags_not_present");
  if (!member(body, "limits").empty()) throw unsupported("limits for users");
  const bool existed = call.services.access.users().contains(call["user"]);
  call.services.access.set_user(read_user(call["user"], body));
  return stored(existed);
}

Answer delete_user(Call& call) {
  const std::string name = user_in_path(call).name;
  call.services.access.remove_user(name);
  close_connections_of(call.services, name, fmt::format("user '{}' is deleted", name));
  return {};
}

Answer who_am_i(Call& call) {
  return object_answer(
      call, {{"name", call.user.name}, {"tags", call.user.tags}, {"is_internal_user", true}});
}

/// Those entries of either kind that agree with the path's virtual host and user, if it has them.
template <typename Granted>
Json granted_in_path(const Call& call, const Granted& granted) {
  if (call.has("user")) user_in_path(call);
  Json list = Json::array();
  for (const auto& [key, permissions] : granted) {
    if (call.has("vhost") && call["vhost"] != std::get<0>(key)) continue;
    if (call.has("user") && call["user"] != std::get<1>(key)) continue;
    list.push_back(json_of(key, permissions));
  }
  if (list.empty() && call.has("vhost") && call.has("user")) throw object_not_found();
  return list;
}

Answer list_permissions(Call& call) {
  return list_answer(call, granted_in_path(call, call.services.access.permissions()));
}

Answer get_permissions(Call& call) {
  return object_answer(call, granted_in_path(call, call.services.access.permissions()).front());
}

Answer put_permissions(Call& call) {
  const Access::Key key{call["name"], call["user"]};
  const bool existed = call.services.access.permissions().contains(key);
  require_ok(call.services.access.set_permissions(key, read_permissions(call.body())));
  return stored(existed);
}

Answer delete_permissions(Call& call) {
  get_permissions(call);
  call.services.access.clear_permissions({call["vhost"], call["user"]});
  return {};
}

Answer list_topic_permissions(Call& call) {
  return list_answer(call, granted_in_path(call, call.services.access.topic_permissions()));
}

Answer put_topic_permissions(Call& call) {
  Access& access = call.services.access;
  const Json body = call.body();
  const bool existed = std::ranges::any_of(access.topic_permissions(), [&](const auto& entry) {
    return std::get<0>(entry.first) == call["name"] && std::get<1>(entry.first) == call["user"];
  });
  require_ok(access.set_topic_permissions({call["name"], call["user"], text_in(body, "exchange")},
                                          read_topic_permissions(body)));
  return stored(existed);
}

Answer delete_topic_permissions(Call& call) {
  Access& access = call.services.access;
  for (const Json& entry : granted_in_path(call, access.topic_permissions())) {
    const std::string exchange = text_in(entry, "exchange");
    if (call.has("exchange") && call.exchange("exchange") != exchange) continue;
    access.clear_topic_permissions({call["vhost"], call["user"], exchange});
  }
  return {};
}

}  // namespace

std::vector<Route> access_routes() {
  using enum Role;
  return {
      {"GET", "whoami", management, who_am_i},
      {"GET", "vhosts", management, list_vhosts},
      {"GET", "vhosts/:vhost", administrator, get_vhost},
      {"PUT", "vhosts/:name", administrator, put_vhost},
      {"DELETE", "vhosts/:vhost", administrator, delete_vhost},
      {"GET", "users", administrator, list_users},
      {"GET", "users/:user", administrator, get_user},
      {"PUT", "users/:user", administrator, put_user},
      {"DELETE", "users/:user", administrator, delete_user},
      {"GET", "permissions", administrator, list_permissions},
      {"GET", "vhosts/:vhost/permissions", administrator, list_permissions},
      {"GET", "users/:user/permissions", administrator, list_permissions},
      {"GET", "permissions/:vhost/:user", administrator, get_permissions},
      {"PUT", "permissions/:name/:user", administrator, put_permissions},
      {"DELETE", "permissions/:vhost/:user", administrator, delete_permissions},
      {"GET", "topic-permissions", administrator, list_topic_permissions},
      {"GET", "vhosts/:vhost/topic-permissions", administrator, list_topic_permissions},
      {"GET", "users/:user/topic-permissions", administrator, list_topic_permissions},
      {"GET", "topic-permissions/:vhost/:user", administrator, list_topic_permissions},
      {"PUT", "topic-permissions/:name/:user", administrator, put_topic_permissions},
      {"DELETE", "topic-permissions/:vhost/:user", administrator, delete_topic_permissions},
      {"DELETE", "topic-permissions/:vhost/:user/:exchange", administrator,
       delete_topic_permissions},
  };
}

}  // namespace brokersim::serve::api
