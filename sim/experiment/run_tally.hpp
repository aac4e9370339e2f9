#pragma once

#include <cstdint>
#include <vector>

#include "sim/experiment/curves.hpp"
#include "sim/experiment/run_result.hpp"
#include "sim/experiment/trend_tally.hpp"

namespace brokersim {

/// A fault without `for` lasts to the end of the run. A setting or a purge only happens.
std::vector<TimelineMark> with_open_faults_ended(std::vector<TimelineMark> marks,
                                                 const Scenario& scenario);

/// Sums up the replications of one run as they come, so that none has to be kept.
class RunTally {
 public:
  explicit RunTally(const Scenario& scenario);

  /// In the order of their numbers, because sums of doubles depend on it.
  void add(const Replication& replication);
  [[nodiscard]] std::uint32_t replications() const { return replications_; }
  /// More replications may be added afterwards.
  [[nodiscard]] RunResult finish(RunPlan plan) const;

 private:
  struct WindowTally {
    /// The meters of all replications so far.
    Window merged;
    /// By figure, then by replication.
    std::vector<std::vector<double>> values;

    void add(const Window& window);
    [[nodiscard]] Metrics metrics() const;
  };

  std::uint32_t replications_ = 0;
  std::vector<WindowTally> windows_;
  SeriesTally series_;
  TrendTally trend_;
  LatencyTally latency_;
  BusyShareTally busy_shares_;
  std::vector<TimelineMark> marks_;
  std::vector<Warning> warnings_;
};

}  // namespace brokersim
