// Bindings. A path may name their source, and a queue or an exchange as their destination.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "sim/serve/management/api_channel.hpp"
#include "sim/serve/management/items.hpp"

namespace brokersim::serve::api {
namespace {

using engine::Binding;
using engine::DestinationType;

/// Tells a binding from others with the same ends: its routing key, and a hash of its arguments.
std::string properties_key(const Binding& binding) {
  std::string key;
  for (const char letter : binding.routing_key) {
    key += letter == ' ' ? "+" : letter == '~' ? "%7E" : http::percent_encoded({&letter, 1});
  }
  if (binding.arguments.empty()) return key.empty() ? "~" : key;
  return fmt::format("{}~{:x}", key, std::hash<std::string>()(text_of(json_of(binding.arguments))));
}

Json describe_binding(const std::string& vhost, const Binding& binding) {
  Json described = json_of(vhost, binding);
  described["properties_key"] = properties_key(binding);
  return described;
}

bool fits_path(const Call& call, const Binding& binding) {
  const bool is_to_queue = binding.destination_type == DestinationType::queue;
  if (call.has("source") && binding.source != call.exchange("source")) return false;
  if (call.has("queue")) return is_to_queue && binding.destination == call["queue"];
  return !call.has("exchange") ||
         (!is_to_queue && binding.destination == call.exchange("exchange"));
}

/// The default exchange's come first.
std::vector<Binding> bindings_in_path(const Call& call, const std::string& vhost) {
  std::vector<Binding> all;
  for (const engine::QueueView& queue : call.services.inspector().queues(vhost)) {
    all.push_back({.destination = queue.declaration->name, .routing_key = queue.declaration->name});
  }
  for (Binding& binding : bindings_in(call.services, vhost)) all.push_back(std::move(binding));
  std::erase_if(all, [&](const Binding& binding) { return !fits_path(call, binding); });
  return all;
}

Binding binding_in_path(const Call& call) {
  std::vector<Binding> all = bindings_in_path(call, call["vhost"]);
  auto found = std::ranges::find(all, call["key"], properties_key);
  // People also write the routing key as it is.
  if (found == all.end()) {
    found = std::ranges::find_if(all, [&](const Binding& binding) {
      return binding.arguments.empty() && binding.routing_key == call["key"];
    });
  }
  if (found == all.end()) throw object_not_found();
  return std::move(*found);
}

Answer list_bindings(Call& call) {
  Json list = Json::array();
  for (const std::string& vhost : call.vhosts()) {
    for (const Binding& binding : bindings_in_path(call, vhost)) {
      list.push_back(describe_binding(vhost, binding));
    }
  }
  return list_answer(call, list);
}

Answer get_binding(Call& call) {
  return object_answer(call, describe_binding(call["vhost"], binding_in_path(call)));
}

Answer post_binding(Call& call) {
  const Json body = call.body();
  const bool is_to_queue = call.has("queue");
  const Binding binding{
      .source = call.exchange("source"),
      .destination = is_to_queue ? checked_name(call["queue"]) : call.exchange("exchange"),
      .destination_type = is_to_queue ? DestinationType::queue : DestinationType::exchange,
      .routing_key = checked_name(text_in(body, "routing_key")),
      .arguments = table_in(body, "arguments")};
  ApiChannel(call, call["vhost"]).run(engine::Bind{binding});
  return {.status = 201,
          .location = http::percent_encoded(binding.destination) + "/" +
                      http::percent_encoded(properties_key(binding))};
}

Answer delete_binding(Call& call) {
  const engine::Unbind unbind{binding_in_path(call)};
  ApiChannel(call, call["vhost"]).run(unbind);
  return {};
}

}  // namespace

std::vector<Route> binding_routes() {
  using enum Role;
  return {
      {"GET", "bindings", management, list_bindings},
      {"GET", "bindings/:vhost", management, list_bindings},
      {"GET", "queues/:vhost/:queue/bindings", management, list_bindings},
      {"GET", "exchanges/:vhost/:source/bindings/source", management, list_bindings},
      {"GET", "exchanges/:vhost/:exchange/bindings/destination", management, list_bindings},
      {"GET", "bindings/:vhost/e/:source/q/:queue", management, list_bindings},
      {"POST", "bindings/:vhost/e/:source/q/:queue", management, post_binding},
      {"GET", "bindings/:vhost/e/:source/q/:queue/:key", management, get_binding},
      {"DELETE", "bindings/:vhost/e/:source/q/:queue/:key", management, delete_binding},
      {"GET", "bindings/:vhost/e/:source/e/:exchange", management, list_bindings},
      {"POST", "bindings/:vhost/e/:source/e/:exchange", management, post_binding},
      {"GET", "bindings/:vhost/e/:source/e/:exchange/:key", management, get_binding},
      {"DELETE", "bindings/:vhost/e/:source/e/:exchange/:key", management, delete_binding},
  };
}

}  // namespace brokersim::serve::api
