#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/metrics/step.hpp"
#include "sim/metrics/time_series.hpp"
#include "sim/metrics/timeline_mark.hpp"
#include "sim/metrics/trend.hpp"
#include "sim/metrics/window.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// What one replication measured.
struct Replication {
  /// For the periods of measured_periods().
  std::vector<Window> windows;
  std::vector<Series> series;
  Trend trend;
  std::vector<TimelineMark> marks;
  std::vector<Warning> warnings;
};

class TargetBroker;

struct ReplicationHooks {
  StepListener on_step;
  /// Called after each sample with the share of virtual time just covered. It may throw, to end
  /// the replication.
  std::function<void(double share)> on_progress;
  /// If set, the clients talk to this and not to the engine.
  TargetBroker* external_broker = nullptr;
  SeriesWanted series = SeriesWanted::all;
  /// `on_reading` is called at each of these times, after 0 and up to the duration. The meters'
  /// counts begin again at the edge of each measured period.
  std::vector<Time> reading_times;
  std::function<void(Time now, const Meters& meters)> on_reading;
  /// With nodes, called after each reading for each queue, in the order of the meters. The node is
  /// its home or leader, or nothing while it is out of service.
  std::function<void(std::size_t queue, std::optional<NodeId> node)> on_home;
};

/// Keeps the first warning of each code and subject.
void add_once(std::vector<Warning>& warnings, const Warning& warning);

/// The period that an expectation looks at.
Period period_of(const Expectation& expectation, const Scenario& scenario);

/// First the run after its warm-up, then each other period that an expectation looks at.
std::vector<Period> measured_periods(const Scenario& scenario);

/// Plays the scenario once. Replications are numbered from 0, and share nothing.
/// Throws LimitExceeded, or std::logic_error if the ledger does not balance.
Replication replicate(const Scenario& scenario, std::uint32_t replication,
                      const ReplicationHooks& hooks = {});

}  // namespace brokersim
