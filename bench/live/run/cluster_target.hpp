#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/live/live.hpp"

namespace brokersim::live {

/// Throwaway nodes, to which the caller does what the timeline says. Clients expect that: they
/// outlast a lost or blocked connection, and try other nodes.
struct ClusterTarget {
  /// Counts of messages, by the real name of their queue.
  using Counts = std::map<std::string, std::uint64_t>;

  /// In the scenario's order.
  std::vector<Target> nodes;
  /// Called at time zero.
  std::function<void()> on_start;
  /// Called when the time is up. It must end every fault, so that the queues can be counted, and
  /// return the dead letters that queues are holding, which AMQP does not count.
  std::function<Counts()> on_end;
};

/// Whether the entry acts on nodes, which no client can do.
bool acts_on_nodes(const TimelineEntry& entry);

/// Like check_playable(), but it leaves the nodes' faults and settings to the caller.
void check_playable_on_cluster(const Scenario& scenario, const Origin& file);

struct ClusterResult {
  RunResult run;
  /// The longest that the clients were behind the clock.
  Duration most_behind = 0;
};

/// Plays the first replication in real time. What it declares stays on the nodes.
ClusterResult play_on_cluster(RunPlan plan, const ClusterTarget& cluster);

}  // namespace brokersim::live
