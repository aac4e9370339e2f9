#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/metrics/trend.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// Sums up the trends of a run's replications. Its figures are means over them.
class TrendTally {
 public:
  /// The latencies of one producer, or of all.
  struct Latency {
    /// `total` or `producers.ID`.
    std::string path;
    /// The index of the producer; nothing for the total.
    std::optional<std::size_t> producer;
    std::vector<LatencySlices> replications;
  };

  explicit TrendTally(const Scenario& scenario);

  void add(const Trend& trend);

  [[nodiscard]] Slices backlog(const std::string& path) const;
  [[nodiscard]] Slices live_messages() const { return mean_of(live_messages_); }
  /// The unfinished jobs at the start of one of kLateStretches.
  [[nodiscard]] double unfinished_before(std::size_t stretch) const;
  // Of one producer, with the warm-up.
  [[nodiscard]] double generated(std::size_t producer) const;
  [[nodiscard]] double completed(std::size_t producer) const;
  /// The total, and then each producer whose latency an expectation names.
  [[nodiscard]] const std::vector<Latency>& latencies() const { return latencies_; }

 private:
  [[nodiscard]] Slices mean_of(Slices sums) const;

  double replications_ = 0;
  std::map<std::string, Slices> backlogs_;
  Slices live_messages_{};
  Slices unfinished_{};
  std::vector<Count> generated_, completed_;
  std::vector<Latency> latencies_;
};

/// Adds each slice of `more`, times the factor, to the same slice of `sums`.
void add_slices(Slices& sums, const Slices& more, double factor = 1);

}  // namespace brokersim
