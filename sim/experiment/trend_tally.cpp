#include "sim/experiment/trend_tally.hpp"

#include <algorithm>

namespace brokersim {

void add_slices(Slices& sums, const Slices& more, double factor) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums.at(i) += factor * more.at(i);
}

TrendTally::TrendTally(const Scenario& scenario)
    : generated_(scenario.producers.size()),
      completed_(scenario.producers.size()),
      latencies_{{"total"}} {
  for (std::size_t i = 0; i < scenario.producers.size(); ++i) {
    const std::string path = "producers." + scenario.producers[i].client.id;
    const auto names_it = [&](const Expectation& expectation) {
      return expectation.metric.starts_with(path + ".latency_ms.");
    };
    if (std::ranges::any_of(scenario.expectations, names_it)) latencies_.push_back({path, i});
  }
}

void TrendTally::add(const Trend& trend) {
  ++replications_;
  for (const auto& [path, backlog] : trend.backlogs) add_slices(backlogs_[path], backlog);
  add_slices(live_messages_, trend.live_messages);
  add_slices(unfinished_, trend.unfinished);
  LatencySlices total;
  for (std::size_t i = 0; i < trend.producers.size(); ++i) {
    const Trend::Producer& producer = trend.producers[i];
    generated_[i] += producer.generated;
    completed_[i] += producer.completed;
    add_slices(total.count, producer.latency.count);
    add_slices(total.sum_ms, producer.latency.sum_ms);
  }
  for (Latency& latency : latencies_) {
    latency.replications.push_back(latency.producer ? trend.producers[*latency.producer].latency
                                                    : total);
  }
}

Slices TrendTally::backlog(const std::string& path) const {
  const auto found = backlogs_.find(path);
  return found == backlogs_.end() ? Slices{} : mean_of(found->second);
}

double TrendTally::unfinished_before(std::size_t stretch) const {
  return unfinished_.at(unfinished_.size() - 1 - stretch) / replications_;
}

double TrendTally::generated(std::size_t producer) const {
  return static_cast<double>(generated_[producer]) / replications_;
}

double TrendTally::completed(std::size_t producer) const {
  return static_cast<double>(completed_[producer]) / replications_;
}

Slices TrendTally::mean_of(Slices sums) const {
  for (double& sum : sums) sum /= replications_;
  return sums;
}

}  // namespace brokersim
