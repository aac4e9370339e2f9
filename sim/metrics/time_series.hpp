#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "sim/metrics/meters.hpp"

namespace brokersim {

struct Series {
  std::string name;
  /// One for each sample. Zeros at the end are left out, so an idle queue costs no memory.
  std::vector<float> values;
};

/// Turns the running meters into time series.
class SeriesSampler {
 public:
  explicit SeriesSampler(Meters& meters);

  /// Completions add their latency here.
  Histogram& latency() { return latency_; }

  /// Before the first sample: leaves out the series of which there can be thousands.
  void drop_queues_and_clients();

  /// For a queue whose meters came after the others.
  void follow(QueueMeters& queue);

  /// Ends an interval.
  void sample(Time now);
  [[nodiscard]] std::size_t samples() const { return samples_; }
  /// Makes one sample of each two: their mean or, for a percentile, the higher.
  void halve();
  /// Must precede every reset of the meters.
  void carry_over(Time now);

  std::vector<Series> take_series() { return std::move(series_); }

 private:
  /// Reads a running sum, scaled so that its growth a second is the series' value.
  using Reader = std::function<double(Time now)>;

  void follow(std::string name, Reader reader);
  void follow(std::string name, Level& level);
  void append(std::size_t series, double value);

  std::vector<Series> series_;
  std::vector<Reader> readers_;
  std::vector<double> last_readings_;
  /// How many series those are. They come first.
  std::ptrdiff_t of_queues_and_clients_ = 0;
  Histogram latency_;
  Time interval_start_ = 0;
  std::size_t samples_ = 0;
};

}  // namespace brokersim
