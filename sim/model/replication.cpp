#include "sim/model/replication.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/metrics/limit_exceeded.hpp"
#include "sim/model/cast.hpp"
#include "sim/model/cluster/cluster.hpp"
#include "sim/model/diagnosis.hpp"
#include "sim/model/stand_in.hpp"
#include "sim/model/timeline/timeline.hpp"

namespace brokersim {
namespace {

/// Runs the clock from one boundary to the next. Meters count from the last edge of any window,
/// so nothing on the hot path asks which windows are open.
class Simulation {
 public:
  Simulation(const Scenario& scenario, std::uint32_t replication, const ReplicationHooks& hooks)
      : scenario_(scenario),
        hooks_(hooks),
        world_(scenario, replication, hooks.on_step),
        cast_(world_),
        timeline_(world_, cast_),
        trend_(world_.recorder.meters(), world_.ledger(), scenario.warmup) {
    for (const Period period : measured_periods(scenario)) {
      windows_.push_back({period, world_.roster.meters()});
      stops_[period.from].is_window_edge = true;
      stops_[period.to].is_window_edge = true;
    }
    const Duration slice = (scenario.duration - scenario.warmup) / kTrendSamples;
    for (int slices_left = 0; slices_left < kTrendSamples; ++slices_left) {
      stops_[scenario.duration - slices_left * slice].ends_trend_sample = true;
    }
    stops_[scenario.warmup].ends_trend_sample = true;
    stops_.erase(0);
  }

  Replication run() && {
    world_.stand_in = hooks_.stand_in;
    if (hooks_.stand_in != nullptr) hooks_.stand_in->begin(world_);
    cast_.take_places();
    world_.setting_up = false;
    while (world_.now() < scenario_.duration) run_one_sample();
    if (hooks_.stand_in == nullptr) {
      world_.ledger().audit(world_.broker_as_it_is(), cast_.copies_in_consumers());
    }
    std::vector<TimelineMark> marks = timeline_.take_marks();
    if (const auto* nodes = world_.cluster())
      std::ranges::copy(nodes->marks(), std::back_inserter(marks));
    return {std::move(windows_), world_.recorder.sampler().take_series(), trend_.take_trend(),
            std::move(marks), std::move(world_.warnings)};
  }

 private:
  struct Stop {
    bool is_window_edge = false;
    bool ends_trend_sample = false;
  };

  void run_one_sample() {
    const Time start = world_.now();
    const Time end = std::min(start + scenario_.sample_interval, scenario_.duration);
    for (; !stops_.empty() && stops_.begin()->first <= end; stops_.erase(stops_.begin())) {
      const auto [time, stop] = *stops_.begin();
      run_until(time);
      if (stop.ends_trend_sample) trend_.sample(time);
      if (stop.is_window_edge) close_stretch();
    }
    run_until(end);
    world_.recorder.sampler().sample(end);
    if (hooks_.on_progress)
      hooks_.on_progress(to_seconds(end - start) / to_seconds(scenario_.duration));
  }

  void run_until(Time end) {
    bool arrived = false;
    try {
      arrived = hooks_.stand_in != nullptr
                    ? hooks_.stand_in->run_until(end)
                    : world_.scheduler.run_until(end, scenario_.limits.events_per_instant);
    } catch (const LimitExceeded& limit) {
      throw LimitExceeded(fmt::format("at {:g} s, {}. {}", to_seconds(world_.now()), limit.what(),
                                      explain_backlog(world_)));
    }
    if (arrived) return;
    throw LimitExceeded(fmt::format(
        "at {:g} s, more than {} events happened in no time (limits.events_per_instant). {}",
        to_seconds(world_.now()), scenario_.limits.events_per_instant, explain_standstill(world_)));
  }

  void close_stretch() {
    const Time now = world_.now();
    Recorder& recorder = world_.recorder;
    Meters& meters = recorder.meters();
    meters.bring_up_to(now);
    const std::optional<Time> last_completion = recorder.take_last_completion();
    for (Window& window : windows_) {
      if (now <= window.period.from || now > window.period.to) continue;
      window.meters.absorb(meters);
      if (last_completion) window.last_completion = last_completion;
      if (now == window.period.to) window.unfinished = world_.ledger().unfinished(now);
    }
    if (now <= scenario_.warmup) windows_.front().meters.absorb_whole_run_counts(meters);
    recorder.sampler().carry_over(now);
    trend_.carry_over(now);
    meters.reset();
  }

  const Scenario& scenario_;
  const ReplicationHooks& hooks_;
  World world_;
  Cast cast_;
  Timeline timeline_;
  TrendSampler trend_;
  std::vector<Window> windows_;
  std::map<Time, Stop> stops_;
};

}  // namespace

void add_once(std::vector<Warning>& warnings, const Warning& warning) {
  const bool known = std::ranges::any_of(warnings, [&](const Warning& earlier) {
    return earlier.code == warning.code && earlier.subject == warning.subject;
  });
  if (!known) warnings.push_back(warning);
}

Period period_of(const Expectation& expectation, const Scenario& scenario) {
  const Time to = expectation.to.value_or(scenario.duration);
  return {expectation.from.value_or(scenario.warmup < to ? scenario.warmup : 0), to};
}

std::vector<Period> measured_periods(const Scenario& scenario) {
  std::vector<Period> periods{{scenario.warmup, scenario.duration}};
  for (const Expectation& expectation : scenario.expectations) {
    const Period period = period_of(expectation, scenario);
    if (std::ranges::find(periods, period) == periods.end()) periods.push_back(period);
  }
  return periods;
}

Replication replicate(const Scenario& scenario, std::uint32_t replication,
                      const ReplicationHooks& hooks) {
  return Simulation(scenario, replication, hooks).run();
}

}  // namespace brokersim
