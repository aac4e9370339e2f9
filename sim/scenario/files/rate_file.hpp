#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/scenario/files/table_doubts.hpp"
#include "sim/scenario/spec/producer.hpp"

namespace brokersim {

struct RateRequest {
  /// The user's pick among several series, or empty.
  std::string column;
  /// What a number without a unit is counted over, or 0 if the user has not said: a second.
  Duration per = 0;
};

struct RateFile {
  /// A line from each point to the next. The last point lasts as long as the step before it.
  std::vector<Phase> phases;
  std::vector<Doubt> doubts;
};

/// A rate over time: a dashboard's CSV, or the JSON of a Prometheus range query. Throws InputError.
RateFile read_rate_file(const std::filesystem::path& file, const RateRequest& request,
                        const Origin& asked_at);

}  // namespace brokersim
