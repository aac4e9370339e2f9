#include "sim/model/replication.hpp"

#include <algorithm>
#include <map>

#include "sim/model/cluster/cluster.hpp"
#include "sim/model/simulation.hpp"

namespace brokersim {
namespace {

/// Runs one replication's clock from one boundary to the next. Meters count from the last edge of
/// any window, so nothing on the hot path asks which windows are open.
class Measurement {
 public:
  Measurement(const Scenario& scenario, std::uint32_t replication, const ReplicationHooks& hooks)
      : scenario_(scenario),
        hooks_(hooks),
        simulation_(scenario, replication, {hooks.on_step, hooks.external_broker}) {
    for (const Period period : measured_periods(scenario)) {
      windows_.push_back({period, simulation_.inventory().meters()});
      stops_[period.from].is_window_edge = true;
      stops_[period.to].is_window_edge = true;
    }
    const Duration slice = (scenario.duration - scenario.warmup) / kTrendSamples;
    for (int slices_left = 0; slices_left < kTrendSamples; ++slices_left) {
      stops_[scenario.duration - slices_left * slice].ends_trend_sample = true;
    }
    stops_[scenario.warmup].ends_trend_sample = true;
    for (const Time time : hooks.reading_times) stops_[time].is_reading = true;
    stops_.erase(0);
  }

  Replication run() && {
    recorder_.sampler().keep_only(hooks_.series);
    simulation_.start();
    while (scheduler_.now() < scenario_.duration) run_one_sample();
    if (hooks_.external_broker == nullptr) simulation_.audit();
    return {std::move(windows_), recorder_.sampler().take_series(), trend_.take_trend(),
            simulation_.take_marks(), simulation_.take_warnings()};
  }

 private:
  struct Stop {
    bool is_window_edge = false;
    bool ends_trend_sample = false;
    bool is_reading = false;
  };

  void run_one_sample() {
    const Time start = scheduler_.now();
    const Time end = std::min(start + scenario_.sample_interval, scenario_.duration);
    for (; !stops_.empty() && stops_.begin()->first <= end; stops_.erase(stops_.begin())) {
      const auto [time, stop] = *stops_.begin();
      simulation_.run_until(time);
      if (stop.is_reading) hooks_.on_reading(time, recorder_.meters());
      if (stop.is_reading && hooks_.on_home) report_homes();
      if (stop.ends_trend_sample) trend_.sample(time);
      if (stop.is_window_edge) close_stretch();
    }
    simulation_.run_until(end);
    recorder_.sampler().sample(end);
    if (hooks_.on_progress)
      hooks_.on_progress(to_seconds(end - start) / to_seconds(scenario_.duration));
  }

  void report_homes() {
    const cluster::Cluster* nodes = simulation_.broker().cluster();
    const std::vector<QueueSpec>& specs = simulation_.inventory().queues();
    for (std::size_t index = 0; nodes != nullptr && index < specs.size(); ++index) {
      const std::vector<QueueId>& queues = simulation_.services().queues.called(specs[index].id);
      const cluster::QueueHost* host = queues.empty() ? nullptr : nodes->host_of(queues.front());
      const bool is_served = host != nullptr && host->placement().is_available();
      hooks_.on_home(index, is_served ? std::optional(host->node()) : std::nullopt);
    }
  }

  void close_stretch() {
    const Time now = scheduler_.now();
    Meters& meters = recorder_.meters();
    meters.bring_up_to(now);
    const std::optional<Time> last_completion = recorder_.take_last_completion();
    for (Window& window : windows_) {
      if (now <= window.period.from || now > window.period.to) continue;
      window.meters.absorb(meters);
      if (last_completion) window.last_completion = last_completion;
      if (now == window.period.to) window.unfinished = recorder_.ledger().unfinished(now);
    }
    if (now <= scenario_.warmup) windows_.front().meters.absorb_whole_run_counts(meters);
    recorder_.sampler().carry_over(now);
    trend_.carry_over(now);
    meters.reset();
  }

  const Scenario& scenario_;
  const ReplicationHooks& hooks_;
  Simulation simulation_;
  const Scheduler& scheduler_ = simulation_.services().scheduler;
  Recorder& recorder_ = simulation_.services().recorder;
  TrendSampler trend_{recorder_.meters(), recorder_.ledger(), scenario_.warmup};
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
  return Measurement(scenario, replication, hooks).run();
}

}  // namespace brokersim
