#pragma once

#include <filesystem>
#include <string>

#include "sim/results/summary.hpp"

// Reading a summary back.

namespace brokersim {

/// Throws InputError unless the file is a summary.json of a format that this program knows.
Summary read_summary(const std::filesystem::path& file);

/// Null for JSON's null.
double number_in(const Json& value);

/// From an entry of `metrics`, without its name.
Metric metric_from(const Json& figure);

/// Of a run's entry. Its figures are null if the run has none of that name.
Metric metric_in(const Json& entry, const std::string& name);

}  // namespace brokersim
