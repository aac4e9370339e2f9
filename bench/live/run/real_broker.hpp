#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/live/run/admin_connection.hpp"
#include "bench/live/run/cluster_target.hpp"
#include "bench/live/run/real_connection.hpp"
#include "sim/model/target_broker.hpp"

namespace brokersim::live {

/// How well the load generator kept to the clock.
struct GeneratorLag {
  /// The time for which it was more than kTolerance behind.
  Duration behind = 0;
  Duration most_behind = 0;
  /// The time in which it had nothing to do.
  Duration idle = 0;

  static constexpr Duration kTolerance = kMillisecond;
};

/// A real broker in the engine's place, for one replication.
///
/// The virtual clock follows the real one. An event runs as soon after its time as it can, but
/// under its own time: so a message that is sent late is still counted from when it was due.
class RealBroker final : public TargetBroker {
 public:
  /// Connects, and declares nothing yet. With a cluster, the address is that of its first node.
  RealBroker(const Scenario& scenario, const BrokerAddress& address,
             const ClusterTarget* cluster = nullptr);

  [[nodiscard]] const std::string& product() const { return product_; }
  [[nodiscard]] const GeneratorLag& generator_lag() const { return generator_lag_; }
  /// Valid once the replication has run.
  [[nodiscard]] const std::vector<Warning>& warnings() const { return context_->warnings; }

  void begin(ClientServices& services) override;
  engine::Endpoint& endpoint_for(Connection& connection, const ClientSpec& client,
                                 std::uint32_t instance) override;
  void operate(QueueOperation::Kind kind, QueueId queue) override;
  bool run_until(Time end) override;

  /// Deletes all that was declared, however the replication ended. It returns what to tell the
  /// user if it could not, and else nothing.
  std::optional<std::string> clean_up();

 private:
  /// Passes a client's methods to its current connection.
  class RealEndpoint final : public engine::Endpoint {
   public:
    RealEndpoint(RealBroker& broker, Connection& client, const ClientSpec& spec,
                 std::vector<NodeId> nodes)
        : broker_(broker), client_(client), spec_(spec), nodes_(std::move(nodes)) {}

    void send(Time now, engine::ChannelNumber channel, const engine::Method& method) override;
    /// The real broker closes a silent connection by itself.
    void time_out(Time /*now*/) override {}

   private:
    RealBroker& broker_;
    Connection& client_;
    const ClientSpec& spec_;
    std::vector<NodeId> nodes_;
    std::shared_ptr<RealConnection> current_;
  };

  [[nodiscard]] Time clock() const { return wall_clock() - zero_; }
  void declare_on_nodes(const std::vector<Declaration>& declarations);
  bool catch_up(Time end);
  void update_connections();
  void sample_depths();
  void close_clients();
  void reconcile();
  std::map<QueueId, std::uint64_t> count_queues();

  const Scenario& scenario_;
  const BrokerAddress& address_;
  const ClusterTarget* cluster_;
  std::vector<BrokerAddress> nodes_;
  ClusterTarget::Counts held_dead_letters_;
  EventLoop loop_;
  TopologyPlan plan_;
  /// In a cluster there is none while the clock runs, since a fault could hold it up or end it.
  std::optional<AdminConnection> admin_;
  std::string product_;
  std::optional<RunContext> context_;
  std::deque<RealEndpoint> endpoints_;
  std::vector<std::shared_ptr<RealConnection>> connections_;

  Time zero_ = kNever;
  Time next_sample_ = 0;
  std::map<QueueId, std::int64_t> depths_;
  GeneratorLag generator_lag_;
};

/// Whether `queues.ID.ready` can be sampled. Asking would renew a queue's x-expires, and only its
/// owner may ask about an exclusive queue.
bool can_be_sampled(const engine::QueueSettings& queue);
/// A delayed exchange does not say how many messages it holds.
bool can_count_all_messages(const Scenario& scenario);

}  // namespace brokersim::live
