#pragma once

#include <cstddef>
#include <cstdint>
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

/// The series of queues and clients can be thousands, and that of the total latency takes a
/// histogram.
enum class SeriesWanted : std::uint8_t { none, latency, all };

/// Turns the running meters into time series.
class SeriesSampler {
 public:
  explicit SeriesSampler(Meters& meters);

  void add_latency(Duration latency) {
    if (follows_latency_) latency_.record(latency);
  }

  /// Before the first sample. Series that cost next to nothing may stay.
  void keep_only(SeriesWanted wanted);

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
  bool follows_latency_ = true;
  Histogram latency_;
  Time interval_start_ = 0;
  std::size_t samples_ = 0;
};

}  // namespace brokersim
