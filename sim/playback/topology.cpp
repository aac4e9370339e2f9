#include "sim/playback/topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "sim/input/field_table.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/model/inventory.hpp"
#include "sim/scenario/advice/routing_probe.hpp"
#include "sim/scenario/survey.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim::playback {
namespace {

template <typename Enumeration>
const char* word_for(Enumeration value, std::initializer_list<const char*> words) {
  return std::data(words)[static_cast<std::size_t>(value)];
}

const char* word_of(Dispatch dispatch) {
  return word_for(dispatch, {"prefetch", "round-robin", "fair", "least-unacked", "random"});
}

std::string span_text(Duration duration) { return human_duration(to_seconds(duration)); }

std::string time_text(const Distribution& time) {
  const double mean = time.mean();
  if (mean == 0) return "";
  if (!std::isfinite(mean)) return "varies, with a heavy tail";
  return human_duration(mean / kSecond) + (time.is_constant() ? "" : " on average");
}

std::string share_text(double share) { return share > 0 ? human_number(100 * share) + "%" : ""; }

std::string keys_text(const std::vector<std::string>& keys) {
  constexpr std::size_t kMostShown = 4;
  if (keys.size() <= kMostShown) return fmt::to_string(fmt::join(keys, ", "));
  return fmt::format("{}, {} and {} others", keys[0], keys[1], keys.size() - 2);
}

/// One part of the page's topology, as it is filled in.
class PartWriter {
 public:
  PartWriter(Json& part, std::string path) : part_(part), path_(std::move(path)) {}

  Json& operator[](const char* key) { return part_[key]; }

  /// An empty value is left out.
  void set(const char* label, const std::string& value) {
    if (!value.empty()) part_["settings"].push_back(Json::array({label, value}));
  }
  void set(const char* label, const std::optional<std::int64_t>& number, const char* unit = "") {
    if (number) set(label, human_number(static_cast<double>(*number)) + unit);
  }
  void flag(const char* label, bool is_set) { set(label, std::string(is_set ? "yes" : "")); }
  Json& knob(const std::string& kind, double value, const char* unit = "") {
    return part_["knobs"].emplace_back(
        Json{{"kind", kind}, {"path", path_ + "." + kind}, {"value", value}, {"unit", unit}});
  }

 private:
  Json& part_;
  std::string path_;
};

class TopologyWriter {
 public:
  TopologyWriter(const Scenario& scenario, const YamlPaths& paths)
      : scenario_(scenario), paths_(paths), inventory_(scenario) {}

  /// After parts(): the scenario's own policy, if some consumer is subject to it.
  [[nodiscard]] std::optional<Dispatch> common_dispatch() const {
    return is_dispatch_fixed_ ? std::nullopt : common_dispatch_;
  }

  Json parts() {
    for (const ProducerSpec& producer : scenario_.producers) add_producer(producer);
    for (const ExchangeSpec& exchange : inventory_.exchanges()) add_exchange(exchange);
    const RoutingProbe probe(scenario_);
    std::map<std::string, engine::QueueSettings> settings;
    for (const RoutingProbe::Queue& queue : probe.queues())
      settings[queue.spec->id] = queue.settings;
    for (const QueueSpec& queue : inventory_.queues()) add_queue(queue, settings[queue.id]);
    for (const ConsumerSpec& consumer : scenario_.consumers) add_consumer(consumer);
    for (const RelaySpec& relay : scenario_.relays) add_relay(relay);
    return std::move(parts_);
  }

 private:
  PartWriter add(const char* kind, const std::string& section, const std::string& id,
                 const std::string& vhost, const Origin& origin) {
    const std::string path = section + "." + id;
    const SiteVhost home = site_vhost(vhost, scenario_.sites);
    Json& part = parts_.emplace_back(Json{{"id", path},
                                          {"kind", kind},
                                          {"name", id},
                                          {"vhost", home.name},
                                          {"settings", Json::array()},
                                          {"knobs", Json::array()}});
    if (scenario_.sites.size() > 1) part["site"] = scenario_.sites[home.site].id;
    // What a framework or a super stream implies has the origin of something else.
    const Json written = paths_.at(origin);
    const Json named = paths_.named(path);
    if (named.size() == 2 && named.back() == id) {
      part["yaml"] = named;
    } else if (!written.empty() && written.back() == id) {
      part["yaml"] = written;
    }
    return {part, path};
  }

  PartWriter add_client(const char* kind, const ClientSpec& client) {
    PartWriter part = add(kind, kind + std::string("s"), client.id, client.vhost, client.origin);
    part["count"] = client.count;
    part.set("Instances", client.count);
    if (client.start > 0) part.set("Starts at", span_text(client.start));
    if (client.stop < kNever) part.set("Stops at", span_text(client.stop));
    return part;
  }

  void add_producer(const ProducerSpec& producer) {
    PartWriter part = add_client("producer", producer.client);
    part.knob("count", producer.client.count);
    if (const auto* paced = std::get_if<Paced>(&producer.schedule)) {
      const Phase& first = paced->rate.phases.front();
      const bool is_steady = paced->rate.phases.size() == 1 && first.first_rate == first.last_rate;
      part.set("Rate",
               is_steady ? human_value("throughput", first.first_rate) : "changes over time");
      part.set("Arrivals", word_for(paced->arrivals, {"random (Poisson)", "evenly spaced"}));
      const double load = producer.under_load == UnderLoad::fixed ? 1 : scenario_.load;
      if (is_steady) part.knob("rate", first.first_rate / load, "/s");
    } else {
      part.set("Rate", word_for(producer.schedule.index(),
                                {"", "all at once", "as fast as it is let", "from a trace"}));
    }
    const MessageSpec& message = producer.message;
    if (producer.messages) part.set("Messages", static_cast<std::int64_t>(*producer.messages));
    part.set("Exchange", message.exchange.empty() ? "the default" : message.exchange);
    part.set("Routing key", keys_text(message.routing_key.keys));
    part.set("Work for each message", time_text(message.work));
    part.set("Poison", share_text(message.poison));
    part.flag("Persistent", message.persistent);
    part.flag("Confirms", producer.confirms.has_value());
    part.flag("Transactions", producer.transaction_batch.has_value());
    part.flag("Waits for replies", producer.rpc.has_value());
    part.set("Network latency", time_text(producer.client.network.latency));
  }

  void add_exchange(const ExchangeSpec& exchange) {
    PartWriter part = add("exchange", "exchanges", exchange.id, exchange.vhost, exchange.origin);
    const engine::ExchangeDeclaration& declared = exchange.declaration;
    std::string type = declared.type;
    // A built-in exchange is never declared, and its name says its type.
    for (const std::string_view word : {"fanout", "topic", "headers"}) {
      if (declared.name == fmt::format("amq.{}", word)) type = word;
    }
    if (declared.name == "amq.match") type = "headers";
    part["type"] = type;
    part.set("Type", type);
    if (declared.name != exchange.id) part.set("Name", declared.name);
    part.flag("Durable", declared.durable);
    part.flag("Internal", declared.internal);
    if (!declared.arguments.empty())
      part.set("Arguments", to_yaml_line(to_node(declared.arguments)));
  }

  void add_queue(const QueueSpec& queue, const engine::QueueSettings& settings) {
    PartWriter part = add("queue", "queues", queue.id, queue.vhost, queue.origin);
    const bool is_log = std::ranges::any_of(scenario_.topology.topics, [&](const TopicSpec& topic) {
      return settings.type == engine::QueueType::stream && queue.id.starts_with(topic.id + "-");
    });
    const std::string type =
        is_log ? "log" : word_for(settings.type, {"classic", "quorum", "stream"});
    part["type"] = type;
    part.set("Type", type);
    if (queue.declaration.name != queue.id) part.set("Name", queue.declaration.name);
    if (queue.node) part["node"] = "nodes." + scenario_.cluster.nodes[*queue.node].id;
    if (settings.max_length) part["max_length"] = *settings.max_length;
    part.flag("Durable", settings.durable);
    if (queue.dispatch != Dispatch::prefetch) part.set("Dispatch", word_of(queue.dispatch));
    part.set("Length limit", settings.max_length);
    part.set("Size limit", settings.max_length_bytes, " bytes");
    if (settings.max_length)
      part.set("When full",
               word_for(settings.overflow, {"drop-head", "reject-publish", "reject-publish-dlx"}));
    if (settings.message_ttl_ms)
      part.set("Message TTL", human_duration(static_cast<double>(*settings.message_ttl_ms) / 1000));
    if (const auto& exchange = settings.dead_letter_exchange)
      part.set("Dead letters go to", exchange->empty() ? "the default exchange" : *exchange);
    part.set("Dead letters' key", settings.dead_letter_routing_key.value_or(""));
    part.set("Delivery limit", settings.delivery_limit);
    if (settings.max_priority) part.set("Highest priority", *settings.max_priority);
    part.flag("Single active consumer", settings.single_active_consumer);
    part.set("Policy", settings.policy.value_or(""));
  }

  static bool has_prefetch(const ConsumerSpec& consumer) {
    return !consumer.reads_topics() && !consumer.poll && consumer.ack != AckMode::automatic;
  }

  void add_knobs(PartWriter& part, const ConsumerSpec& consumer, Dispatch dispatch) {
    if (!consumer.autoscale) part.knob("count", consumer.client.count);
    part.knob("concurrency", consumer.concurrency);
    if (!has_prefetch(consumer)) return;
    Json& knob = part.knob("prefetch", prefetch_under(dispatch, consumer));
    if (consumer.queues.empty()) return;
    const std::string own = "queues." + consumer.queues.front() + ".dispatch";
    const bool has_own = paths_.named(own).size() > 2;
    if (!has_own) common_dispatch_ = dispatch;
    // These two policies are choices of prefetch, and override the consumer's own.
    if (dispatch == Dispatch::round_robin || dispatch == Dispatch::fair)
      knob["with"] = {{has_own ? own : "dispatch", "prefetch"}};
  }

  /// A plain key would contradict the framework's own setting.
  static void add_framework_knobs(PartWriter& part, const ConsumerSpec& consumer,
                                  const YamlNode& entry) {
    const YamlNode& written = *entry.find("framework");
    const std::string name =
        written.is_map() && !written.children.empty() ? written.children.front().key : written.text;
    part.set("Framework", name);
    const auto knob = [&](const char* kind, const char* setting, double value) {
      Json& added = part.knob(kind, value);
      added["path"] =
          fmt::format("consumers.{}.framework.{}.{}", consumer.client.id, name, setting);
      added["label"] = setting;
    };
    // A framework may make several instances of each process.
    const YamlNode* processes = entry.find("count");
    const double count = processes != nullptr ? parse_number(processes->text).value_or(1) : 1;
    if (!consumer.autoscale) part.knob("count", name == "spring" ? count : consumer.client.count);
    if (name == "celery") {
      knob("concurrency", "worker_concurrency", consumer.concurrency);
      knob("prefetch", "worker_prefetch_multiplier",
           std::floor(consumer.prefetch / static_cast<double>(consumer.concurrency)));
    } else if (name == "spring") {
      const bool is_direct = to_yaml_line(written).find("type: direct") != std::string::npos;
      if (!consumer.autoscale && count > 0)
        knob("concurrency", is_direct ? "consumers-per-queue" : "concurrency",
             consumer.client.count / count);
      if (has_prefetch(consumer)) knob("prefetch", "prefetch", consumer.prefetch);
    } else if (name == "masstransit") {
      knob("concurrency", "ConcurrentMessageLimit", consumer.concurrency);
      knob("prefetch", "PrefetchCount", consumer.prefetch);
    }
  }

  void add_consumer(const ConsumerSpec& consumer) {
    PartWriter part = add_client("consumer", consumer.client);
    const Dispatch dispatch = consumer.queues.empty()
                                  ? Dispatch::prefetch
                                  : inventory_.queue(consumer.queues.front()).dispatch;
    const std::uint16_t prefetch = prefetch_under(dispatch, consumer);
    part["concurrency"] = consumer.concurrency;
    part["prefetch"] = prefetch;
    part.set("Workers in each", consumer.concurrency);
    if (has_prefetch(consumer))
      part.set("Prefetch", prefetch == 0 ? "no limit" : std::to_string(prefetch));
    const YamlNode* written = paths_.consumer(consumer.client.id);
    const bool has_framework = written != nullptr && written->find("framework") != nullptr;
    // Both of these refuse some policies.
    is_dispatch_fixed_ = is_dispatch_fixed_ || has_framework || consumer.reader;
    has_framework ? add_framework_knobs(part, consumer, *written)
                  : add_knobs(part, consumer, dispatch);
    part.set("Queues", keys_text(consumer.queues));
    part.set("Service time", time_text(consumer.service));
    if (consumer.speed != 1) part.set("Speed", human_number(consumer.speed) + "×");
    part.set("Ack", word_for(consumer.ack, {"after handling", "before handling", "automatic"}));
    part.set("Chance of failure", share_text(consumer.failure_chance));
    if (consumer.retry) part.set("Attempts", consumer.retry->attempts);
    part.set("On failure",
             word_for(consumer.on_failure, {"requeue", "reject", "discard", "crash"}));
    if (consumer.batch) part.set("Batch", consumer.batch->size);
    if (consumer.poll) part.set("Polls every", span_text(*consumer.poll));
    if (const auto& scale = consumer.autoscale)
      part.set("Autoscales", fmt::format("from {} to {} instances", scale->min, scale->max));
    if (consumer.uses) part.set("Uses", scenario_.resources[*consumer.uses].id);
    part.set("Network latency", time_text(consumer.client.network.latency));
  }

  void add_relay(const RelaySpec& relay) {
    PartWriter part = add(relay.is_shovel() ? "shovel" : "federation", relay.section(), relay.id,
                          relay.destination.client.vhost, relay.origin);
    if (scenario_.sites.size() > 1) part["site"] = scenario_.sites[relay.site].id;
    part.set("Takes from", relay.source_queue_id);
    part.set("Ack", word_for(relay.ack, {"on-confirm", "on-publish", "no-ack"}));
    part.set("Prefetch", relay.prefetch);
    if (relay.reconnect_delay < kNever)
      part.set("Reconnects after", span_text(relay.reconnect_delay));
  }

  const Scenario& scenario_;
  const YamlPaths& paths_;
  Inventory inventory_;
  Json parts_ = Json::array();
  std::optional<Dispatch> common_dispatch_;
  bool is_dispatch_fixed_ = false;
};

Json edge_json(const Graph::Edge& edge, const Graph& graph, const YamlPaths& paths) {
  constexpr std::size_t kMostKeys = 100;
  Json keys = Json::array();
  for (const TopologyRow& row : edge.rows) {
    if (keys.size() == kMostKeys || (row.routing_key.empty() && row.kind != "binding")) continue;
    Json& key = keys.emplace_back(Json{{"key", row.routing_key}});
    if (Json path = paths.at(row.origin); !path.is_null()) key["yaml"] = std::move(path);
  }
  return {{"from", graph.parts()[edge.from].path},
          {"to", graph.parts()[edge.to].path},
          {"kind", edge.kind},
          {"keys", keys}};
}

}  // namespace

YamlPaths::YamlPaths(YamlNode root) : root_(std::move(root)) { add(root_, Json::array(), ""); }

const YamlNode* YamlPaths::consumer(const std::string& id) const {
  const YamlNode* section = root_.find("consumers");
  return section != nullptr ? section->find(id) : nullptr;
}

void YamlPaths::add(const YamlNode& node, const Json& path, const std::string& dotted) {
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    const YamlNode& child = node.children[index];
    Json below = path;
    below.push_back(node.is_map() ? Json(child.key) : Json(index));
    // A map begins where its first key does. That place is an item's if the map is in a list, and
    // else the key's.
    const Origin& origin = node.is_map() ? child.key_origin : child.origin;
    by_place_.emplace(std::pair(origin.line, origin.column), below);
    const std::string name = dotted + (node.is_map() ? child.key : std::to_string(index));
    if (below.size() > 1) by_name_.emplace(name, below);
    add(child, below, name + ".");
    by_place_.emplace(std::pair(child.origin.line, child.origin.column), below);
  }
}

Json YamlPaths::at(const Origin& origin) const {
  const auto found = by_place_.find({origin.line, origin.column});
  return found != by_place_.end() && origin.source && *origin.source == *root_.origin.source
             ? found->second
             : Json();
}

Json YamlPaths::named(const std::string& path) const {
  for (std::size_t end = path.size(); end != std::string::npos && end > 0;
       end = path.rfind('.', end - 1)) {
    if (const auto found = by_name_.find(path.substr(0, end)); found != by_name_.end())
      return found->second;
  }
  return {};
}

Json topology_json(const Scenario& scenario, const Graph& graph, const YamlPaths& paths) {
  Json edges = Json::array();
  for (const Graph::Edge& edge : graph.edges()) edges.push_back(edge_json(edge, graph, paths));
  Json nodes = Json::array();
  for (const NodeSpec& node : scenario.cluster.nodes) {
    if (!scenario.simulates_nodes) break;
    nodes.push_back({{"id", "nodes." + node.id}, {"name", node.id}});
    if (scenario.sites.size() > 1) nodes.back()["site"] = scenario.sites[node.site].id;
  }
  Json knobs = Json::array();
  const bool takes_load =
      std::ranges::none_of(scenario.producers, [](const ProducerSpec& producer) {
        return std::holds_alternative<Unlimited>(producer.schedule) && !producer.messages &&
               producer.under_load != UnderLoad::fixed;
      });
  const auto is_fixed = [](const ProducerSpec& producer) {
    return producer.under_load == UnderLoad::fixed;
  };
  if (takes_load && !std::ranges::all_of(scenario.producers, is_fixed))
    knobs.push_back({{"kind", "load"}, {"path", "load"}, {"value", scenario.load}, {"unit", ""}});
  TopologyWriter writer(scenario, paths);
  Json topology{{"parts", writer.parts()},
                {"edges", edges},
                {"nodes", nodes},
                {"knobs", knobs},
                {"duration_s", to_seconds(scenario.duration)},
                {"warmup_s", to_seconds(scenario.warmup)}};
  if (const std::optional<Dispatch> dispatch = writer.common_dispatch())
    topology["dispatch"] = word_of(*dispatch);
  return topology;
}

}  // namespace brokersim::playback
