#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/explanation.hpp"
#include "sim/scenario/declarer.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// A scenario's whole topology on a scratch broker, to ask where messages would go.
/// Queues are known by their index in queues().
class RoutingProbe {
 public:
  struct Queue {
    const QueueSpec* spec;
    engine::QueueSettings settings;
    std::vector<const ConsumerSpec*> consumers;
    std::vector<const engine::Binding*> bindings;
    /// The shovels and federation links that consume from it.
    std::vector<const RelaySpec*> relays;

    [[nodiscard]] bool has_readers() const { return !consumers.empty() || !relays.empty(); }

    [[nodiscard]] bool is_stream() const { return settings.type == engine::QueueType::stream; }
    /// The readers that share this stream with that one, and that one itself.
    [[nodiscard]] std::vector<const ConsumerSpec*> group_of(const ConsumerSpec& reader) const;
    /// Messages wait in it to be passed on.
    [[nodiscard]] bool delays() const {
      return settings.message_ttl_ms && settings.dead_letter_exchange;
    }
  };

  struct Route {
    std::vector<engine::Hop> hops;
    std::vector<std::size_t> queues;
  };

  explicit RoutingProbe(const Scenario& scenario);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }

  Route route(const std::string& vhost, const std::string& exchange, const std::string& key,
              const engine::Table& headers = {});
  /// What that exchange itself does with a message, which also shows its type and its alternate.
  engine::Hop first_hop(const std::string& vhost, const std::string& exchange,
                        const std::string& key = "");
  /// Where the queue's dead letters can go, judging by the keys that it is bound with.
  std::vector<std::size_t> dead_letter_targets(const Queue& queue);
  /// Where its relays can take its messages, judging likewise.
  std::vector<std::size_t> relay_targets(const Queue& queue);

 private:
  /// With no key given, those that the queue is bound with.
  std::vector<std::size_t> targets_from(const Queue& queue, const std::string& vhost,
                                        const std::string& exchange,
                                        const std::optional<std::string>& key);

  Topology topology_;
  ScratchBroker scratch_;
  std::vector<Queue> queues_;
  std::map<engine::QueueId, std::size_t> indices_;
};

/// A routing key that the binding key matches, also as a topic pattern.
std::string example_key(const std::string& binding_key);
/// Headers that match a binding of a headers exchange.
engine::Table example_headers(const engine::Binding& binding);

}  // namespace brokersim
