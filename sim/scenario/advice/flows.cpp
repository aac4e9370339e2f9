#include "sim/scenario/advice/flows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/scenario/address_keys.hpp"
#include "sim/scenario/advice/message_kinds.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim {
namespace {

Spread spread_of(const std::optional<Distribution>& values) {
  return values ? Spread{values->mean(), !values->is_constant()} : Spread{};
}

template <typename Value>
Spread spread_of(const std::vector<Value>& column, Spread otherwise) {
  if (column.empty()) return otherwise;
  return {static_cast<double>(column.front()),
          std::ranges::adjacent_find(column, std::not_equal_to()) != column.end()};
}

RoutingKeys keys_of_trace(const Trace& trace, const RoutingKeys& own) {
  if (trace.routing_key.empty()) return own;
  RoutingKeys keys{trace.routing_keys, std::vector<double>(trace.routing_keys.size())};
  for (const std::int32_t index : trace.routing_key) {
    if (index != Trace::kBlank) ++keys.weights[index];
  }
  if (const auto blanks = std::ranges::count(trace.routing_key, Trace::kBlank); blanks > 0) {
    keys.keys.push_back(own.keys.front());
    keys.weights.push_back(static_cast<double>(blanks));
  }
  return keys;
}

class FlowFinder {
 public:
  explicit FlowFinder(RoutingProbe& probe) : probe_(probe) {}

  void add(const ProducerSpec& producer, Duration duration) {
    const MessageSpec& message = producer.message;
    Flow flow = flow_of("producers." + producer.client.id, message);
    // Over the whole run, so that a burst which has time to drain is no overload.
    flow.rate = messages_due(producer, duration) / to_seconds(duration);
    const auto* replayed = std::get_if<Replayed>(&producer.schedule);
    if (replayed != nullptr) take_columns(*replayed->trace, flow);
    follow(std::move(flow), producer.client.vhost, message.exchange,
           replayed != nullptr ? keys_of_trace(*replayed->trace, message.routing_key)
                               : message.routing_key,
           message);
  }

  void add(const ConsumerSpec& consumer, const Scenario& scenario) {
    const std::string subject = "consumers." + consumer.client.id;
    const std::string& vhost = consumer.client.vhost;
    for (std::size_t i = 0; i < consumer.publishes.size(); ++i) {
      const MessageSpec& message = consumer.publishes[i];
      parents_.emplace(flows_.size(), Parent{&consumer, message.chance});
      follow(flow_of(fmt::format("{}.publishes.{}", subject, i), message), vhost, message.exchange,
             message.routing_key, message);
    }
    if (const auto& retry = consumer.retry; retry && retry->via) {
      Flow flow{.subject = subject + ".retry"};
      if (retry->via_using == RetrySpec::Using::expiration) {
        const bool grows = (retry->factor != 1 || retry->delays.size() > 1) && retry->attempts > 2;
        const bool has_key_for_each =
            retry->via->routing_key.value_or("").find("{attempt}") != std::string::npos;
        flow.expiration = {static_cast<double>(retry->delay),
                           retry->jitter > 0 || (grows && !has_key_for_each)};
      }
      follow(flow, consumer, *retry->via, scenario);
    }
    if (consumer.give_up)
      follow({.subject = subject + ".give_up", .parks = true}, consumer, consumer.give_up->park,
             scenario);
  }

  /// Each round carries the rates one stage further down the pipelines.
  std::vector<Flow> finish() {
    constexpr std::size_t kMostStages = 16;
    for (std::size_t round = 0; round < std::min(parents_.size(), kMostStages); ++round) {
      const std::map<const ConsumerSpec*, double> intake = intake_of_consumers();
      for (const auto& [flow, parent] : parents_) {
        const auto found = intake.find(parent.consumer);
        flows_[flow].rate = found != intake.end() ? found->second * parent.chance : 0;
      }
    }
    return std::move(flows_);
  }

 private:
  /// The consumer that publishes a flow, and after what share of its messages.
  struct Parent {
    const ConsumerSpec* consumer;
    double chance;
  };

  static Flow flow_of(std::string subject, const MessageSpec& message) {
    return {.subject = std::move(subject),
            .mean_work_ns = message.work.mean(),
            .expiration = spread_of(message.expiration),
            .priority = spread_of(message.priority),
            .is_transient = !message.persistent};
  }

  static void take_columns(const Trace& trace, Flow& flow) {
    flow.expiration = spread_of(trace.expiration, flow.expiration);
    flow.priority = spread_of(trace.priority, flow.priority);
    if (trace.work.empty()) return;
    double sum = 0;
    for (const Duration work : trace.work)
      sum += work == Trace::kBlank ? flow.mean_work_ns : static_cast<double>(work);
    flow.mean_work_ns = sum / static_cast<double>(trace.work.size());
  }

  /// With no key of its own, or by the message's headers, there is no telling where it goes.
  void follow(const Flow& flow, const ConsumerSpec& consumer, const Address& address,
              const Scenario& scenario) {
    const std::string& vhost = consumer.client.vhost;
    const std::string type = probe_.first_hop(vhost, address.exchange).type;
    if (type == "headers" || (!address.routing_key && type != "fanout")) return;
    std::vector<std::string> keys = keys_of(address, consumer, scenario);
    if (keys.empty()) keys.emplace_back();
    follow(flow, vhost, address.exchange, {.keys = std::move(keys)}, {});
  }

  void follow(Flow flow, const std::string& vhost, const std::string& exchange,
              const RoutingKeys& keys, const MessageSpec& message) {
    const auto route_one = [&](const std::string& key, const engine::Table& headers, double share) {
      relays_followed_ = 0;
      send(flow, {vhost, exchange, key, share}, headers);
    };
    for_each_message_kind(keys, message, route_one);
    flows_.push_back(std::move(flow));
  }

  /// Some of a flow's messages, as they are published.
  struct Sending {
    std::string vhost;
    std::string exchange;
    std::string key;
    double share = 0;
    /// The federation links that they have crossed.
    std::vector<const RelaySpec*> links;
  };

  void send(Flow& flow, const Sending& sending, const engine::Table& headers) {
    RoutingProbe::Route route = probe_.route(sending.vhost, sending.exchange, sending.key, headers);
    for (const std::size_t queue : route.queues) {
      flow.shares[queue] += sending.share;
      send_on(flow, probe_.queues()[queue], sending, headers);
    }
    if (!route.queues.empty() || !sending.links.empty()) return;
    flow.unroutable_share += sending.share;
    if (!flow.dead_end) flow.dead_end.emplace(sending.key, std::move(route));
  }

  /// There is no telling what a relay takes if it has rivals, or if it runs only at times.
  void send_on(Flow& flow, const RoutingProbe::Queue& queue, Sending sending,
               const engine::Table& headers) {
    constexpr int kMostRelays = 64;
    if (queue.relays.size() != 1 || !queue.consumers.empty()) return;
    const RelaySpec& relay = *queue.relays.front();
    const RelayEnd& to = relay.destination;
    const auto came_from_there = [&](const RelaySpec* link) {
      return link->source.client.vhost == to.client.vhost;
    };
    if (relay.kind == RelaySpec::Kind::exchange_link) {
      if (std::ssize(sending.links) >= relay.link.max_hops ||
          std::ranges::any_of(sending.links, came_from_there)) {
        return;
      }
      sending.links.push_back(&relay);
    } else if (!relay.is_shovel() || relay.shovel.delete_after != ShovelSpec::DeleteAfter::never) {
      return;
    }
    sending.vhost = to.client.vhost;
    sending.exchange = to.exchange.value_or(sending.exchange);
    sending.key = to.routing_key.value_or(sending.key);
    if (++relays_followed_ <= kMostRelays) send(flow, sending, headers);
  }

  /// Consumers of one queue, or of one group, are taken to share it equally.
  static double part_of(const ConsumerSpec& consumer, const RoutingProbe::Queue& queue) {
    if (!queue.is_stream() || !consumer.reader)
      return 1.0 / static_cast<double>(queue.consumers.size());
    // There is no telling how much a filter lets through.
    if (!consumer.reader->filter.empty()) return 0;
    if (!consumer.reader->is_shared()) return consumer.client.count;
    return 1.0 / static_cast<double>(queue.group_of(consumer).size());
  }

  [[nodiscard]] std::map<const ConsumerSpec*, double> intake_of_consumers() const {
    std::map<const ConsumerSpec*, double> intake;
    for (const Flow& flow : flows_) {
      for (const auto& [queue, share] : flow.shares) {
        const auto& consumers = probe_.queues()[queue].consumers;
        for (const ConsumerSpec* consumer : consumers)
          intake[consumer] += flow.rate * share * part_of(*consumer, probe_.queues()[queue]);
      }
    }
    return intake;
  }

  RoutingProbe& probe_;
  std::vector<Flow> flows_;
  /// For one kind of message. Shovels may form a ring.
  int relays_followed_ = 0;
  std::map<std::size_t, Parent> parents_;
};

}  // namespace

std::vector<Flow> find_flows(const Scenario& scenario, RoutingProbe& probe) {
  FlowFinder finder(probe);
  for (const ProducerSpec& producer : scenario.producers) finder.add(producer, scenario.duration);
  for (const ConsumerSpec& consumer : scenario.consumers) finder.add(consumer, scenario);
  return finder.finish();
}

}  // namespace brokersim
