// The overview, nodes and health checks.

#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/serve/management/figures.hpp"

namespace brokersim::serve::api {
namespace {

bool is_running(const Services& services, NodeId node) {
  return services.broker.state_of(node) == NodeState::running;
}

std::vector<ListeningPort> active_listeners(const Services& services) {
  std::vector<ListeningPort> listeners = services.listeners;
  std::erase_if(listeners, [&](const ListeningPort& listener) {
    return listener.protocol != "http" && !is_running(services, listener.node);
  });
  return listeners;
}

Json exchange_types(const Services& services) {
  Json types = Json::array();
  const engine::Version version = services.broker.scenario().broker.version;
  for (const std::string& name : engine::settings_of(version).exchange_types.names()) {
    if (name == "x-delayed-message" && !services.broker.has_delay_plugin()) continue;
    types.push_back({{"name", name}, {"description", name + " exchange"}, {"enabled", true}});
  }
  return types;
}

Json object_totals(const Services& services, const std::vector<std::string>& vhosts) {
  const engine::Inspector inspector = services.inspector();
  std::map<std::string, std::size_t> totals{
      {"exchanges", 0}, {"queues", 0}, {"connections", 0}, {"channels", 0}, {"consumers", 0}};
  for (const std::string& vhost : vhosts) {
    totals["exchanges"] += inspector.exchanges(vhost).size();
    totals["queues"] += inspector.queues(vhost).size();
  }
  for (const engine::ConnectionView& connection : inspector.connections()) {
    if (!std::ranges::binary_search(vhosts, std::string(connection.vhost))) continue;
    ++totals["connections"];
    totals["channels"] += connection.channels.size();
    for (const auto& channel : connection.channels) totals["consumers"] += channel.consumers.size();
  }
  return totals;
}

Json churn_rates(const Services& services) {
  const engine::Churn created = services.inspector().created();
  const engine::Churn ended = services.inspector().ended();
  return {{"connection_created", created.connections},
          {"connection_closed", ended.connections},
          {"channel_created", created.channels},
          {"channel_closed", ended.channels},
          {"queue_declared", created.queue_declarations},
          {"queue_created", created.queues},
          {"queue_deleted", ended.queues}};
}

Answer get_overview(Call& call) {
  const Services& services = call.services;
  const Figures figures(call);
  const std::vector<std::string> vhosts = call.monitored_vhosts();
  Json overview{{"product_name", "RabbitMQ"},
                {"product_version", services.version()},
                {"rabbitmq_version", services.version()},
                {"management_version", services.version()},
                {"erlang_version", "none"},
                {"erlang_full_version", "none: this is brokersim"},
                {"cluster_name", services.cluster_name},
                {"cluster_tags", Json::object()},
                {"node_tags", Json::object()},
                {"node", services.node_name(services.first_running_node().value_or(0))},
                {"rates_mode", "basic"},
                {"disable_stats", figures.are_disabled()},
                {"enable_queue_totals", false},
                {"is_op_policy_updating_enabled", true},
                {"default_queue_type", "classic"},
                {"sample_retention_policies", {{"global", {600}}, {"basic", {600}}}},
                {"statistics_db_event_queue", 0},
                {"exchange_types", exchange_types(services)},
                {"object_totals", object_totals(services, vhosts)},
                {"churn_rates", churn_rates(services)},
                {"message_stats", Json::object()},
                {"listeners", Json::array()},
                {"contexts", Json::array()}};
  Figures::Histories histories;
  for (const std::string& vhost : vhosts) {
    histories.push_back(services.inspector().vhost(vhost)->history);
  }
  figures.add_levels(overview["queue_totals"], histories);
  figures.add_channel_counters(overview, histories);
  for (const ListeningPort& listener : active_listeners(services)) {
    overview["listeners"].push_back({{"node", services.node_name(listener.node)},
                                     {"protocol", listener.protocol},
                                     {"ip_address", listener.address},
                                     {"port", listener.port},
                                     {"tls", false}});
  }
  return object_answer(call, std::move(overview));
}

Json describe_node(const Services& services, NodeId node) {
  const ServedBroker& broker = services.broker;
  Json described{{"name", services.node_name(node)},
                 {"type", broker.scenario().cluster.nodes[node].is_ram ? "ram" : "disc"},
                 {"running", is_running(services, node)}};
  if (!is_running(services, node)) return described;
  described.update({{"rabbitmq_version", services.version()},
                    {"rates_mode", "basic"},
                    {"mem_used", broker.memory_used()},
                    {"mem_limit", broker.memory_limit()},
                    {"mem_alarm", broker.has_alarm(NodeAlarm::Kind::memory, node)},
                    {"disk_free_alarm", broker.has_alarm(NodeAlarm::Kind::disk, node)},
                    {"being_drained", false},
                    {"uptime", broker.now() / kMillisecond},
                    {"os_pid", std::to_string(getpid())},
                    {"fd_total", sysconf(_SC_OPEN_MAX)},
                    {"processors", 1},
                    {"enabled_plugins", Json::array({"rabbitmq_management"})}});
  // These mean nothing here, but typed clients cannot read a node without them.
  for (const char* key : {"run_queue", "proc_total", "disk_free_limit"}) described[key] = 0;
  return described;
}

Answer list_nodes(Call& call) {
  Json nodes = Json::array();
  for (const NodeId node : call.services.nodes())
    nodes.push_back(describe_node(call.services, node));
  return list_answer(call, nodes);
}

Answer get_node(Call& call) {
  const std::optional<NodeId> node = call.services.node_named(call["name"]);
  if (!node) throw object_not_found();
  return object_answer(call, describe_node(call.services, *node));
}

Answer get_cluster_name(Call& call) { return {200, {{"name", call.services.cluster_name}}}; }

Answer put_cluster_name(Call& call) {
  const Json body = call.body();
  require_keys(body, {"name"});
  call.services.cluster_name = text_in(body, "name");
  return {};
}

/// Every check fails while no node runs. `complaint` is empty if this one has found nothing.
Answer verdict(const Call& call, std::string complaint, Json details = Json::object()) {
  if (!call.services.first_running_node()) complaint = "no node is running";
  details["status"] = complaint.empty() ? "ok" : "failed";
  if (!complaint.empty()) details["reason"] = complaint;
  return {complaint.empty() ? 200U : 503U, std::move(details)};
}

Answer check_running(Call& call) { return verdict(call, ""); }

Answer check_alarms(Call& call) {
  const Services& services = call.services;
  Json alarms = Json::array();
  for (const NodeId node : services.nodes()) {
    for (const auto& [kind, resource] : kAlarms) {
      if (is_running(services, node) && services.broker.has_alarm(kind, node))
        alarms.push_back({{"node", services.node_name(node)}, {"resource", resource}});
    }
  }
  if (alarms.empty()) return verdict(call, "");
  return verdict(call, "There are alarms in effect in the cluster", {{"alarms", alarms}});
}

Answer check_port(Call& call) {
  const auto port = integer_of(call["port"]);
  if (!port) throw bad_request("Invalid port");
  std::set<std::int64_t> ports;
  for (const ListeningPort& listener : active_listeners(call.services)) ports.insert(listener.port);
  if (ports.contains(*port)) return verdict(call, "", {{"port", *port}});
  return verdict(call, "No active listener", {{"ports", ports}, {"missing", *port}});
}

Answer check_protocols(Call& call) {
  std::set<std::string> active;
  for (const ListeningPort& listener : active_listeners(call.services))
    active.insert(listener.protocol);
  Json details{{"protocols", active}};
  for (const std::string& name : words_in({{"names", call["names"]}}, "names")) {
    const bool is_amqp = name == "amqp091" || name == "amqp0-9-1" || name == "amqp0_9_1";
    if (!active.contains(is_amqp ? "amqp" : name)) details["missing"].push_back(name);
  }
  return verdict(call, details.contains("missing") ? "No active listener" : "", details);
}

/// Whether a replicated queue would lose its majority if the answering node stopped.
Answer check_quorum(Call& call) {
  const Services& services = call.services;
  if (services.nodes().size() == 1) return verdict(call, "", {{"reason", "single node cluster"}});
  const NodeId own = services.first_running_node().value_or(0);
  Json critical = Json::array();
  for (const auto& [vhost, notes] : services.access.vhosts()) {
    for (const engine::QueueView& queue : services.inspector().queues(vhost)) {
      if (queue.settings->type == engine::QueueType::classic) continue;
      const std::vector<NodeId> members = services.broker.members_of(queue.id);
      const auto others = std::ranges::count_if(
          members, [&](NodeId node) { return node != own && is_running(services, node); });
      if (std::ranges::count(members, own) == 0 || 2 * others > std::ssize(members)) continue;
      critical.push_back(
          {{"name", queue.declaration->name}, {"virtual_host", vhost}, {"type", queue.type}});
    }
  }
  if (critical.empty()) return verdict(call, "");
  return verdict(call,
                 "There are quorum queues that would lose their quorum if the target node is shut "
                 "down",
                 {{"queues", critical}});
}

}  // namespace

std::vector<Route> broker_routes() {
  using enum Role;
  return {
      {"GET", "overview", management, get_overview},
      {"GET", "nodes", monitoring, list_nodes},
      {"GET", "nodes/:name", monitoring, get_node},
      {"GET", "cluster-name", management, get_cluster_name},
      {"PUT", "cluster-name", administrator, put_cluster_name},
      {"GET", "health/checks/alarms", management, check_alarms},
      {"GET", "health/checks/local-alarms", management, check_alarms},
      {"GET", "health/checks/port-listener/:port", management, check_port},
      {"GET", "health/checks/protocol-listener/:names", management, check_protocols},
      {"GET", "health/checks/node-is-quorum-critical", management, check_quorum},
      {"GET", "health/checks/virtual-hosts", management, check_running},
      {"GET", "health/checks/is-in-service", management, check_running},
      {"GET", "health/checks/ready-to-serve-clients", management, check_running},
      {"GET", "health/checks/metadata-store/initialized", management, check_running},
      {"GET", "health/checks/metadata-store/initialized/with-data", management, check_running},
      // No listener has a certificate.
      {"GET", "health/checks/certificate-expiration/:within/:unit", management, check_running},
      // RabbitMQ 4.2 keeps these for old tools, and sends no message for them.
      {"GET", "healthchecks/node", management, check_running},
      {"GET", "aliveness-test/:vhost", management, check_running},
  };
}

}  // namespace brokersim::serve::api
