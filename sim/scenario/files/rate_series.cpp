#include "sim/scenario/files/rate_series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>
#include <utility>

#include "sim/input/map_reader.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/kernel/distribution.hpp"
#include "sim/scenario/definitions/json_tree.hpp"
#include "sim/scenario/files/csv.hpp"
#include "sim/scenario/files/timestamps.hpp"

namespace brokersim {
namespace {

/// The only series, the one of that name, or else the only one whose name holds those words.
std::size_t pick_series(const std::vector<std::string>& names, const std::string& wanted,
                        const Origin& origin) {
  const std::string words = CsvFile::column_name(wanted);
  std::vector<std::size_t> equal;
  std::vector<std::size_t> partial;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = CsvFile::column_name(names[i]);
    if (name == words) equal.push_back(i);
    if (name.find(words) != std::string::npos) partial.push_back(i);
  }
  if (equal.size() == 1 && !words.empty()) return equal.front();
  if (partial.size() == 1) return partial.front();
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min<std::size_t>(names.size(), 6); ++i) {
    shown.push_back(in_quotes(names[i]));
  }
  throw InputError(
      origin,
      wanted.empty()
          ? fmt::format("the file has {} series", names.size())
          : fmt::format("{} of its series are called {}", partial.size(), in_quotes(wanted)),
      fmt::format("export their sum(), or pick one with column: NAME, among {}{}",
                  fmt::join(shown, ", "), names.size() > shown.size() ? " and more" : ""));
}

bool is_time_heading(const std::string& name) {
  const std::initializer_list<std::string_view> headings{
      "time", "timestamp", "time_stamp",    "date",    "datetime", "date_time",
      "ts",   "time_utc",  "timestamp_utc", "time_ms", "time_s"};
  return std::ranges::count(headings, name) > 0;
}

bool is_no_rate(std::string_view cell) {
  return cell.empty() || marks_missing_value(cell) || cell == "undefined";
}

/// The period of a unit as Grafana writes it after a value, such as `req/s` or `opm`.
std::optional<Duration> period_of_unit(std::string_view unit) {
  static const std::map<std::string_view, Duration> periods{
      {"s", kSecond},   {"sec", kSecond}, {"m", kMinute},   {"min", kMinute},   {"h", kHour},
      {"hr", kHour},    {"ops", kSecond}, {"rps", kSecond}, {"mps", kSecond},   {"cps", kSecond},
      {"eps", kSecond}, {"wps", kSecond}, {"opm", kMinute}, {"reqps", kSecond}, {"iops", kSecond},
      {"rpm", kMinute}, {"cpm", kMinute}, {"wpm", kMinute}};
  const std::size_t slash = unit.find('/');
  const bool has_slash = slash != std::string_view::npos;
  // Bytes and bits are no messages.
  const bool is_data =
      has_slash && slash > 0 && slash <= 3 && (unit[slash - 1] == 'B' || unit[slash - 1] == 'b');
  if (is_data || (!has_slash && unit.size() < 3) || unit == "sec" || unit == "min") return {};
  const auto found = periods.find(has_slash ? unit.substr(slash + 1) : unit);
  return found != periods.end() ? std::optional(found->second) : std::nullopt;
}

/// A plain number, or one that Grafana has formatted: `1.20 K`, `40 req/s` or `1.2K ops/s`.
RateSeries::Point read_rate_cell(CsvFile& csv, const CsvRow& row, std::size_t column) {
  if (const auto plain = csv.number(row, column)) return {.value = *plain, .line = row.line};
  const std::string_view cell = row.cell(column);
  const std::size_t digits = std::min(cell.find_first_not_of("0123456789.,"), cell.size());
  std::vector<std::string> cells(row.cells.begin(), row.cells.end());
  cells[column] = cell.substr(0, digits);
  const std::optional<double> number = csv.number({cells, row.line}, column);

  std::string_view unit = trimmed(cell.substr(digits));
  double scale = 1;
  for (const auto& [prefix, factor] :
       {std::pair<std::string_view, double>{"K", 1e3}, {"k", 1e3}, {"Mil", 1e6}, {"M", 1e6}}) {
    if (unit.substr(0, unit.find_first_of(" /")) != prefix) continue;
    scale = factor;
    unit = trimmed(unit.substr(prefix.size()));
    break;
  }
  const std::optional<Duration> per = period_of_unit(unit);
  if (!number || (!unit.empty() && !per)) {
    throw csv.error(row, column, "is not a rate",
                    "write a number of messages a second, or export the data unformatted");
  }
  return {.value = *number * scale, .per = per, .line = row.line};
}

/// Which columns of a table hold what.
struct RateColumns {
  std::size_t time = 0;
  std::size_t value = 0;
};

RateColumns find_rate_columns(CsvFile& csv, const std::string& wanted, const Origin& source) {
  const bool has_header = csv.find_header([](const std::vector<std::string>& names) {
    return names.size() > 1 && std::ranges::any_of(names, is_time_heading);
  });
  if (!has_header) {
    throw csv.error(1, "a rate file needs a column of times and one of rates",
                    "begin it with a header such as Time,rate");
  }
  const std::vector<std::string>& names = csv.columns();
  const auto time =
      static_cast<std::size_t>(std::ranges::find_if(names, is_time_heading) - names.begin());
  // Columns of labels have no numbers, and are no series.
  std::vector<bool> has_number(names.size());
  csv.for_each_row([&](const CsvRow& row) {
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      const std::string_view cell = row.cell(at);
      if (cell.find_first_of("0123456789") < 2 && cell.find(':') == std::string_view::npos) {
        has_number[at] = true;
      }
    }
  });
  std::vector<std::size_t> places;
  std::vector<std::string> series;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (at == time || !has_number[at]) continue;
    places.push_back(at);
    series.push_back(names[at]);
  }
  if (places.empty()) {
    throw csv.error(csv.header_line(), "the file has no rates", "add a row for each moment");
  }
  return {time, places[pick_series(series, wanted, {source.source, csv.header_line()})]};
}

std::string labels_of(const YamlNode& series) {
  const YamlNode* metric = series.find("metric");
  if (metric == nullptr) return "";
  std::vector<std::string> labels;
  for (const YamlNode& label : metric->children) labels.push_back(label.key + "=" + label.text);
  return fmt::format("{}", fmt::join(labels, " "));
}

}  // namespace

RateSeries read_csv_series(std::string bytes, const Origin& source, const std::string& wanted) {
  CsvFile csv(source, std::move(bytes));
  const RateColumns columns = find_rate_columns(csv, wanted, source);
  RateSeries series{.name = csv.columns()[columns.value],
                    .origin = {source.source, csv.header_line()}};
  const std::string& heading = csv.columns()[columns.time];
  const Duration unit = heading == "time_ms" ? kMillisecond : heading == "time_s" ? kSecond : 0;
  TimestampColumn timestamps(csv, columns.time);
  for_each_data_row(csv, std::nullopt, series.doubts, [&](const CsvRow& row) {
    const bool has_value = !is_no_rate(row.cell(columns.value));
    if (!has_value) series.missing.add(row.line, row.cell(columns.value));
    if (!has_value && is_no_rate(row.cell(columns.time))) return;
    RateSeries::Point& point =
        series.points.emplace_back(has_value ? read_rate_cell(csv, row, columns.value)
                                             : RateSeries::Point{.has_value = false});
    if (unit == 0) return timestamps.add(row);
    const std::optional<double> time = csv.number(row, columns.time);
    if (!time || *time < 0) throw csv.error(row, columns.time, "is not a time", "write 0 or more");
    point.time = to_duration(*time * static_cast<double>(unit));
  });
  const std::vector<Duration> times = timestamps.finish();
  for (std::size_t row = 0; row < times.size(); ++row) series.points[row].time = times[row];
  return series;
}

RateSeries read_prometheus_series(std::string_view json, const Origin& source,
                                  const std::string& wanted) {
  const YamlNode root = parse_json_tree(json, source);
  // The HTTP API wraps the list of series, and promtool prints it bare.
  const YamlNode* list = &root;
  for (const char* key : {"data", "result"}) {
    if (list->is_map() && list->find(key) != nullptr) list = list->find(key);
  }
  const auto has_values = [](const YamlNode& one) {
    return one.is_map() && one.find("values") != nullptr;
  };
  if (!list->is_list() || list->children.empty() ||
      !std::ranges::all_of(list->children, has_values)) {
    throw InputError(root.origin, "this JSON holds no series of a Prometheus range query",
                     "save the answer of /api/v1/query_range, or export CSV");
  }
  std::vector<std::string> names;
  for (const YamlNode& one : list->children) names.push_back(labels_of(one));
  const std::size_t picked = pick_series(names, wanted, list->origin);
  RateSeries series{.name = names[picked], .origin = list->children[picked].origin};
  for (const YamlNode& pair : items_of(*list->children[picked].find("values"))) {
    if (!pair.is_list() || pair.children.size() != 2) {
      throw pair.error("is not a time and a value", "write it like [1772442000, \"40\"]");
    }
    const YamlNode& value = pair.children[1];
    const bool has_value = !is_no_rate(value.text);
    if (!has_value) series.missing.add(value.origin.line, value.text);
    const std::optional<double> number = has_value ? parse_number(value.text) : 0;
    if (!number) throw value.error(in_quotes(value.text) + " is not a rate", "remove that point");
    const double seconds = as_number(pair.children[0]);
    if (seconds < 0 || seconds >= to_seconds(kNever)) {
      throw pair.error("has a time that is not seconds since 1970", "correct it");
    }
    series.points.push_back({.time = std::llround(seconds * 1000) * kMillisecond,
                             .value = *number,
                             .line = value.origin.line,
                             .has_value = has_value});
  }
  return series;
}

}  // namespace brokersim
