#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "sim/metrics/timeline_mark.hpp"
#include "sim/model/cluster/node_faults.hpp"
#include "sim/model/relay/relays.hpp"
#include "sim/model/simulated_broker.hpp"
#include "sim/model/timeline/settings.hpp"

namespace brokersim {

/// Does what the scenario's timeline says, and undoes it after its `for`.
class Timeline {
 public:
  /// Faults of nodes and changes of policy are for the simulated broker alone.
  Timeline(const Scenario& scenario, const ClientServices& services, ClockedBroker& simulated,
           cluster::NodeFaults* nodes, TargetBroker& target, Clients& clients, Relays& relays);

  /// One more entry, while the clock runs. If its time has passed, it is played at once.
  void add(TimelineEntry entry);

  std::vector<TimelineMark> take_marks() { return std::move(marks_); }

 private:
  /// One entry, with the stream that draws its times and targets.
  struct Item {
    const TimelineEntry& entry;
    Random random;
    std::uint64_t times_played = 0;
    std::optional<std::size_t> drawn_target;

    Duration draw_gap();
    /// All of them for an entry with `at`, and one at random for an entry with `every`.
    template <typename T>
    std::vector<T> choose(const std::vector<T>& targets);
  };

  /// The entries that begin at one instant, and what ends at it.
  struct Instant {
    std::vector<std::uint32_t> beginning;
    std::vector<Undo> ending;
  };

  void plan(const TimelineEntry& entry);
  Instant& instant_at(Time time);
  void schedule(std::uint32_t item, Time at);
  void play_instant();
  void play(std::uint32_t item);

  std::vector<Undo> perform(const ClientFault& fault, Item& item);
  std::vector<Undo> perform(const QueueOperation& operation, Item& item);
  std::vector<Undo> perform(const SettingChange& change, Item& item);
  std::vector<Undo> perform(const NodeFault& fault, Item& item);
  std::vector<Undo> perform(const Partition& partition, Item& item);
  std::vector<Undo> perform(const NodeAlarm& alarm, Item& item);
  std::vector<Undo> perform(const Rebalance& rebalance, Item& item);
  std::vector<Undo> perform(const Cut& cut, Item& item);
  std::vector<Undo> perform(const RelayOperation& operation, Item& item);
  static std::vector<Client*> victims(const ClientGroup& group, const ClientFault& fault,
                                      Item& item);

  Scheduler& scheduler_;
  const QueueDirectory& queues_;
  TargetBroker& target_;
  cluster::NodeFaults* nodes_;
  Clients& clients_;
  Relays& relays_;
  RandomKey key_;
  Settings settings_;
  std::deque<TimelineEntry> added_;
  std::vector<Item> items_;
  std::map<Time, Instant> instants_;
  std::vector<TimelineMark> marks_;
};

}  // namespace brokersim
