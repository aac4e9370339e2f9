#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "sim/model/cluster/placement.hpp"
#include "sim/model/simulation.hpp"
#include "sim/serve/broker/lone_node.hpp"
#include "sim/serve/broker/run_record.hpp"
#include "sim/serve/broker/tracked_connection.hpp"

namespace brokersim::serve {

/// One simulation with real connections in it, from a start or a reset to the next. It reads no
/// wall clock but to limit how long it works.
class ServedRun final : cluster::MembershipListener {
 public:
  ServedRun(const Scenario& scenario, Time epoch, std::int64_t memory_limit, bool keeps_results,
            bool has_delay_plugin);
  ~ServedRun() override;
  ServedRun(const ServedRun&) = delete;
  ServedRun& operator=(const ServedRun&) = delete;

  [[nodiscard]] Time now() const { return scheduler_.now(); }
  [[nodiscard]] Time next_event() const { return scheduler_.next_event(); }
  engine::Broker& engine() { return simulation_.services().names; }
  Recorder& recorder() { return simulation_.services().recorder; }
  RealMessages& messages() { return messages_; }
  /// Null unless results are kept.
  RunRecord* record() { return record_ ? &*record_ : nullptr; }

  /// Runs all events up to and at that time. False if it had to stop short at the deadline.
  bool run_to(Time target, std::chrono::steady_clock::time_point deadline);
  /// Runs the events by which a cluster answers what was sent, or until `is_done`. It waits
  /// `extra_time` longer than a healthy cluster needs.
  bool settle(const std::function<bool()>& is_done, Duration extra_time);
  /// Must follow the two above, outside any handler of a front end. True if a node has changed.
  bool attend();

  ConnectionHandle connect(RealClient& client, NodeId node, std::function<void()> before_use);
  [[nodiscard]] NodeState state_of(NodeId node) const;
  /// Null without a cluster, or if there is no such queue.
  [[nodiscard]] const cluster::QueueHost* host_of(QueueId queue) const;
  [[nodiscard]] bool blocks_publishers(NodeId node) const;
  [[nodiscard]] bool has_alarm(NodeAlarm::Kind kind, NodeId node) const;
  [[nodiscard]] bool is_full() const { return !memory_alarms_.empty(); }

  /// The queues that real clients have declared and that still exist, by their ids in a scenario.
  std::map<std::string, QueueId> real_queues();
  void let_timeline_name(const std::string& id, QueueId queue);
  void add_to_timeline(TimelineEntry entry);
  /// Real clients are told that their node has stopped.
  void close_connections();
  ServedResults finish();

  // For its connections.
  void attend_to(TrackedConnection& connection);
  void forget(const TrackedConnection& connection) { connections_.erase(&connection); }
  [[nodiscard]] engine::Status check_room(NodeId node) const;
  void count_connection(NodeId node, int change);
  void note_input() { has_input_ = true; }
  bool take_input() { return std::exchange(has_input_, false); }
  void note_answer() { ++answers_; }

 private:
  using Connections = std::vector<std::shared_ptr<TrackedConnection>>;

  Outsiders outsiders(Time epoch, bool keeps_results, bool has_delay_plugin);
  void queue_declared(QueueId queue, const std::string& vhost,
                      const engine::QueueDeclaration& declaration);
  void exchange_declared(engine::ExchangeId exchange, const std::string& vhost,
                         const std::string& name);
  void run_until(Time end);
  void watch_memory();
  void forget_unused_names();
  [[nodiscard]] Connections all_connections() const;
  void lose_connections(NodeId node, ConnectionLoss loss);
  void node_died(NodeId node, cluster::NodeFailure failure) override;
  void node_drained(NodeId node) override { lose_connections(node, ConnectionLoss::drain); }

  const Scenario& scenario_;
  std::int64_t memory_limit_;
  LoneNode lone_node_;
  /// What nobody will read: without results, all that real clients declare is counted here.
  QueueMeters unread_queue_meters_;
  ExchangeMeters unread_exchange_meters_;
  Outsiders outsiders_;
  Simulation simulation_;
  const Scheduler& scheduler_ = simulation_.services().scheduler;
  cluster::Cluster* cluster_ = simulation_.broker().cluster();
  RealMessages messages_;
  std::optional<RunRecord> record_;

  std::unordered_set<engine::ExchangeId> written_exchanges_;
  /// Of the queues that real clients have declared, by the engine's ids.
  std::unordered_map<QueueId, std::string> vhosts_of_queues_;
  std::unordered_map<const TrackedConnection*, std::shared_ptr<TrackedConnection>> connections_;
  Connections to_attend_;
  /// As attend() last saw each node, and whether it had an alarm.
  std::vector<std::pair<NodeState, bool>> seen_;
  std::vector<cluster::NodeFaults::Undo> memory_alarms_;
  std::chrono::steady_clock::time_point next_disk_sync_;
  bool has_input_ = false;
  std::uint64_t answers_ = 0;
};

}  // namespace brokersim::serve
