#include "sim/results/stored_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "sim/input/json_nesting.hpp"
#include "sim/input/text.hpp"

namespace brokersim {
namespace {

constexpr std::size_t kMostSummaryBytes = std::size_t{1} << 30U;
constexpr int kDeepestSummary = 128;

}  // namespace

Summary read_summary(const std::filesystem::path& file) {
  const Origin origin = origin_named(file.string());
  const std::string bytes = read_file(file, kMostSummaryBytes);
  const std::string_view text = checked_utf8(bytes, origin);
  const char* remedy = "name a folder that -o wrote, or what --json printed";
  if (json_nests_deeper_than(kDeepestSummary, text))
    throw InputError(origin, "nested too deeply", remedy);
  Json heading;
  try {
    // An ordered object would search all earlier keys for each new one.
    heading = nlohmann::json::parse(text);
  } catch (const Json::parse_error& error) {
    throw InputError(origin_at(text, std::min(error.byte, text.size()), origin), "not valid JSON",
                     remedy);
  }
  if (!heading.is_object() || !heading["runs"].is_array() || !heading.contains("seed"))
    throw InputError(origin, "this is not a summary of brokersim", remedy);
  if (heading["format"] != kSummaryFormat) {
    throw InputError(
        origin, fmt::format("its format is {}", on_one_line(heading["format"])),
        fmt::format("this brokersim reads format {}; use a newer one", kSummaryFormat));
  }
  const auto runs = std::make_shared<const Json>(std::move(heading["runs"]));
  heading.erase("runs");
  return {std::move(heading), runs->size(), [runs](std::size_t index) { return (*runs)[index]; }};
}

double number_in(const Json& value) { return value.is_number() ? value.get<double>() : kNull; }

Metric metric_from(const Json& figure) {
  Metric metric{{number_in(figure.at("value")), number_in(figure.at("ci95"))}};
  for (const Json& value : figure.value("values", Json::array()))
    metric.values.push_back(number_in(value));
  for (const Json& end : figure.value("range", Json::array()))
    metric.alternatives.push_back(number_in(end));
  return metric;
}

Metric metric_in(const Json& entry, const std::string& name) {
  const Json& metrics = entry.at("metrics");
  const auto found = metrics.find(name);
  return found != metrics.end() ? metric_from(*found) : Metric{};
}

}  // namespace brokersim
