// Connections, channels and consumers, both real and simulated.

#include "sim/serve/management/clients.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/serve/amqp/amqp_server.hpp"
#include "sim/serve/management/figures.hpp"

namespace brokersim::serve::api {
namespace {

using engine::ChannelView;
using engine::ConsumerView;

/// What the engine knows of a connection, with what its socket knows.
struct Client {
  engine::ConnectionView view;
  /// Null for a simulated client.
  const ConnectionInfo* socket = nullptr;
  std::string name;
  std::string user;
  std::string node;

  [[nodiscard]] std::uint32_t number_of(const ChannelView& channel) const {
    return socket != nullptr ? socket->channel_numbers.at(channel.number - 1) : channel.number;
  }
  [[nodiscard]] std::string name_of(const ChannelView& channel) const {
    return fmt::format("{} ({})", name, number_of(channel));
  }
  [[nodiscard]] Json peer() const {
    return {{"name", name},
            {"peer_host", socket != nullptr ? socket->peer_host : "simulated"},
            {"peer_port", socket != nullptr ? socket->peer_port : 0}};
  }
};

/// Those in the virtual hosts, which are sorted.
std::vector<Client> clients_in(const Services& services, const std::vector<std::string>& vhosts) {
  std::map<engine::ConnectionId, const ConnectionInfo*> sockets;
  for (const ConnectionInfo* socket : services.amqp.connections()) sockets[socket->id] = socket;
  std::vector<Client> clients;
  for (engine::ConnectionView& view : services.inspector().connections()) {
    if (!std::ranges::binary_search(vhosts, std::string(view.vhost))) continue;
    Client client{.socket = sockets[view.id], .node = services.node_name(view.node)};
    // Its socket has gone, and its node has yet to notice.
    if (client.socket == nullptr && view.name.empty()) continue;
    client.name = client.socket != nullptr ? client.socket->name
                                           : fmt::format("{} #{}", view.name, index_of(view.id));
    client.user = client.socket != nullptr ? client.socket->user : "simulated";
    client.view = std::move(view);
    clients.push_back(std::move(client));
  }
  return clients;
}

/// Only a monitor sees other users' connections and channels.
std::vector<Client> visible_clients(const Call& call) {
  std::vector<Client> clients =
      clients_in(call.services, call.has("vhost") ? call.vhosts() : call.monitored_vhosts());
  std::erase_if(clients, [&](const Client& client) {
    if (call.has("user") && client.user != call["user"]) return true;
    if (call.has("connection") && client.name != call["connection"]) return true;
    return !call.has_role(Role::monitoring) && client.user != call.user.name;
  });
  if (clients.empty() && call.has("connection")) throw object_not_found();
  return clients;
}

Json describe_connection(const Call& call, const Client& client) {
  Json connection = client.peer();
  connection.update({{"vhost", client.view.vhost},
                     {"user", client.user},
                     {"node", client.node},
                     {"channels", client.view.channels.size()},
                     {"protocol", "AMQP 0-9-1"},
                     {"ssl", false},
                     {"state", "running"}});
  if (client.socket == nullptr) {
    connection["type"] = "direct";
    connection["connected_at"] =
        (call.services.broker.epoch() + client.view.opened_at) / kMillisecond;
    connection["user_provided_name"] = client.view.name;
    connection["client_properties"] = {{"product", "brokersim"},
                                       {"connection_name", client.view.name}};
    return connection;
  }
  const ConnectionInfo& socket = *client.socket;
  connection.update({{"type", "network"},
                     {"host", socket.host},
                     {"port", socket.port},
                     {"auth_mechanism", socket.mechanism},
                     {"client_properties", json_of(socket.client_properties)},
                     {"connected_at", socket.connected_at},
                     {"timeout", socket.heartbeat},
                     {"frame_max", socket.frame_max},
                     {"channel_max", socket.channel_max},
                     {"recv_oct", socket.octets_in},
                     {"send_oct", socket.octets_out}});
  if (socket.is_blocked) connection["state"] = "blocked";
  if (const auto* name =
          engine::find_as<std::string>(socket.client_properties, "connection_name")) {
    connection["user_provided_name"] = *name;
  }
  return connection;
}

Json describe_channel(const Figures& figures, const Client& client, const ChannelView& view) {
  Json channel{{"name", client.name_of(view)},
               {"number", client.number_of(view)},
               {"vhost", client.view.vhost},
               {"user", client.user},
               {"node", client.node},
               {"connection_details", client.peer()},
               {"state", "running"},
               {"confirm", view.confirms},
               {"transactional", view.transactional},
               {"prefetch_count", view.prefetch},
               {"global_prefetch_count", view.global_prefetch},
               {"consumer_count", view.consumers.size()},
               {"messages_unacknowledged", view.unacked},
               {"messages_unconfirmed", view.unconfirmed},
               {"messages_uncommitted", view.uncommitted_messages},
               {"acks_uncommitted", view.uncommitted_acks}};
  figures.add_channel_counters(channel, {view.history});
  return channel;
}

void add_consumers(const Client& client, const ChannelView& channel, Json& list,
                   std::optional<std::string_view> queue = {}) {
  for (const ConsumerView& view : channel.consumers) {
    if (queue && view.queue != *queue) continue;
    Json details = client.peer();
    details.update({{"connection_name", client.name},
                    {"name", client.name_of(channel)},
                    {"number", client.number_of(channel)},
                    {"node", client.node},
                    {"user", client.user}});
    const char* status = view.is_active ? "single_active" : "waiting";
    Json consumer{{"consumer_tag", view.tag},
                  {"queue", {{"name", view.queue}, {"vhost", client.view.vhost}}},
                  {"channel_details", details},
                  {"ack_required", !view.no_ack},
                  {"exclusive", view.exclusive},
                  {"prefetch_count", view.prefetch},
                  {"active", view.is_active},
                  {"activity_status", view.has_single_active_queue ? status : "up"},
                  {"arguments", Json::object()}};
    if (view.priority != 0) consumer["arguments"]["x-priority"] = view.priority;
    if (view.timeout != kNever) consumer["consumer_timeout"] = view.timeout / kMillisecond;
    list.push_back(std::move(consumer));
  }
}

Json consumers_of(const std::vector<Client>& clients, std::optional<std::string_view> queue = {}) {
  Json list = Json::array();
  for (const Client& client : clients) {
    for (const ChannelView& channel : client.view.channels) {
      add_consumers(client, channel, list, queue);
    }
  }
  return list;
}

Answer list_connections(Call& call) {
  const std::vector<Client> clients = visible_clients(call);
  std::vector<Item> items;
  for (const Client& client : clients) {
    items.push_back({client.name, [&] { return describe_connection(call, client); }});
  }
  return list_answer(call, std::move(items));
}

Answer get_connection(Call& call) {
  return object_answer(call, describe_connection(call, visible_clients(call).front()));
}

Answer close_connections(Call& call) {
  const std::string reason(
      call.request.header("x-reason").value_or("Closed via management plugin"));
  for (const Client& client : visible_clients(call)) {
    if (client.user != call.user.name && !call.has_role(Role::administrator)) {
      throw not_authorised("User not authorised to access object");
    }
    if (client.socket == nullptr) {
      throw bad_request("this client is simulated; POST a `crash` of it to /sim/timeline instead");
    }
    call.services.amqp.close(client.name, reason);
  }
  return {};
}

Answer list_channels(Call& call) {
  const Figures figures(call);
  const std::vector<Client> clients = visible_clients(call);
  std::vector<Item> items;
  for (const Client& client : clients) {
    for (const ChannelView& channel : client.view.channels) {
      items.push_back(
          {client.name_of(channel), [&] { return describe_channel(figures, client, channel); }});
    }
  }
  return list_answer(call, std::move(items));
}

Answer get_channel(Call& call) {
  for (const Client& client : visible_clients(call)) {
    for (const ChannelView& view : client.view.channels) {
      if (client.name_of(view) != call["channel"]) continue;
      Json channel = describe_channel(Figures(call), client, view);
      add_consumers(client, view, channel["consumer_details"] = Json::array());
      return object_answer(call, std::move(channel));
    }
  }
  throw object_not_found();
}

Answer list_consumers(Call& call) {
  const std::vector<std::string> vhosts =
      call.has("vhost") ? call.vhosts() : call.monitored_vhosts();
  return list_answer(call, consumers_of(clients_in(call.services, vhosts)));
}

}  // namespace

void add_clients(const Services& services, const std::string& vhost, const engine::QueueView& view,
                 Json& queue) {
  const std::vector<Client> clients = clients_in(services, {vhost});
  for (const Client& client : clients) {
    if (client.view.id == view.owner) queue["owner_pid_details"] = client.peer();
  }
  const Json consumers = consumers_of(clients, view.declaration->name);
  queue["exclusive_consumer_tag"] = queue["single_active_consumer_tag"] = Json();
  for (const Json& consumer : consumers) {
    const Json& tag = consumer["consumer_tag"];
    if (consumer["exclusive"] == true) queue["exclusive_consumer_tag"] = tag;
    if (consumer["activity_status"] == "single_active") queue["single_active_consumer_tag"] = tag;
  }
  queue["consumer_details"] = consumers;
}

void close_connections_of(const Services& services, const std::string& user,
                          const std::string& reason) {
  std::vector<std::string> names;
  for (const ConnectionInfo* socket : services.amqp.connections()) {
    if (socket->user == user) names.push_back(socket->name);
  }
  for (const std::string& name : names) services.amqp.close(name, reason);
}

std::vector<Route> client_routes() {
  using enum Role;
  return {
      {"GET", "connections", management, list_connections},
      {"GET", "vhosts/:vhost/connections", management, list_connections},
      {"GET", "connections/username/:user", management, list_connections},
      {"DELETE", "connections/username/:user", management, close_connections},
      {"GET", "connections/:connection", management, get_connection},
      {"DELETE", "connections/:connection", management, close_connections},
      {"GET", "channels", management, list_channels},
      {"GET", "vhosts/:vhost/channels", management, list_channels},
      {"GET", "connections/:connection/channels", management, list_channels},
      {"GET", "channels/:channel", management, get_channel},
      {"GET", "consumers", management, list_consumers},
      {"GET", "consumers/:vhost", management, list_consumers},
  };
}

}  // namespace brokersim::serve::api
