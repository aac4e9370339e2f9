#pragma once

#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/run_result.hpp"

namespace brokersim {

using Json = nlohmann::ordered_json;

inline constexpr int kSummaryFormat = 1;

/// summary.json. Its entries are made one at a time, since a sweep's would not all fit in memory.
struct Summary {
  /// All but `runs`.
  Json heading;
  std::size_t runs = 0;
  std::function<Json(std::size_t index)> entry;
  /// If it is set, a quicker entry, with only the totals and the metrics that expectations name.
  std::function<Json(std::size_t index)> brief_entry;
};

Json summary_heading(std::string_view command, const Scenario& scenario);
Json parameters_of(const std::vector<Override>& parameters);
Json json_metrics(const Metrics& metrics);
Json summary_entry(const RunResult& run);
/// The summary refers to the runs, so they must outlive it.
Summary summary_of(std::string_view command, const std::vector<RunResult>& runs);

/// With one metric on each line, so that it can be read and compared as text.
void format_summary(const Summary& summary, const std::function<void(std::string_view)>& write);

/// Text as it is, and any other value as JSON.
std::string parameter_text(const Json& value);

/// Whether every expectation of a summary's entry holds, and it hit no limit.
bool entry_passes(const Json& entry);

std::string on_one_line(const Json& value);

}  // namespace brokersim
