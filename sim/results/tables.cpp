#include "sim/results/tables.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/results/output_file.hpp"

namespace brokersim {
namespace {

std::string csv_number(double value, int digits) {
  return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "";
}

std::string csv_number(const Json& value) { return value.is_null() ? "" : value.dump(); }

/// `row` is a format for the run, the curve's name, the point, the value and its interval.
void write_curves(const std::filesystem::path& path, std::string_view header, const char* row,
                  const std::vector<RunResult>& runs, std::vector<Curve> RunResult::* curves) {
  OutputFile file(path);
  file.write(header);
  for (const RunResult& run : runs) {
    const std::string run_name = csv_text(run.plan.name);
    for (const Curve& curve : run.*curves) {
      const std::string name = csv_text(curve.name);
      for (std::size_t i = 0; i < curve.points.size(); ++i) {
        const auto [value, ci95] = curve.estimates[i];
        file.write(fmt::format(fmt::runtime(row), run_name, name, csv_number(curve.points[i], 15),
                               csv_number(value, 7), csv_number(ci95, 4)));
      }
    }
  }
  file.close();
}

void write_marks(const std::filesystem::path& path, const std::vector<RunResult>& runs) {
  std::string text = "run,at_s,until_s,label\n";
  for (const RunResult& run : runs) {
    for (const TimelineMark& mark : run.marks) {
      text += fmt::format(
          "{},{},{},{}\n", csv_text(run.plan.name), csv_number(to_seconds(mark.at), 15),
          csv_number(mark.until ? to_seconds(*mark.until) : kNull, 15), csv_text(mark.label));
    }
  }
  write_file(path, text);
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r'") == 0 ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

void write_summary_table(const std::filesystem::path& folder, const Summary& summary) {
  const auto axes = summary.heading.value("axes", std::vector<std::string>());
  OutputFile file(folder / "summary.csv");
  file.write("run,metric,value,ci95");
  for (const std::string& path : axes) file.write("," + csv_text(path));
  file.write("\n");
  for (std::size_t index = 0; index < summary.runs; ++index) {
    const Json run = summary.entry(index);
    const std::string run_name = csv_text(run.at("name").get<std::string>());
    std::string parameters;
    for (const std::string& path : axes) {
      const Json& value = run.at("parameters").at(path);
      parameters += "," + (value.is_number() ? value.dump() : csv_text(parameter_text(value)));
    }
    if (run.value("what_if", false))
      file.write(fmt::format("{},what_if,1,{}\n", run_name, parameters));
    for (const auto& [name, metric] : run.at("metrics").get_ref<const Json::object_t&>()) {
      file.write(fmt::format("{},{},{},{}{}\n", run_name, csv_text(name),
                             csv_number(metric.at("value")), csv_number(metric.at("ci95")),
                             parameters));
    }
  }
  file.close();
}

void write_curve_tables(const std::filesystem::path& folder, const std::vector<RunResult>& runs) {
  write_curves(folder / "timeseries.csv", "run,time_s,metric,value,ci95\n", "{0},{2},{1},{3},{4}\n",
               runs, &RunResult::time_series);
  write_curves(folder / "latency.csv", "run,metric,percentile,value,ci95\n", "{},{},{},{},{}\n",
               runs, &RunResult::latency_by_percentile);
  write_curves(folder / "instances.csv", "run,consumer,instance,busy_share,ci95\n",
               "{},{},{},{},{}\n", runs, &RunResult::busy_share_by_instance);
  write_marks(folder / "timeline.csv", runs);
}

}  // namespace brokersim
