#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/broker.hpp"
#include "sim/scenario/scenario_file.hpp"
#include "sim/serve/broker/node_state.hpp"
#include "sim/serve/broker/real_connection.hpp"

namespace boost::asio {
class io_context;
}

namespace brokersim::serve {

/// The kinds of alarm, with RabbitMQ's names for them.
inline constexpr std::array kAlarms{std::pair(NodeAlarm::Kind::disk, "disk"),
                                    std::pair(NodeAlarm::Kind::memory, "memory")};

class RealTime;
struct ServedResults;

struct ServeSettings {
  /// Bytes of messages above which the memory alarm is raised. The default is 1 GB.
  std::optional<std::int64_t> memory_limit;
  /// Whether time series, and meters for what real clients declare, are kept.
  bool keeps_results = false;
  /// The delayed-message plugin is also there if the scenario has such an exchange.
  bool has_delay_plugin = false;
};

/// The running simulation behind `serve`, as its front ends see it. All of it belongs to the one
/// thread that runs the io_context, and it must outlive every ConnectionHandle.
///
/// Nobody has to step it. The first use in a handler brings the clock up to the wall clock, and
/// what the handler has caused is run after it.
class ServedBroker {
 public:
  /// Throws InputError.
  ServedBroker(boost::asio::io_context& io, const ScenarioFile& file,
               const ServeSettings& settings);
  ~ServedBroker();
  ServedBroker(const ServedBroker&) = delete;
  ServedBroker& operator=(const ServedBroker&) = delete;

  /// Its nodes are `cluster.nodes`, of which there is at least one.
  [[nodiscard]] const Scenario& scenario() const;
  /// For names, views and what an operator does. A reset replaces it, so do not keep it or its ids.
  /// Declare and publish through connect(), because in a cluster the answer may come later.
  engine::Broker& engine();
  /// The engine's name for a virtual host of that node's site.
  [[nodiscard]] std::string vhost_at(NodeId node, const std::string& vhost) const;
  [[nodiscard]] Time now() const;
  [[nodiscard]] bool has_delay_plugin() const;
  /// Nanoseconds from 1970 to time zero. With now(), it gives the simulation's date.
  [[nodiscard]] Time epoch() const;

  /// The node must be running.
  ConnectionHandle connect(RealClient& client, NodeId node);
  /// For a message that the engine is showing at this moment. A simulated one gets a made-up body.
  std::shared_ptr<const Payload> payload_of(const engine::Message& message);
  /// For a front end that cannot wait: lets a cluster answer what was sent, until `is_answered`.
  /// Says whether the answer came. This moves the clock: by a few milliseconds if it is paused, and
  /// else for as long as an election may take.
  bool await(const std::function<bool()>& is_answered);

  [[nodiscard]] NodeState state_of(NodeId node) const;
  /// Its home or leader.
  [[nodiscard]] NodeId node_of(engine::QueueId queue) const;
  /// The nodes that keep a copy of it.
  [[nodiscard]] std::vector<NodeId> members_of(engine::QueueId queue) const;
  /// False while it has no home or leader in service.
  [[nodiscard]] bool is_available(engine::QueueId queue) const;
  /// Whether that node blocks publishers.
  [[nodiscard]] bool blocks_publishers(NodeId node) const;
  /// Whether the node itself has that alarm. A peer's alarm also makes it block publishers.
  [[nodiscard]] bool has_alarm(NodeAlarm::Kind kind, NodeId node) const;
  [[nodiscard]] std::int64_t memory_used() const;
  [[nodiscard]] std::int64_t memory_limit() const;

  // Listeners are called between commands, and are never removed.
  /// state_of() may have changed for any node.
  void on_node_change(std::function<void()> listener);
  /// Every connection has been closed, and the broker is again what the file describes.
  void on_reset(std::function<void()> listener);

  // What `/sim/` does.
  RealTime& clock();
  /// A list of a scenario's timeline entries. Throws InputError, and then adds none.
  void add_to_timeline(const YamlNode& entries);
  void reset();

  /// Ends one that keeps results. Throws std::logic_error unless the ledger balances.
  ServedResults finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brokersim::serve
