#include "sim/model/replication.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "sim/metrics/limit_exceeded.hpp"
#include "sim/model/cache_prefetcher.hpp"
#include "sim/model/clients.hpp"
#include "sim/model/cluster/cluster.hpp"
#include "sim/model/diagnosis.hpp"
#include "sim/model/lookahead.hpp"
#include "sim/model/timeline/timeline.hpp"

namespace brokersim {
namespace {

/// Puts the parts of one replication together, and runs the clock from one boundary to the next.
/// Meters count from the last edge of any window, so nothing on the hot path asks which windows are
/// open.
class Simulation {
 public:
  Simulation(const Scenario& scenario, std::uint32_t replication, const ReplicationHooks& hooks)
      : scenario_(scenario),
        hooks_(hooks),
        key_(RandomKey(scenario.seed).with(replication)),
        target_(hooks.external_broker != nullptr ? *hooks.external_broker : broker_) {
    for (const Period period : measured_periods(scenario)) {
      windows_.push_back({period, inventory_.meters()});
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
    if (!hooks_.wants_series) recorder_.sampler().drop_queues_and_clients();
    broker_.begin(services_);
    if (hooks_.external_broker != nullptr) hooks_.external_broker->begin(services_);
    clients_.start();
    relays_.start();
    scheduler_.start();
    while (scheduler_.now() < scenario_.duration) run_one_sample();
    if (hooks_.external_broker == nullptr) {
      recorder_.ledger().audit(names_, broker_.deliveries_on_the_way() +
                                           clients_.copies_in_consumers() + relays_.copies_held());
    }
    std::vector<TimelineMark> marks = timeline_.take_marks();
    if (const auto* nodes = broker_.cluster())
      std::ranges::copy(nodes->marks(), std::back_inserter(marks));
    return {std::move(windows_), recorder_.sampler().take_series(), trend_.take_trend(),
            std::move(marks), std::move(warnings_)};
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
      run_until(time);
      if (stop.is_reading) hooks_.on_reading(time, recorder_.meters());
      if (stop.is_reading && hooks_.on_home) report_homes();
      if (stop.ends_trend_sample) trend_.sample(time);
      if (stop.is_window_edge) close_stretch();
    }
    run_until(end);
    recorder_.sampler().sample(end);
    if (hooks_.on_progress)
      hooks_.on_progress(to_seconds(end - start) / to_seconds(scenario_.duration));
  }

  void run_until(Time end) {
    bool arrived = false;
    try {
      arrived = target_.run_until(end);
    } catch (const LimitExceeded& limit) {
      throw LimitExceeded(fmt::format("at {:g} s, {}. {}", to_seconds(scheduler_.now()),
                                      limit.what(), explain_backlog(recorder_.meters())));
    }
    if (auto* nodes = broker_.cluster()) nodes->update_meters();
    if (arrived) return;
    throw LimitExceeded(fmt::format(
        "at {:g} s, more than {} events happened in no time (limits.events_per_instant). {}",
        to_seconds(scheduler_.now()), scenario_.limits.events_per_instant,
        explain_standstill(scheduler_, recorder_.meters())));
  }

  void report_homes() {
    const cluster::Cluster* nodes = broker_.cluster();
    for (std::size_t index = 0; nodes != nullptr && index < inventory_.queues().size(); ++index) {
      const std::vector<QueueId>& queues = queues_.called(inventory_.queues()[index].id);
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
  RandomKey key_;
  std::vector<Warning> warnings_;

  // Each member depends only on those that are declared before it.
  Scheduler scheduler_;
  Process environment_{hooks_.external_broker == nullptr
                           ? plan_lookahead(scheduler_, scenario_, hooks_.on_step != nullptr)
                           : scheduler_};
  const Inventory inventory_{scenario_};
  Recorder recorder_{scheduler_, inventory_.meters(), scenario_.limits.live_messages,
                     hooks_.on_step};
  SimulatedBroker broker_{scenario_, environment_, recorder_, key_};
  TargetBroker& target_;
  engine::Broker& names_ = broker_.engine().names();
  QueueDirectory queues_{inventory_, recorder_, names_,
                         std::bind_front(&SimulatedBroker::configure, &broker_)};
  MessageClasses messages_{recorder_, names_};
  TaskPool tasks_;
  Network network_{{environment_, scheduler_, recorder_, messages_, tasks_,
                    std::bind_front(add_once, std::ref(warnings_)),
                    std::bind_front(&TargetBroker::endpoint_for, &target_)},
                   names_,
                   key_};
  CachePrefetcher prefetcher_{scheduler_, recorder_, names_};
  ClientServices services_{scheduler_, environment_, recorder_, network_,    names_,
                           messages_,  queues_,      tasks_,    prefetcher_, key_};
  Clients clients_{scenario_, services_};
  Relays relays_{scenario_, services_, broker_};
  Timeline timeline_{scenario_, services_, broker_, target_, clients_, relays_};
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
  return Simulation(scenario, replication, hooks).run();
}

}  // namespace brokersim
