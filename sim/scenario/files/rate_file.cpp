#include "sim/scenario/files/rate_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "sim/input/quantities.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/files/csv.hpp"
#include "sim/scenario/files/rate_series.hpp"
#include "sim/scenario/limits.hpp"

namespace brokersim {
namespace {

RateSeries read_rate_series(const std::filesystem::path& file, const std::string& wanted,
                            const Origin& asked_at) {
  const Origin source = origin_named(file.string());
  std::string bytes = read_file(file, kMostCsvBytes, asked_at);
  const std::string_view text = checked_utf8(bytes, source);
  const std::size_t first = text.find_first_not_of("[ \t\r\n");
  const bool is_json = first != std::string_view::npos && text[first] == '{';
  return is_json ? read_prometheus_series(text, source, wanted)
                 : read_csv_series(std::move(bytes), source, wanted);
}

/// The query in a series' name may show that its values are no rate.
void check_what_is_counted(const RateSeries& series, const RateRequest& request) {
  const std::string name = lower_case(series.name);
  if (has_any_word(name, {"rate", "irate"})) return;
  if (has_any_word(name, {"increase"})) {
    if (request.per > 0 || series.points.front().per) return;
    throw InputError(series.origin, "increase() counts messages over a window, not in a second",
                     "add that window beside file, such as per: 1min");
  }
  const auto& points = series.points;
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t next = 1; next < points.size(); ++next) {
    rises += static_cast<std::size_t>(points[next].value > points[next - 1].value);
    falls += static_cast<std::size_t>(points[next].value < points[next - 1].value);
  }
  // A counter falls only when its process restarts.
  if (name.find("_total") != std::string::npos && rises > 0 && rises >= 2 * falls &&
      request.per == 0) {
    throw InputError(series.origin, in_quotes(series.name) + " is a counter, not a rate",
                     "export rate() of it; or, if it is a rate, add per: 1s beside file");
  }
}

/// The period that a heading such as `messages/min` or `requests_per_hour` names.
Duration period_in_name(const std::string& heading) {
  std::string name = lower_case(heading);
  std::erase_if(name, [](char c) { return c == '_' || c == ' '; });
  const auto names = [&](const char* unit) {
    return name.find(fmt::format("per{}", unit)) != std::string::npos ||
           name.find(fmt::format("/{}", unit)) != std::string::npos;
  };
  if (names("min") || name.ends_with("/m")) return kMinute;
  if (names("hour") || name.ends_with("/h") || name.ends_with("/hr")) return kHour;
  return names("day") ? kDay : kSecond;
}

double rate_at(const RateSeries::Point& point, const RateSeries& series,
               const RateRequest& request) {
  const Origin origin{series.origin.source, point.line};
  if (point.per && request.per > 0 && point.per != request.per) {
    throw InputError(origin, "this value's unit contradicts per", "remove per");
  }
  const double rate =
      point.value /
      to_seconds(point.per.value_or(request.per > 0 ? request.per : period_in_name(series.name)));
  if (rate >= 0 && rate <= kHighestRate) return rate;
  throw InputError(origin, fmt::format("{:g} is not a rate from 0 to 1e9/s", point.value),
                   "correct or remove it");
}

/// Exports leave out the moments at which a series had no value.
void note_longest_gap(const RateSeries& series, RateFile& file) {
  std::vector<Duration> steps;
  for (const Phase& phase : file.phases) steps.push_back(phase.length);
  const auto longest = static_cast<std::size_t>(std::ranges::max_element(steps) - steps.begin());
  std::ranges::sort(steps);
  if (steps.back() / 5 <= steps[steps.size() / 2]) return;
  file.doubts.push_back({"missing-value", series.points[longest].line,
                         fmt::format("no point follows this one for {}, so the rate goes in a "
                                     "straight line to the next",
                                     duration_text(steps.back()))});
}

}  // namespace

RateFile read_rate_file(const std::filesystem::path& file, const RateRequest& request,
                        const Origin& asked_at) {
  RateSeries series = read_rate_series(file, request.column, asked_at);
  auto& points = series.points;
  std::ranges::stable_sort(points, {}, &RateSeries::Point::time);
  // All series of one file count from its first point, whether or not they have a value there.
  const Time origin = points.empty() ? 0 : points.front().time;
  std::erase_if(points, [](const RateSeries::Point& point) { return !point.has_value; });
  if (points.size() < 2) {
    throw InputError(series.origin, "a rate over time needs two points or more",
                     "export a range of time, or write the rate itself, like rate: 40/s");
  }
  if (points.back().time - origin > kLongestDuration) {
    throw InputError(series.origin, "the times span over the limit of 50 years",
                     "look for a point with a wrong date");
  }
  check_what_is_counted(series, request);

  RateFile result{.doubts = std::move(series.doubts)};
  for (std::size_t next = 1; next < points.size(); ++next) {
    const RateSeries::Point& from = points[next - 1];
    const RateSeries::Point& to = points[next];
    if (to.time == from.time) {
      throw InputError({series.origin.source, to.line},
                       fmt::format("this point has the same time as the one in line {}", from.line),
                       "export one series, or their sum(); where clocks went back, export in UTC");
    }
    result.phases.push_back(
        {to.time - from.time, rate_at(from, series, request), rate_at(to, series, request)});
  }
  series.missing.report("missing-value", "is no rate, so the points around it apply",
                        result.doubts);
  note_longest_gap(series, result);
  if (points.front().time > origin) {
    const double first = result.phases.front().first_rate;
    result.phases.insert(result.phases.begin(), {points.front().time - origin, first, first});
  }
  const Phase last = result.phases.back();
  result.phases.push_back({last.length, last.last_rate, last.last_rate});
  return result;
}

}  // namespace brokersim
