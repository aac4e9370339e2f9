#include "sim/ui/stored_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "sim/input/json_nesting.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/playback/playback.hpp"
#include "sim/results/stored_summary.hpp"
#include "sim/scenario/files/csv.hpp"
#include "sim/terminal/answer.hpp"
#include "sim/ui/runs.hpp"

namespace brokersim::ui {
namespace {

Json read_playbacks(const std::filesystem::path& file) {
  constexpr std::size_t kMostBytes = std::size_t{100} << 20U;
  const std::string text = read_file(file, kMostBytes);
  Json stored =
      json_nests_deeper_than(kDeepestJson, text) ? Json() : Json::parse(text, nullptr, false);
  if (stored.is_object() && stored["format"] == playback::kPlaybackFormat &&
      stored["runs"].is_array())
    return std::move(stored["runs"]);
  throw InputError(origin_named(file.string()), "this is damaged, or from a newer brokersim",
                   "the picture is played again from the scenario");
}

/// A cell that looked like a formula has an apostrophe in front.
std::string text_in(std::string_view cell) {
  return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0));
}

/// The curves of timeseries.csv, by run. Each has its rows together.
std::map<std::string, std::vector<Curve>> read_curves(const std::filesystem::path& file) {
  std::map<std::string, std::vector<Curve>> runs;
  CsvFile table(file, {});
  table.find_header([](const std::vector<std::string>& columns) { return columns.size() == 5; });
  table.for_each_row([&](const CsvRow& row) {
    const auto number = [&](std::size_t column) {
      return parse_number(row.cell(column)).value_or(kNull);
    };
    std::vector<Curve>& curves = runs[text_in(row.cell(0))];
    if (curves.empty() || curves.back().name != row.cell(2))
      curves.push_back({std::string(row.cell(2))});
    curves.back().points.push_back(number(1));
    curves.back().estimates.push_back({number(3), number(4)});
  });
  return runs;
}

/// Keeps evenly spaced samples. A mean of several would have no interval.
void thin_out(Curve& curve) {
  const std::size_t step = ((curve.points.size() - 1) / kMostChartPoints) + 1;
  std::size_t kept = 0;
  for (std::size_t index = step - 1; index < curve.points.size(); index += step, ++kept) {
    curve.points[kept] = curve.points[index];
    curve.estimates[kept] = curve.estimates[index];
  }
  curve.points.resize(kept);
  curve.estimates.resize(kept);
}

Json stored_series(const std::filesystem::path& file, const Json& entries) {
  Json series = Json::array();
  if (!exists(file)) return series;
  auto curves = read_curves(file);
  for (const Json& entry : entries) {
    std::vector<Curve>& own = curves[entry.at("name")];
    std::ranges::for_each(own, thin_out);
    series.push_back(series_json(own));
  }
  return series;
}

Json stored_headlines(Call& call, const Json& document, const Json& entries) {
  constexpr std::size_t kMostConsulted = 16;
  const ScenarioFile file = call.file_of(document);
  Json consulted = Json::array();
  std::vector<RunPlan> plans;
  for (const Json& entry : entries) {
    if (plans.size() == kMostConsulted) break;
    std::vector<Override> overrides;
    for (const auto& [path, value] : entry.at("parameters").get_ref<const Json::object_t&>())
      overrides.push_back({path, on_one_line(value)});
    plans.push_back({.scenario = file.with(overrides).load()});
    consulted.push_back(entry);
  }
  return plans.empty() ? consulted : headlines_json(consulted, plans);
}

}  // namespace

void add_stored_results(Call& call, const std::filesystem::path& folder, Json& document) {
  const Summary stored = read_summary(folder / "summary.json");
  Json entries = Json::array();
  for (std::size_t index = 0; index < stored.runs; ++index) entries.push_back(stored.entry(index));
  Json summary = stored.heading;
  if (!summary.contains("answer")) summary["answer"] = answer_of(stored);
  summary["runs"] = entries;
  Json results{
      {"summary", std::move(summary)}, {"headlines", Json::array()}, {"series", Json::array()}};
  // The figures are worth showing without any of these.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const InputError& error) {
      document["notes"].push_back(error.what());
    }
  };
  attempt([&] { results["headlines"] = stored_headlines(call, document, entries); });
  attempt([&] { results["series"] = stored_series(folder / "timeseries.csv", entries); });
  attempt([&] {
    const std::filesystem::path file = folder / playback::kPlaybackFile;
    if (exists(file)) document["playbacks"] = read_playbacks(file);
  });
  document["results"] = std::move(results);
}

}  // namespace brokersim::ui
