#pragma once

#include <vector>

#include "sim/ui/call.hpp"

namespace brokersim::ui {

/// A chart has no use for more samples.
inline constexpr std::size_t kMostChartPoints = 600;

/// The `Results` of the call's `runs`. It makes only those that the server has not kept.
Json results_of_runs(Call& call);

/// A `TimeSeries`: the totals, and the greatest of the other series.
Json series_json(const std::vector<Curve>& curves);

/// The headlines of `Results`, for a summary's entries and the plans that they were made from.
Json headlines_json(const Json& entries, const std::vector<RunPlan>& plans);

}  // namespace brokersim::ui
