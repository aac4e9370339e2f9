#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/time.hpp"
#include "sim/input/input_error.hpp"
#include "sim/scenario/files/table_doubts.hpp"

namespace brokersim {

/// One series of a monitoring system's export, as it is written there.
struct RateSeries {
  struct Point {
    /// From any origin.
    Time time = 0;
    double value = 0;
    /// What the value is counted over, if its cell says so.
    std::optional<Duration> per;
    int line = 0;
    bool has_value = true;
  };

  /// Its heading or its labels, which often hold the query.
  std::string name;
  /// The file, and the line of that name.
  Origin origin;
  std::vector<Point> points;
  /// Those without a value.
  Occurrences missing;
  std::vector<Doubt> doubts;
};

// These throw InputError. `wanted` picks among several series, and may be empty.

RateSeries read_csv_series(std::string bytes, const Origin& source, const std::string& wanted);
RateSeries read_prometheus_series(std::string_view json, const Origin& source,
                                  const std::string& wanted);

}  // namespace brokersim
