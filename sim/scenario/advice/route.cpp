#include "sim/scenario/advice/route.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "sim/input/field_table.hpp"
#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/scenario/advice/routing_probe.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/load/field_values.hpp"
#include "sim/scenario/scenario_file.hpp"

namespace brokersim {
namespace {

using Outcome = engine::Hop::Outcome;

std::string exchange_phrase(const std::string& name) {
  return name.empty() ? "the default exchange" : "exchange " + name;
}

engine::Table parse_headers(const std::vector<std::string>& headers) {
  YamlNode map = YamlNode::map();
  for (const std::string& header : headers) {
    if (header.find('=') == std::string::npos) {
      throw InputError(origin_named("--header " + header), "expected NAME=VALUE",
                       "write it like format=pdf");
    }
    const Override entry = parse_override(header, "--header");
    map.set(entry.path, parse_yaml_value(entry.value, entry.origin));
  }
  return as_headers(map);
}

/// The virtual host and the name of the exchange that the question means.
std::pair<std::string, std::string> locate_exchange(const Topology& topology,
                                                    const RouteQuestion& question) {
  std::vector<std::string> vhosts;
  vhosts.reserve(topology.vhosts.size());
  for (const VhostSpec& vhost : topology.vhosts) vhosts.push_back(vhost.name);
  if (question.vhost && *question.vhost != "/" &&
      std::ranges::count(vhosts, *question.vhost) == 0) {
    throw InputError(origin_named("--vhost"),
                     "there is no virtual host " + in_quotes(*question.vhost),
                     suggest_or_list(*question.vhost, vhosts));
  }
  std::set<std::string> homes;
  for (const ExchangeSpec& exchange : topology.exchanges) {
    if (question.vhost.value_or(exchange.vhost) != exchange.vhost) continue;
    if (exchange.id == question.exchange) return {exchange.vhost, exchange.declaration.name};
    if (exchange.declaration.name == question.exchange) homes.insert(exchange.vhost);
  }
  if (homes.size() > 1) {
    throw InputError(origin_named("--exchange"),
                     fmt::format("{} is in several virtual hosts", question.exchange),
                     fmt::format("add --vhost with one of {}", fmt::join(homes, ", ")));
  }
  return {homes.empty() ? question.vhost.value_or(topology.default_vhost) : *homes.begin(),
          question.exchange};
}

std::string condition_of(const engine::Binding& binding, const std::string& type) {
  if (type == "headers") return to_yaml_line(to_node(binding.arguments));
  return (type == "x-consistent-hash" ? "weight " : "") + in_quotes(binding.routing_key);
}

class RouteWriter {
 public:
  RouteWriter(const Scenario& scenario, const RouteQuestion& question)
      : probe_(scenario), warnings_(scenario.warnings), key_(question.key) {
    std::tie(vhost_, exchange_) = locate_exchange(probe_.topology(), question);
    route_ = probe_.route(vhost_, exchange_, key_, parse_headers(question.headers));
  }

  RouteAnswer write() {
    line("Published to {} with the key {}, in the virtual host {}:\n", exchange_phrase(exchange_),
         in_quotes(key_), vhost_);
    for (const engine::Hop& hop : route_.hops) write_hop(hop);
    const Outcome first = route_.hops.front().outcome;
    if (first == Outcome::missing || first == Outcome::internal) {
      conclude("It goes nowhere: RabbitMQ refuses the publish and closes the channel");
    } else if (route_.queues.empty()) {
      conclude(
          "It is unroutable and reaches no queue: RabbitMQ drops it, or returns it if it is "
          "mandatory");
    } else {
      const bool is_drawn = std::ranges::any_of(route_.hops, [](const engine::Hop& hop) {
        return hop.type == "x-local-random" && hop.matched.size() > 1;
      });
      conclude(fmt::format("It {} {} queue{}", is_drawn ? "may reach" : "reaches",
                           route_.queues.size(), route_.queues.size() == 1 ? "" : "s"));
      for (const std::size_t queue : route_.queues) write_queue(probe_.queues()[queue]);
    }
    write_doubts();
    return std::move(answer_);
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    answer_.text += fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  void conclude(const std::string& verdict) {
    answer_.verdict = verdict + ".";
    line("\n{}{}", verdict, route_.queues.empty() ? "." : ":");
  }

  [[nodiscard]] std::string exchange_path(const std::string& name) const {
    for (const ExchangeSpec& exchange : probe_.topology().exchanges) {
      if (exchange.vhost == vhost_ && exchange.declaration.name == name)
        return "exchanges." + exchange.id;
    }
    return name.starts_with("amq.") ? "exchanges." + implied_id(name, vhost_) : "";
  }

  [[nodiscard]] std::string queue_path(const std::string& name) const {
    for (const std::size_t index : route_.queues) {
      const QueueSpec& queue = *probe_.queues()[index].spec;
      if (queue.declaration.name == name) return "queues." + queue.id;
    }
    return "";
  }

  static std::string why_matched(const engine::Hop& hop, const engine::Binding& binding) {
    if (hop.exchange.empty()) return "it has the key for its name";
    if (hop.type == "fanout") return "a fanout exchange ignores the key";
    if (hop.type == "x-consistent-hash")
      return "the hash picks it, if the bindings were made in this order";
    if (hop.type == "x-local-random")
      return "it is a candidate; one on the publisher's node is drawn";
    return "the binding " + condition_of(binding, hop.type) + " matches";
  }

  void write_hop(const engine::Hop& hop) {
    line("{}{}{}", exchange_phrase(hop.exchange), hop.type.empty() ? "" : " (" + hop.type + ")",
         hop.from ? ", from " + exchange_phrase(*hop.from) : "");
    const std::string from = exchange_path(hop.exchange);
    if (hop.delay_ms) line("  holds it for {}ms", *hop.delay_ms);
    for (const engine::Binding& binding : hop.matched) {
      const bool to_queue = binding.destination_type == engine::DestinationType::queue;
      const std::string reason = why_matched(hop, binding);
      line("  -> {} {}: {}", to_queue ? "queue" : "exchange", binding.destination, reason);
      const std::string to =
          to_queue ? queue_path(binding.destination) : exchange_path(binding.destination);
      if (!to.empty()) answer_.steps.push_back({from, to, false, reason});
    }
    if (hop.outcome == Outcome::routed) return;
    const std::string why = why_nowhere(hop, key_);
    const std::string hint = hint_for(hop);
    line("  {}", why);
    if (!hint.empty()) line("  {}", hint);
    answer_.steps.push_back({from, "", false, hint.empty() ? why : why + "; " + hint});
    if (hop.outcome != Outcome::alternate) return;
    line("  -> {}, its alternate exchange", exchange_phrase(*hop.alternate));
    if (const std::string to = exchange_path(*hop.alternate); !to.empty())
      answer_.steps.push_back({from, to, true, "it is the alternate exchange"});
  }

  /// A binding that was left out, such as one to a plugin's exchange, may still match on the real
  /// broker.
  void write_doubts() {
    const std::string suffix = vhost_ == probe_.topology().default_vhost ? "" : "@" + vhost_;
    bool is_first = true;
    for (const Warning& warning : warnings_) {
      const bool is_on_the_way = std::ranges::any_of(route_.hops, [&](const engine::Hop& hop) {
        return warning.subject == "exchanges." + hop.exchange + suffix;
      });
      if (!is_on_the_way || !is_definitions_note(warning)) continue;
      if (std::exchange(is_first, false)) line("\nThis answer does not count these:");
      line("  {}", warning.message);
    }
  }

  [[nodiscard]] std::string hint_for(const engine::Hop& hop) const {
    constexpr std::size_t kMostShown = 10;
    const Topology& topology = probe_.topology();
    std::vector<std::string> words;
    if (hop.outcome == Outcome::internal) return "";
    if (hop.outcome == Outcome::missing) {
      for (const ExchangeSpec& exchange : topology.exchanges) words.push_back(exchange.id);
      return did_you_mean(hop.exchange, words);
    }
    if (hop.exchange.empty()) {
      for (const QueueSpec& queue : topology.queues) {
        if (queue.vhost == vhost_) words.push_back(queue.declaration.name);
      }
      return did_you_mean(key_, words);
    }
    for (const auto& [vhost, binding, origin] : topology.bindings) {
      if (vhost != vhost_ || binding.source != hop.exchange || words.size() > kMostShown) continue;
      words.push_back(words.size() < kMostShown ? condition_of(binding, hop.type) : "...");
    }
    return words.empty() ? "" : fmt::format("its bindings are {}", fmt::join(words, ", "));
  }

  void write_queue(const RoutingProbe::Queue& queue) {
    const engine::QueueSettings& settings = queue.settings;
    constexpr std::array kTypes{"classic", "quorum", "stream"};
    std::vector<std::string> facts{kTypes.at(static_cast<std::size_t>(settings.type))};
    for (const ConsumerSpec* consumer : queue.consumers)
      facts.push_back("read by " + consumer->client.id);
    for (const RelaySpec* relay : queue.relays) {
      const RelayEnd& to = relay->destination;
      facts.push_back(fmt::format("{} takes it to {} in {}", relay->path(),
                                  to.queue || relay->kind == RelaySpec::Kind::queue_link
                                      ? "queue " + to.routing_key.value_or("")
                                      : exchange_phrase(to.exchange.value_or(exchange_)),
                                  in_quotes(to.client.vhost)));
    }
    if (settings.policy) facts.push_back("policy " + *settings.policy);
    if (settings.operator_policy) facts.push_back("operator policy " + *settings.operator_policy);
    if (settings.max_length)
      facts.push_back(fmt::format("at most {} messages", *settings.max_length));
    if (settings.message_ttl_ms) facts.push_back(fmt::format("TTL {}ms", *settings.message_ttl_ms));
    if (settings.dead_letter_exchange) {
      facts.push_back(fmt::format("dead letters go to {} with the key {}",
                                  exchange_phrase(*settings.dead_letter_exchange),
                                  in_quotes(settings.dead_letter_routing_key.value_or(key_))));
    }
    line("  {} ({})", queue.spec->id, fmt::join(facts, "; "));
    answer_.queues.push_back("queues." + queue.spec->id);
  }

  RoutingProbe probe_;
  const std::vector<Warning>& warnings_;
  std::string key_;
  std::string vhost_;
  std::string exchange_;
  RoutingProbe::Route route_;
  RouteAnswer answer_;
};

}  // namespace

std::string why_nowhere(const engine::Hop& hop, const std::string& key) {
  const std::string exchange = exchange_phrase(hop.exchange);
  if (hop.outcome == Outcome::missing) return exchange + " does not exist";
  if (hop.outcome == Outcome::internal)
    return exchange + " is internal: only exchanges may send to it";
  if (hop.outcome == Outcome::routed) return exchange + " leads only back to other exchanges";
  if (hop.exchange.empty() && key.empty()) return "neither an exchange nor a routing key is given";
  if (hop.exchange.empty()) return "no queue is named " + in_quotes(key);
  if (hop.binding_count == 0) return exchange + " has no bindings";
  return fmt::format("no binding of {} matches {}", exchange,
                     hop.type == "headers" ? "the headers" : "the key " + in_quotes(key));
}

RouteAnswer explain_route(const Scenario& scenario, const RouteQuestion& question) {
  if (question.key.size() > kMostNameBytes) {
    throw InputError(origin_named("--key"), "the key is over AMQP's limit of 255 bytes",
                     "shorten it");
  }
  return RouteWriter(scenario, question).write();
}

}  // namespace brokersim
