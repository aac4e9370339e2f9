#include "sim/terminal/points_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/experiment/grid.hpp"
#include "sim/results/stored_summary.hpp"
#include "sim/scenario/survey.hpp"
#include "sim/terminal/headlines.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim {
namespace {

/// Whether an alternative gives some expectation the other verdict.
bool holds_in_part(const Json& entry) {
  return std::ranges::any_of(entry.at("expectations"), [](const Json& checked) {
    return checked.value("holds_in_part", false);
  });
}

std::string verdict_of(const Json& entry) {
  if (entry.contains("error")) return "hit a limit";
  if (entry.at("expectations").empty()) return "";
  const std::string verdict = entry_passes(entry) ? "holds" : "fails";
  return entry.contains("seed") ? verdict + " on fresh seeds" : verdict;
}

}  // namespace

PointsView::PointsView(const Scenario& scenario, const std::vector<Axis>& axes,
                       const Summary& summary) {
  for (const Axis& axis : axes) axis_names_.push_back(short_name(axis.path, axes));
  choose_columns(scenario);
  for (std::size_t index = 0; index < summary.runs; ++index) add(summary.entry(index));
}

void PointsView::choose_columns(const Scenario& scenario) {
  constexpr std::size_t kMostBeforeMishaps = 5;
  columns_ = {{"throughput", "total.throughput"},
              {"latency mean", "total.latency_ms.mean"},
              {"latency p99", "total.latency_ms.p99"}};
  if (is_finite_batch(scenario)) columns_.front() = {"last completion", "total.last_completion_s"};
  const auto lacks = [&](const std::string& metric) {
    return std::ranges::count(columns_, metric, &MetricColumn::metric) == 0;
  };
  for (const Expectation& expectation : scenario.expectations) {
    const std::string& metric = expectation.metric;
    if (expectation.variant || expectation.from || expectation.to || !lacks(metric)) continue;
    if (columns_.size() == kMostBeforeMishaps) break;
    columns_.push_back({metric.substr(metric.find('.') + 1), metric});
  }
  for (const std::string name : {"discarded", "lost"}) {
    if (lacks("total." + name)) columns_.push_back({name, "total." + name, false});
  }
}

void PointsView::add(const Json& entry) {
  constexpr std::size_t kMostRows = 100;
  const std::string name = entry.at("name");
  ++points_;
  if (entry_passes(entry) && ++passing_ == 1) first_passing_ = name;
  if (entry.contains("error") && ++limited_ == 1) {
    first_limit_ = fmt::format("[{}] {}", name, entry.at("error").get<std::string>());
  }
  has_expectations_ = has_expectations_ || !entry.at("expectations").empty();
  for (const Json& warning : entry.at("warnings")) {
    // The figures in a message differ from point to point; a doubt has its own subject.
    notices_.add(name, {warning.at("code"), warning.at("subject"), warning.at("message")},
                 warning.at("code"));
  }
  if (rows_.size() == kMostRows) return;

  Row& row = rows_.emplace_back(Row{.verdict = verdict_of(entry)});
  for (const Json& value : entry.at("parameters")) row.parameters.push_back(parameter_text(value));
  if (entry.at("what_if").get<bool>()) {
    row.parameters.back() += "*";
    what_ifs_.insert(entry.at("rabbitmq_lacks").get<std::string>());
  }
  row.has_ranges = entry.contains("alternatives");
  row.holds_in_part = holds_in_part(entry);
  for (MetricColumn& column : columns_) {
    row.estimates.push_back(metric_in(entry, column.metric));
    if (row.estimates.back().value > 0) column.is_shown = true;
  }
}

std::vector<std::vector<std::string>> PointsView::cells(bool with_intervals) const {
  std::vector<std::vector<std::string>> lines{axis_names_};
  for (const MetricColumn& column : columns_) {
    if (column.is_shown) lines.front().push_back(column.label);
  }
  lines.front().emplace_back(has_expectations_ ? "expect" : "");
  for (const Row& row : rows_) {
    std::vector<std::string> figures = row.parameters;
    std::vector<std::string> ranges(row.parameters.size());
    ranges.back() = "  range";
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const auto& [label, metric, is_shown] = columns_[column];
      if (!is_shown) continue;
      const Metric& estimate = row.estimates[column];
      figures.push_back(with_intervals ? human_estimate(metric, estimate)
                                       : human_value(metric, estimate.value));
      ranges.push_back(human_range(metric, estimate.range().value_or(Range{})));
    }
    figures.push_back(row.verdict);
    ranges.emplace_back(row.holds_in_part ? "differs within it" : "");
    lines.push_back(std::move(figures));
    if (row.has_ranges) lines.push_back(std::move(ranges));
  }
  return lines;
}

void PointsView::print_table(Page& page) const {
  page.line();
  if (rows_.empty()) {
    page.line("This shard has no points: there are more shards than points.");
    return;
  }
  const auto full = cells(true);
  page.table(table_width(full) <= kPageWidth ? full : cells(false), axis_names_.size());
  for (const std::string& lacked : what_ifs_) page.line(what_if_note(lacked), Tone::faint);
  if (std::ranges::any_of(rows_, &Row::has_ranges)) page.line(kRangeNote, Tone::faint);
  if (rows_.size() < points_) {
    page.line(fmt::format("  These are the first {} of {} points; -o and --json give them all.",
                          rows_.size(), points_),
              Tone::faint);
  }
}

void PointsView::print_verdict(Page& page) const {
  if (has_expectations_ || hit_limit()) page.line();
  if (has_expectations_) {
    const bool is_mixed = passing_ > 0 && !all_pass();
    page.line(fmt::format("Expectations hold at {} of {} points{}.", passing_, points_,
                          is_mixed ? ", first at " + first_passing_ : ""),
              all_pass() ? Tone::good : Tone::bad);
  }
  print_limits(page);
}

void PointsView::print_limits(Page& page) const {
  if (!hit_limit()) return;
  page.item("Limit:", Tone::bad, first_limit_);
  if (limited_ > 1) page.line(fmt::format("{} points hit a limit in all.", limited_));
}

}  // namespace brokersim
