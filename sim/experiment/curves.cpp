#include "sim/experiment/curves.hpp"

#include <cmath>

#include "sim/metrics/report.hpp"

namespace brokersim {
namespace {

/// Even steps up to 0.9, and then ten for each further nine.
const std::vector<double>& curve_shares() {
  static const std::vector<double> shares = [] {
    std::vector<double> made{0.01};
    for (int twentieths = 1; twentieths <= 18; ++twentieths) made.push_back(twentieths / 20.0);
    for (const double scale : {1e3, 1e4, 1e5, 1e6, 1e7}) {
      for (const double above : {80, 65, 50, 40, 30, 25, 20, 16, 13, 10}) {
        made.push_back((scale - above) / scale);
      }
    }
    return made;
  }();
  return shares;
}

template <typename Visit>
void each_latency(const Meters& meters, const Visit& visit) {
  std::size_t index = 0;
  visit(index, "total.latency_ms", total_latency(meters));
  for (const ProducerMeters& producer : meters.producers) {
    visit(++index, "producers." + producer.id + ".latency_ms", producer.latency);
  }
}

}  // namespace

void SeriesTally::add(const std::vector<Series>& series) {
  entries_.resize(series.size());
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto& [name, values] = series[i];
    Entry& entry = entries_[i];
    entry.name = name;
    if (!values.empty() || name.starts_with("total."))
      entry.samples.resize(times_s_.size(), zeros_);
    for (std::size_t sample = 0; sample < entry.samples.size(); ++sample) {
      entry.samples[sample].add(sample < values.size() ? values[sample] : 0);
    }
  }
  zeros_.add(0);
}

std::vector<Curve> SeriesTally::curves() const {
  std::vector<Curve> curves;
  for (const Entry& entry : entries_) {
    if (entry.samples.empty()) continue;
    Curve& curve = curves.emplace_back(Curve{entry.name, times_s_});
    for (const Tally& sample : entry.samples) curve.estimates.push_back(sample.estimate());
  }
  return curves;
}

void LatencyTally::add(const Meters& meters) {
  tallies_.resize(1 + meters.producers.size(), std::vector<Tally>(curve_shares().size()));
  each_latency(meters, [&](std::size_t index, const std::string&, const Histogram& latency) {
    const std::vector<double> values = latency.percentiles_ms(curve_shares());
    for (std::size_t i = 0; i < values.size(); ++i) tallies_[index][i].add(values[i]);
  });
}

std::vector<Curve> LatencyTally::curves(const Meters& merged) const {
  std::vector<Curve> curves;
  each_latency(merged, [&](std::size_t index, const std::string& name, const Histogram& latency) {
    const auto samples = static_cast<double>(latency.count());
    if (samples == 0) return;
    const std::vector<double>& shares = curve_shares();
    const std::vector<double> values = latency.percentiles_ms(shares);
    Curve& curve = curves.emplace_back(Curve{name});
    for (std::size_t i = 0; i < shares.size(); ++i) {
      if (shares[i] > 0.9 && samples * (1 - shares[i]) < 2) break;
      curve.points.push_back(100 * shares[i]);
      const Estimate own = tallies_[index][i].estimate();
      curve.estimates.push_back(
          {values[i], own.ci95 > 0 ? percentile_interval(values[i], own) : own.ci95});
    }
  });
  return curves;
}

void BusyShareTally::add(const Meters& meters) {
  tallies_.resize(meters.consumers.size());
  for (std::size_t group = 0; group < tallies_.size(); ++group) {
    const auto& instances = meters.consumers[group].workers;
    if (tallies_[group].size() < instances.size()) tallies_[group].resize(instances.size());
    for (std::size_t i = 0; i < instances.size(); ++i) {
      tallies_[group][i].add(instances[i].busy_share());
    }
  }
}

std::vector<Curve> BusyShareTally::curves(const Meters& merged) const {
  std::vector<Curve> curves;
  for (std::size_t group = 0; group < tallies_.size(); ++group) {
    Curve& curve = curves.emplace_back(Curve{merged.consumers[group].id});
    for (const Tally& instance : tallies_[group]) {
      curve.points.push_back(static_cast<double>(curve.points.size()));
      curve.estimates.push_back(instance.estimate());
    }
  }
  return curves;
}

}  // namespace brokersim
