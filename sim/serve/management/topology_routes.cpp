// Exchanges and queues.

#include <fmt/format.h>

#include <utility>

#include "sim/serve/management/api_channel.hpp"
#include "sim/serve/management/clients.hpp"
#include "sim/serve/management/figures.hpp"
#include "sim/serve/management/items.hpp"

namespace brokersim::serve::api {
namespace {

using engine::ExchangeView;
using engine::QueueView;

Json describe_exchange(const Figures& figures, const std::string& vhost, const ExchangeView& view) {
  Json exchange = json_of(vhost, *view.declaration);
  if (view.policy) exchange["policy"] = *view.policy;
  figures.add_exchange_counters(exchange, view.history);
  return exchange;
}

ExchangeView exchange_in_path(const Call& call) {
  auto view = call.services.inspector().exchange(call["vhost"], call.exchange("name"));
  if (!view) throw object_not_found();
  return std::move(*view);
}

Answer list_exchanges(Call& call) {
  const Figures figures(call);
  std::vector<Item> items;
  for (const std::string& vhost : call.vhosts()) {
    for (const ExchangeView& view : call.services.inspector().exchanges(vhost)) {
      items.push_back({view.declaration->name,
                       [&, vhost, view] { return describe_exchange(figures, vhost, view); }});
    }
  }
  return list_answer(call, std::move(items));
}

Answer get_exchange(Call& call) {
  const Figures figures(call);
  return object_answer(call, describe_exchange(figures, call["vhost"], exchange_in_path(call)));
}

Answer put_exchange(Call& call) {
  const auto declaration = read_exchange(call.exchange("name"), call.body(), false);
  const auto existing = call.services.inspector().exchange(call["vhost"], declaration.name);
  ApiChannel(call, call["vhost"]).run(declaration);
  return stored(existing.has_value());
}

Answer delete_exchange(Call& call) {
  const engine::DeleteExchange deletion{exchange_in_path(call).declaration->name,
                                        call.asks("if-unused")};
  ApiChannel(call, call["vhost"]).run(deletion);
  return {};
}

void describe_place(const Services& services, const QueueView& view, Json& queue) {
  const NodeId home = services.broker.node_of(view.id);
  queue["node"] = services.node_name(home);
  queue["state"] = services.broker.is_available(view.id) ? "running" : "down";
  if (view.settings->type == engine::QueueType::classic) return;
  queue["leader"] = services.node_name(home);
  queue["members"] = queue["online"] = Json::array();
  for (const NodeId node : services.broker.members_of(view.id)) {
    queue["members"].push_back(services.node_name(node));
    if (services.broker.state_of(node) == NodeState::running) {
      queue["online"].push_back(services.node_name(node));
    }
  }
}

Json describe_queue(const Call& call, const Figures& figures, const std::string& vhost,
                    const QueueView& view) {
  const Services& services = call.services;
  const engine::QueueSettings& settings = *view.settings;
  Json queue = json_of(vhost, *view.declaration);
  queue["type"] = view.type;
  queue["exclusive"] = settings.exclusive;
  queue["internal"] = false;
  queue["policy"] = settings.policy ? Json(*settings.policy) : Json();
  queue["operator_policy"] = settings.operator_policy ? Json(*settings.operator_policy) : Json();
  queue["effective_policy_definition"] = json_of(*services.broker.engine().policy_of(view.id));
  describe_place(services, view, queue);
  if (figures.are_disabled() && !call.asks("enable_queue_totals")) return queue;

  figures.add_levels(queue, {view.history});
  figures.add_queue_counters(queue, view.history);
  queue["consumers"] = view.consumers;
  if (settings.type == engine::QueueType::quorum) {
    queue["delivery_limit"] =
        settings.delivery_limit ? Json(*settings.delivery_limit) : Json("unlimited");
  }
  if (settings.type == engine::QueueType::stream) return queue;
  const engine::QueueBytes bytes = services.inspector().bytes_in(view);
  queue["message_bytes"] = bytes.ready + bytes.unacked;
  queue["message_bytes_ready"] = bytes.ready;
  queue["message_bytes_unacknowledged"] = bytes.unacked;
  return queue;
}

QueueView queue_in_path(const Call& call) {
  const auto view = call.services.inspector().queue(call["vhost"], call["name"]);
  if (!view) throw object_not_found();
  return *view;
}

Answer list_queues(Call& call) {
  const Figures figures(call);
  std::vector<Item> items;
  for (const std::string& vhost : call.vhosts()) {
    for (const QueueView& view : call.services.inspector().queues(vhost)) {
      items.push_back({view.declaration->name,
                       [&, vhost, view] { return describe_queue(call, figures, vhost, view); }});
    }
  }
  return list_answer(call, std::move(items));
}

Answer get_queue(Call& call) {
  const Figures figures(call);
  const QueueView view = queue_in_path(call);
  Json queue = describe_queue(call, figures, call["vhost"], view);
  if (!figures.are_disabled()) add_clients(call.services, call["vhost"], view, queue);
  return object_answer(call, std::move(queue));
}

Answer put_queue(Call& call) {
  const Json body = call.body();
  const auto declaration = read_queue(call["name"], body, false);
  const std::string name = text_in(body, "node");
  const std::optional<NodeId> node = call.services.node_named(name);
  if (!name.empty() && (!node || call.services.broker.state_of(*node) != NodeState::running)) {
    throw bad_request(fmt::format("Node {} could not be contacted", name));
  }
  const auto existing = call.services.inspector().queue(call["vhost"], declaration.name);
  ApiChannel(call, call["vhost"], node).run(declaration);
  return stored(existing.has_value());
}

Answer delete_queue(Call& call) {
  const engine::DeleteQueue deletion{queue_in_path(call).declaration->name, call.asks("if-unused"),
                                     call.asks("if-empty")};
  ApiChannel(call, call["vhost"]).run(deletion);
  return {};
}

Answer purge_queue(Call& call) {
  const engine::PurgeQueue purge{queue_in_path(call).declaration->name};
  ApiChannel(call, call["vhost"]).run(purge);
  return {};
}

}  // namespace

std::vector<Route> topology_routes() {
  using enum Role;
  return {
      {"GET", "exchanges", management, list_exchanges},
      {"GET", "exchanges/:vhost", management, list_exchanges},
      {"GET", "exchanges/:vhost/:name", management, get_exchange},
      {"PUT", "exchanges/:vhost/:name", management, put_exchange},
      {"DELETE", "exchanges/:vhost/:name", management, delete_exchange},
      {"GET", "queues", management, list_queues},
      {"GET", "queues/detailed", management, list_queues},
      {"GET", "queues/:vhost", management, list_queues},
      {"GET", "queues/:vhost/:name", management, get_queue},
      {"PUT", "queues/:vhost/:name", management, put_queue},
      {"DELETE", "queues/:vhost/:name", management, delete_queue},
      {"DELETE", "queues/:vhost/:name/contents", management, purge_queue},
  };
}

}  // namespace brokersim::serve::api
