#include "sim/scenario/advice/starter_traffic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/input/field_table.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/definitions/forms.hpp"

namespace brokersim {
namespace {

constexpr double kStarterRate = 10;
/// A fifth of what one instance with the starter's service time can do.
constexpr double kRateForOneInstance = 20;
constexpr std::size_t kMostStarterProducers = 100;
constexpr std::size_t kMostStarterKeys = 12;

class StarterTraffic {
 public:
  StarterTraffic(RoutingProbe& probe, const std::vector<SiteSpec>& sites)
      : probe_(probe),
        sites_(sites),
        queues_(probe.queues()),
        dead_letter_sources_(queues_.size()),
        rates_(queues_.size()) {}

  YamlNode invent() {
    for (std::size_t queue = 0; queue < queues_.size(); ++queue) {
      for (const std::size_t target : probe_.dead_letter_targets(queues_[queue]))
        dead_letter_sources_[target].push_back(queue);
    }
    const std::set<Name> unpublished = find_unpublished_exchanges();
    std::map<Name, std::vector<const engine::Binding*>> bindings;
    for (const BindingSpec& spec : probe_.topology().bindings)
      bindings[{spec.vhost, spec.binding.source}].push_back(&spec.binding);
    for (const auto& [exchange, own] : bindings) {
      if (!unpublished.contains(exchange)) publish_to_exchange(exchange, own);
    }
    for (std::size_t queue = 0; queue < queues_.size(); ++queue) {
      if (queues_[queue].bindings.empty() && dead_letter_sources_[queue].empty() &&
          !is_shovelled_to(queue))
        publish_to_queue(queue);
    }
    if (producers_.children.empty()) {
      const auto first =
          std::ranges::find_if(dead_letter_sources_, &std::vector<std::size_t>::empty);
      publish_to_queue(first != dead_letter_sources_.end() ? first - dead_letter_sources_.begin()
                                                           : 0);
    }

    YamlNode traffic;
    traffic.add("producers", std::move(producers_));
    traffic.add("consumers", consumers());
    return traffic;
  }

 private:
  /// A virtual host, and a name in it.
  using Name = std::pair<std::string, std::string>;

  /// An outside broker has no clients until the user lists it among the sites.
  [[nodiscard]] bool is_outside(const std::string& vhost) const {
    return site_vhost(vhost, sites_).site != 0;
  }

  static bool is_shovelled(const RoutingProbe::Queue& queue) {
    return std::ranges::any_of(queue.relays, [](const RelaySpec* relay) {
      return relay->kind != RelaySpec::Kind::queue_link;
    });
  }

  [[nodiscard]] bool is_shovelled_to(std::size_t target) const {
    return std::ranges::any_of(queues_, [&](const RoutingProbe::Queue& queue) {
      return is_shovelled(queue) && !is_outside(queue.spec->vhost) &&
             std::ranges::count(probe_.relay_targets(queue), target) > 0;
    });
  }

  static bool is_named_like(const std::string& name,
                            std::initializer_list<std::string_view> words) {
    return holds_any(lower_case(name), words);
  }

  /// Whether the queue's dead-letter exchange is also the one that applications publish to.
  [[nodiscard]] bool returns_to_main_exchange(std::size_t index) const {
    const RoutingProbe::Queue& queue = queues_[index];
    const std::string& exchange = *queue.settings.dead_letter_exchange;
    const std::vector<std::size_t>& sources = dead_letter_sources_[index];
    if (is_named_like(exchange, {"dead", "dlx", "dlq"}) || std::ranges::count(sources, index) > 0)
      return false;
    // One exchange may carry both the work and, under other keys, its dead letters.
    if (std::ranges::count(queue.bindings, exchange, &engine::Binding::source) > 0) return true;
    // A retry queue sends messages back to where they began.
    const bool takes_rejections = std::ranges::any_of(
        sources, [&](std::size_t source) { return is_delay(queue) || !queues_[source].delays(); });
    return queue.delays() &&
           (takes_rejections || is_named_like(queue.spec->declaration.name, {"retry", "backoff"}));
  }

  /// Dead-letter and alternate exchanges, and those that only they are bound to.
  std::set<Name> find_unpublished_exchanges() {
    std::set<Name> found;
    std::set<Name> main;
    for (std::size_t index = 0; index < queues_.size(); ++index) {
      const RoutingProbe::Queue& queue = queues_[index];
      if (!queue.settings.dead_letter_exchange) continue;
      (returns_to_main_exchange(index) ? main : found)
          .emplace(queue.spec->vhost, *queue.settings.dead_letter_exchange);
    }
    for (const ExchangeSpec& exchange : probe_.topology().exchanges) {
      const auto alternate = probe_.first_hop(exchange.vhost, exchange.declaration.name).alternate;
      if (alternate) found.emplace(exchange.vhost, *alternate);
    }
    std::erase_if(found, [&](const Name& name) { return main.contains(name); });

    std::map<Name, std::vector<Name>> upstream;
    for (const auto& [vhost, binding, origin] : probe_.topology().bindings) {
      if (binding.destination_type == engine::DestinationType::exchange)
        upstream[{vhost, binding.destination}].emplace_back(vhost, binding.source);
    }
    const auto joins = [&](const auto& entry) {
      const auto is_found = [&](const Name& source) { return found.contains(source); };
      return !main.contains(entry.first) && std::ranges::all_of(entry.second, is_found) &&
             found.insert(entry.first).second;
    };
    while (std::ranges::count_if(upstream, joins) > 0) {
    }
    return found;
  }

  void publish_to_exchange(const Name& exchange,
                           const std::vector<const engine::Binding*>& bindings) {
    const auto& [vhost, name] = exchange;
    const std::string type = probe_.first_hop(vhost, name).type;
    const engine::Table headers =
        type == "headers" ? example_headers(*bindings.front()) : engine::Table();
    YamlNode keys = YamlNode::list();
    std::vector<std::size_t> reached;
    std::set<std::size_t> seen;
    const std::size_t candidates =
        type == "x-consistent-hash" ? 10 * kMostStarterKeys : bindings.size();
    for (std::size_t i = 0; i < candidates && keys.children.size() < kMostStarterKeys; ++i) {
      const std::string key = type == "x-consistent-hash" ? fmt::format("key-{}", i + 1)
                                                          : example_key(bindings[i]->routing_key);
      const std::vector<std::size_t> queues = probe_.route(vhost, name, key, headers).queues;
      if (std::ranges::all_of(queues, [&](std::size_t queue) { return seen.contains(queue); }))
        continue;
      keys.children.push_back(YamlNode::string(key));
      reached.insert(reached.end(), queues.begin(), queues.end());
      seen.insert(queues.begin(), queues.end());
    }
    if (reached.empty()) return;

    const double rate_of_key = kStarterRate / static_cast<double>(keys.children.size());
    YamlNode producer;
    producer.add("exchange", YamlNode::string(name));
    if (keys.children.size() == 1) {
      producer.add("routing_key", keys.children.front());
    } else {
      producer.add("routing_key", {}).add("cycle", std::move(keys));
    }
    if (!headers.empty()) producer.add("headers", to_node(headers));
    if (!add_producer("to-" + name, vhost, std::move(producer))) return;
    for (const std::size_t queue : reached) feed(queue, rate_of_key);
  }

  void publish_to_queue(std::size_t queue) {
    const QueueSpec& spec = *queues_[queue].spec;
    YamlNode producer;
    producer.add("routing_key", YamlNode::string(spec.declaration.name));
    if (add_producer("to-" + spec.declaration.name, spec.vhost, std::move(producer)))
      feed(queue, kStarterRate);
  }

  bool add_producer(const std::string& stem, const std::string& vhost, YamlNode producer) {
    if (producers_.children.size() == kMostStarterProducers || is_outside(vhost)) return false;
    producer.add("rate", YamlNode::plain(fmt::format("{}/s", kStarterRate)));
    add_client(producers_, stem, vhost, std::move(producer));
    return true;
  }

  void add_client(YamlNode& section, std::string stem, const std::string& vhost, YamlNode client) {
    if (vhost != probe_.topology().default_vhost) client.add("vhost", YamlNode::string(vhost));
    // Such characters would make paths and expectations harder to write.
    std::ranges::replace_if(
        stem, [](char c) { return std::string_view(". <>=!*").find(c) != std::string_view::npos; },
        '-');
    std::string id = stem;
    for (int number = 2; !ids_.insert(id).second; ++number) id = fmt::format("{}-{}", stem, number);
    section.add(id, std::move(client));
  }

  /// Through delay queues and shovels, to the queues where the messages stay.
  void feed(std::size_t first, double rate) {
    std::set<std::size_t> visited;
    std::vector<std::size_t> pending{first};
    bool has_stayed = false;
    while (!pending.empty()) {
      const std::size_t queue = pending.back();
      pending.pop_back();
      if (!visited.insert(queue).second) continue;
      if (is_shovelled(queues_[queue])) {
        std::ranges::copy(probe_.relay_targets(queues_[queue]), std::back_inserter(pending));
        has_stayed = true;
      } else if (is_delay(queues_[queue])) {
        std::ranges::copy(probe_.dead_letter_targets(queues_[queue]), std::back_inserter(pending));
      } else {
        rates_[queue] += rate;
        has_stayed = true;
      }
    }
    if (!has_stayed) rates_[first] += rate;
  }

  /// A work queue often has a TTL and a dead-letter exchange too; only its name tells.
  static bool is_delay(const RoutingProbe::Queue& queue) {
    return queue.delays() &&
           is_named_like(queue.spec->declaration.name,
                         {"delay", "retry", "wait", "ttl", "backoff", "schedul", "defer"});
  }

  YamlNode consumers() {
    YamlNode section = YamlNode::map();
    for (std::size_t queue = 0; queue < queues_.size(); ++queue) {
      if (rates_[queue] == 0 || is_outside(queues_[queue].spec->vhost)) continue;
      const QueueSpec& spec = *queues_[queue].spec;
      YamlNode consumer;
      consumer.add("queue", YamlNode::string(spec.id));
      // Each instance would read all of a stream.
      consumer.add(
          queues_[queue].is_stream() ? "concurrency" : "count",
          YamlNode::plain(fmt::format("{}", std::ceil(rates_[queue] / kRateForOneInstance))));
      consumer.add("prefetch", YamlNode::plain("10"));
      consumer.add("service", {}).add("exponential", YamlNode::plain("10ms"));
      add_client(section, "from-" + spec.declaration.name, spec.vhost, std::move(consumer));
    }
    return section;
  }

  RoutingProbe& probe_;
  const std::vector<SiteSpec>& sites_;
  const std::vector<RoutingProbe::Queue>& queues_;
  /// For each queue, those whose dead letters reach it.
  std::vector<std::vector<std::size_t>> dead_letter_sources_;
  /// Messages a second that stay in each queue.
  std::vector<double> rates_;
  YamlNode producers_ = YamlNode::map();
  std::set<std::string> ids_;
};

}  // namespace

YamlNode starter_traffic(RoutingProbe& probe, const std::vector<SiteSpec>& sites) {
  return StarterTraffic(probe, sites).invent();
}

}  // namespace brokersim
