#include "sim/experiment/run_tally.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <variant>

#include "sim/experiment/expectations.hpp"
#include "sim/experiment/warnings.hpp"
#include "sim/metrics/report.hpp"

namespace brokersim {
namespace {

std::vector<double> sample_times_s(const Scenario& scenario) {
  std::vector<double> times;
  for (Time start = 0; start < scenario.duration; start += scenario.sample_interval) {
    times.push_back(to_seconds(std::min(start + scenario.sample_interval, scenario.duration)));
  }
  return times;
}

}  // namespace

std::vector<TimelineMark> with_open_faults_ended(std::vector<TimelineMark> marks,
                                                 const Scenario& scenario) {
  for (TimelineMark& mark : marks) {
    const auto entry = std::ranges::find(scenario.timeline, mark.label, &TimelineEntry::label);
    if (mark.until || entry == scenario.timeline.end()) continue;
    // A drain is mostly ended by a restart, and not by the end of the run.
    const auto* fault = std::get_if<NodeFault>(&entry->action);
    const bool only_happens = (fault != nullptr && fault->kind == NodeFault::Kind::drain) ||
                              std::holds_alternative<Rebalance>(entry->action) ||
                              std::holds_alternative<SettingChange>(entry->action) ||
                              std::holds_alternative<QueueOperation>(entry->action);
    if (!only_happens) mark.until = scenario.duration;
  }
  return marks;
}

RunTally::RunTally(const Scenario& scenario)
    : series_(sample_times_s(scenario)), trend_(scenario), warnings_(scenario.warnings) {}

void RunTally::WindowTally::add(const Window& window) {
  const std::vector<Figure> figures = report(window);
  if (values.empty()) {
    merged = window;
    values.resize(figures.size());
  } else {
    merged.meters.absorb(window.meters);
  }
  for (std::size_t i = 0; i < figures.size(); ++i) values[i].push_back(figures[i].value);
}

Metrics RunTally::WindowTally::metrics() const {
  std::vector<Metric> metrics;
  metrics.reserve(values.size());
  bool mean_varies = false;
  for (Figure& figure : report(merged)) {
    const std::vector<double>& replications = values[metrics.size()];
    Estimate estimate = estimate_mean(replications);
    // A histogram's mean comes before its percentiles. If it never varies, nothing is by chance.
    if (figure.name.ends_with(".mean")) mean_varies = estimate.ci95 > 0;
    if (mean_varies && !std::isnan(figure.samples_above)) {
      estimate.ci95 = percentile_interval(figure.value, estimate);
    }
    if (figure.pooled) estimate.value = figure.value;
    metrics.push_back({estimate, std::move(figure.name), replications, figure.samples_above});
  }
  return Metrics(std::move(metrics));
}

void RunTally::add(const Replication& replication) {
  if (replications_++ == 0) marks_ = replication.marks;
  windows_.resize(replication.windows.size());
  for (std::size_t i = 0; i < windows_.size(); ++i) windows_[i].add(replication.windows[i]);
  series_.add(replication.series);
  trend_.add(replication.trend);
  latency_.add(replication.windows.front().meters);
  busy_shares_.add(replication.windows.front().meters);
  for (const Warning& warning : replication.warnings) add_once(warnings_, warning);
}

RunResult RunTally::finish(RunPlan plan) const {
  RunResult run{.plan = std::move(plan), .metrics = windows_.front().metrics()};
  for (const Expectation& expectation : run.plan.scenario.expectations) {
    const Period period = period_of(expectation, run.plan.scenario);
    const auto window = std::ranges::find_if(
        windows_, [&](const WindowTally& tally) { return tally.merged.period == period; });
    const bool is_whole_run = window == windows_.begin();
    const Metrics of_window = is_whole_run ? Metrics() : window->metrics();
    const Metrics& metrics = is_whole_run ? run.metrics : of_window;
    run.expectations.push_back(check_expectation(expectation, metrics));
    run.expected_metrics.push_back(*metrics.find(expectation.metric));
    if (const auto* other = std::get_if<std::string>(&expectation.bound)) {
      run.expected_metrics.push_back(*metrics.find(*other));
    }
  }
  const Meters& merged = windows_.front().merged.meters;
  run.warnings = find_warnings(run, trend_, merged);
  run.warnings.insert(run.warnings.end(), warnings_.begin(), warnings_.end());

  run.time_series = series_.curves();
  run.latency_by_percentile = latency_.curves(merged);
  run.busy_share_by_instance = busy_shares_.curves(merged);
  run.marks = with_open_faults_ended(marks_, run.plan.scenario);
  return run;
}

}  // namespace brokersim
