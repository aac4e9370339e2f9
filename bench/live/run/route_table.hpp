#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "bench/live/run/topology_plan.hpp"
#include "sim/model/client_services.hpp"

namespace brokersim::live {

/// Where a message is sent, by real names, and the queues that it should reach.
struct Destination {
  std::string exchange;
  std::string routing_key;
  engine::Table headers;
  std::vector<QueueId> queues;
  std::uint64_t revision = 0;
  /// Their address is part of its key, so no other properties may be given that address.
  std::shared_ptr<const engine::Properties> properties;
};

struct RealQueue {
  std::string vhost;
  std::string name;
  std::string real_name;
  /// How many of the run's consumers are subscribed.
  std::uint32_t consumers = 0;
  bool was_purged = false;
};

/// Maps the ids that the simulated clients use to names on the real broker, and caches where each
/// message should be routed.
class RouteTable {
 public:
  RouteTable(ClientServices& services, TopologyPlan& plan) : services_(services), plan_(plan) {}

  /// The reference stays valid as long as the table.
  const Destination& destination(const std::string& vhost, const engine::Message& message);
  /// Where a message with that key goes if it dies in that queue.
  std::vector<QueueId> dead_letter_queues(QueueId id, engine::Message message);

  /// Every queue that the scenario's clients know by now.
  const std::map<QueueId, RealQueue>& queues();
  RealQueue& queue(QueueId id);
  /// Returns nothing while the queue does not exist.
  std::optional<engine::QueueSettings> settings_of(QueueId id);

  [[nodiscard]] bool is_certain() const { return !plan_.hashes_message_ids(); }

  void subscribed(QueueId id) { ++queue(id).consumers; }
  void unsubscribed(QueueId id);
  void remove(QueueId id);

 private:
  using Address = std::tuple<engine::ExchangeId, engine::Symbol, const engine::Properties*>;

  std::vector<QueueId> route(const std::string& vhost, const engine::Message& message);

  ClientServices& services_;
  TopologyPlan& plan_;
  std::map<Address, Destination> destinations_;
  std::map<QueueId, RealQueue> queues_;
};

}  // namespace brokersim::live
