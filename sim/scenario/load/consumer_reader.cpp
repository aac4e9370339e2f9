#include <fmt/format.h>

#include <algorithm>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/suggestion.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/load/readers.hpp"

namespace brokersim {
namespace {

BatchSpec read_batch(const YamlNode& node) {
  BatchSpec spec;
  MapReader::read(node, "batch", [&](MapReader& map) {
    map.required("size", spec.size, integer_in<std::uint32_t>(1, 1'000'000));
    map.optional("timeout", spec.timeout, as_duration);
  });
  return spec;
}

AutoscaleSpec read_autoscale(const YamlNode& node) {
  using Metric = AutoscaleSpec::Metric;
  AutoscaleSpec spec;
  MapReader::read(node, "autoscale", [&](MapReader& map) {
    map.optional("min", spec.min, integer_in<std::uint32_t>(0, kMostInstances));
    map.required("max", spec.max,
                 integer_in<std::uint32_t>(std::max(spec.min, 1U), kMostInstances));
    map.optional("metric", spec.metric, one_of<Metric>({"ready", "total", "publish_rate"}));
    map.required("target", spec.target, [&](const YamlNode& value) {
      const bool is_rate = spec.metric == Metric::publish_rate && !parse_number(value.text);
      return is_rate && as_rate(value) > 0 ? as_rate(value) : as_positive_number(value);
    });
    map.optional("interval", spec.interval, as_positive_duration);
    map.optional("cooldown", spec.cooldown, as_duration);
    map.optional("startup", spec.startup, as_duration);
  });
  return spec;
}

class ConsumerReader {
 public:
  ConsumerReader(MapReader& map, ConsumerSpec& consumer, Loading& loading)
      : map_(map), consumer_(consumer), loading_(loading) {}

  void read() {
    read_subscription();
    read_handling();
    read_outcome();
    read_client(map_, "consumers." + consumer_.client.id, consumer_.client, loading_);
    if (map_.optional("autoscale", consumer_.autoscale, read_autoscale)) fit_count_to_autoscale();
  }

 private:
  void read_subscription() {
    map_.required("queue", consumer_.queues, [&](const YamlNode& node) { return queues(node); });
    map_.optional("prefetch", consumer_.prefetch, integer_in<std::uint16_t>(0));
    map_.optional("priority", consumer_.priority,
                  integer_in(std::numeric_limits<std::int32_t>::min()));
    map_.optional("poll", consumer_.poll, as_positive_duration);
  }

  void read_handling() {
    map_.optional("concurrency", consumer_.concurrency,
                  integer_in<std::uint32_t>(1, kMostInstances));
    map_.optional("service", consumer_.service, distribution_of(Measure::duration, loading_));
    map_.optional("speed", consumer_.speed, as_positive_number);
    map_.optional("batch", consumer_.batch, read_batch);
    map_.optional("blocking", consumer_.blocking, as_bool);
    map_.optional("grace", consumer_.grace, as_duration);
    map_.optional("uses", consumer_.uses, [&](const YamlNode& node) { return resource(node); });
  }

  void read_outcome() {
    map_.optional("ack", consumer_.ack, one_of<AckMode>({"after", "before", "auto"}));
    map_.optional("ack_every", consumer_.ack_every, integer_in<std::uint32_t>(1, 1'000'000));
    if (consumer_.ack_every > 1 && consumer_.ack != AckMode::after) {
      map_.refuse("ack_every", "needs ack: after", "remove it, or change ack");
    }
    if (const YamlNode* failure = map_.find("failure")) {
      loading_.mistakes.attempt([&] { read_failure(*failure, consumer_); });
    }
    map_.optional("retry", consumer_.retry, [&](const YamlNode& node) { return retry(node); });
    map_.optional("on_failure", consumer_.on_failure,
                  one_of<OnFailure>({"requeue", "reject", "discard", "crash"}));
    map_.optional("restart", consumer_.restart, as_duration);
    map_.optional("give_up", consumer_.give_up,
                  [&](const YamlNode& node) { return give_up(node); });
    map_.optional("publishes", consumer_.publishes,
                  [&](const YamlNode& node) { return messages(node); });
  }

  void fit_count_to_autoscale() {
    const AutoscaleSpec& scale = *consumer_.autoscale;
    std::uint32_t& count = consumer_.client.count;
    if (!map_.has("count")) count = scale.min;
    if (count >= scale.min && count <= scale.max) return;
    map_.refuse("count", "is outside autoscale's range",
                fmt::format("use {} to {}, or remove it", scale.min, scale.max));
  }

  [[nodiscard]] std::vector<std::string> queues(const YamlNode& node) const {
    std::vector<std::string> ids;
    for (const YamlNode& item : node.is_list() ? node.children : std::vector{node}) {
      loading_.mistakes.attempt([&] {
        const std::string& id = loading_.queues.at(item, consumer_.client.vhost).id;
        if (std::ranges::count(ids, id) > 0) throw item.error(id + " is listed twice", "keep one");
        ids.push_back(id);
      });
    }
    if (node.is_list() && node.children.empty()) throw node.error("is empty", "name a queue");
    return ids;
  }

  [[nodiscard]] std::uint32_t resource(const YamlNode& node) const {
    std::vector<std::string> ids;
    for (const ResourceSpec& spec : loading_.scenario.resources) ids.push_back(spec.id);
    const auto found = std::ranges::find(ids, as_text(node));
    if (found != ids.end()) return static_cast<std::uint32_t>(found - ids.begin());
    throw node.error(
        "there is no resource " + in_quotes(node.text),
        ids.empty() ? "declare it under `resources`" : suggest_or_list(node.text, ids));
  }

  Address address(MapReader& map) const {
    Address result;
    map.optional("exchange", result.exchange, [&](const YamlNode& node) {
      return loading_.exchanges.exchange_name(node, consumer_.client.vhost);
    });
    map.optional("routing_key", result.routing_key, as_name);
    if (!map.has("exchange") && !map.has("routing_key")) {
      map.mistakes().add(map.node().error("does not say where the message goes",
                                          "add exchange, routing_key or both"));
    }
    return result;
  }

  [[nodiscard]] RetrySpec retry(const YamlNode& node) const {
    RetrySpec spec;
    MapReader::read(node, "retry", [&](MapReader& map) {
      map.required("attempts", spec.attempts, integer_in<std::uint32_t>(1));
      map.optional("delay", spec.delay, as_duration);
      map.optional("factor", spec.factor, as_positive_number);
      map.optional("jitter", spec.jitter, as_share);
      const YamlNode* via = map.find("via");
      if (via == nullptr) return;
      MapReader::read(*via, "via", map.mistakes(), [&](MapReader& inner) {
        spec.via = address(inner);
        inner.optional("using", spec.via_using, one_of<RetrySpec::Using>({"expiration", "delay"}));
      });
    });
    return spec;
  }

  [[nodiscard]] GiveUpSpec give_up(const YamlNode& node) const {
    GiveUpSpec spec;
    MapReader::read(node, "give_up", [&](MapReader& map) {
      map.required("after", spec.after, integer_in<std::uint32_t>(1));
      map.optional("count", spec.count, one_of<GiveUpSpec::Count>({"deaths", "deliveries"}));
      spec.park = address(map);
    });
    return spec;
  }

  [[nodiscard]] std::vector<MessageSpec> messages(const YamlNode& list) const {
    std::vector<MessageSpec> result;
    for (const YamlNode& item : items_of(list)) {
      MapReader::read(
          item, "a message that a consumer publishes", loading_.mistakes, [&](MapReader& map) {
            const std::string subject =
                "consumers." + consumer_.client.id + ".publishes." + std::to_string(result.size());
            read_message(map, subject, consumer_.client.vhost, result.emplace_back(), loading_);
          });
    }
    return result;
  }

  MapReader& map_;
  ConsumerSpec& consumer_;
  Loading& loading_;
};

}  // namespace

void read_failure(const YamlNode& node, ConsumerSpec& consumer) {
  MapReader::read(node, "failure", [&](MapReader& map) {
    map.optional("chance", consumer.failure_chance, as_share);
    map.optional("forget_ack", consumer.forget_ack_chance, as_share);
    if (consumer.forget_ack_chance > 0 && consumer.ack != AckMode::after) {
      map.refuse("forget_ack", "needs ack: after", "remove it, or change ack");
    }
  });
}

void read_consumer(const YamlNode& entry, ConsumerSpec& consumer, Loading& loading) {
  MapReader::read(entry, "a consumer", loading.mistakes,
                  [&](MapReader& map) { ConsumerReader(map, consumer, loading).read(); });
}

ResourceSpec read_resource(const YamlNode& entry, Mistakes& mistakes) {
  ResourceSpec resource{.id = entry.key};
  MapReader::read(entry, "a resource", mistakes, [&](MapReader& map) {
    map.optional("capacity", resource.capacity, integer_in<std::uint32_t>(1));
    map.optional("timeout", resource.timeout, as_duration);
    const YamlNode* node = map.find("overload");
    if (node == nullptr) return;
    ResourceSpec::Overload& overload = resource.overload.emplace(ResourceSpec::Overload{});
    MapReader::read(*node, "overload", mistakes, [&](MapReader& inner) {
      inner.required("waiting", overload.waiting, integer_in<std::uint32_t>(0));
      inner.required("down_for", overload.down_for, as_positive_duration);
    });
  });
  return resource;
}

}  // namespace brokersim
