#include "sim/review/difference_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/terminal/units.hpp"

namespace brokersim::review {
namespace {

const char* word_for(FigureChange::Finding finding) {
  constexpr std::array kWords{"same", "within chance", "cannot tell", "better", "worse", "changed"};
  return kWords.at(static_cast<std::size_t>(finding));
}

/// From 0 to 1, so that a rise from nothing has a size too.
double size_of(const FigureChange& figure) {
  return std::abs(figure.change.value) / std::fmax(figure.before.value, figure.after.value);
}

/// As the latency of a scenario's only producer does.
bool repeats_total(const FigureChange& figure, const RunDifference& run) {
  return !figure.is_total() && std::ranges::any_of(run.figures, [&](const FigureChange& total) {
    return total.is_total() && total.is_beyond_chance() &&
           figure.metric.ends_with(total.metric.substr(5)) &&
           total.before.value == figure.before.value && total.after.value == figure.after.value;
  });
}

bool has_changed(const RunDifference& run) {
  return std::ranges::any_of(run.figures, &FigureChange::is_beyond_chance);
}

/// Losses first, then the figures that most people ask about.
std::size_t rank_of(const FigureChange& figure) {
  constexpr std::array<std::string_view, 6> kLeading{
      "total.lost",       "total.unroutable",     "total.discarded",
      "total.throughput", "total.latency_ms.p99", "total.latency_ms.mean"};
  const auto place = std::ranges::find(kLeading, figure.metric) - kLeading.begin();
  return static_cast<std::size_t>(place) + (figure.is_total() ? 0 : 1);
}

std::string sentence_on(const Difference& difference, FigureChange::Finding finding,
                        std::string_view lead) {
  const RunDifference* where = nullptr;
  const FigureChange* leader = nullptr;
  std::size_t count = 0;
  const auto order = [](const FigureChange& one) { return std::pair(rank_of(one), -size_of(one)); };
  for (const RunDifference& run : difference.runs) {
    for (const FigureChange& figure : run.figures) {
      if (figure.finding != finding || repeats_total(figure, run)) continue;
      ++count;
      if (leader != nullptr && order(*leader) <= order(figure)) continue;
      where = &run;
      leader = &figure;
    }
  }
  if (leader == nullptr) return "";
  return fmt::format(
      "{}: {}{}, from {} to {}{}.", lead, leader->phrase,
      difference.runs.size() > 1 ? " in " + where->name : "",
      human_value(leader->metric, leader->before.value),
      human_value(leader->metric, leader->after.value),
      count > 1 ? fmt::format(", and {} more figure{}", count - 1, count > 2 ? "s" : "") : "");
}

std::vector<std::string> row_of(const FigureChange& figure) {
  const std::string change = human_estimate(figure.metric, figure.change);
  return {figure.phrase.starts_with("the ") ? figure.phrase.substr(4) : figure.phrase,
          human_estimate(figure.metric, figure.before), human_estimate(figure.metric, figure.after),
          figure.finding == FigureChange::Finding::same ? ""
          : figure.change.value > 0                     ? "+" + change
                                                        : change,
          word_for(figure.finding)};
}

Json json_estimate(const Estimate& estimate) {
  return {{"value", estimate.value}, {"ci95", estimate.ci95}};
}

}  // namespace

std::vector<std::string> answer_of(const Difference& difference) {
  using enum FigureChange::Finding;
  std::vector<std::string> sentences{sentence_on(difference, worse, "Worse"),
                                     sentence_on(difference, better, "Better")};
  std::erase(sentences, "");
  if (!sentences.empty()) return sentences;
  if (difference.has(changed)) return {sentence_on(difference, changed, "Changed")};
  if (difference.has(untested)) {
    return {"Some figures differ, but one replication cannot tell that from chance."};
  }
  return {"Nothing changed by more than chance."};
}

std::vector<const RunDifference*> runs_to_show(const Difference& difference, std::size_t most) {
  std::vector<const RunDifference*> runs;
  for (const bool wants_change : {true, false}) {
    for (const RunDifference& run : difference.runs) {
      if (has_changed(run) == wants_change && runs.size() < most) runs.push_back(&run);
    }
  }
  return runs;
}

TextRows rows_of(const RunDifference& run, const Difference& difference) {
  constexpr std::size_t kMostParts = 10;
  TextRows rows{{difference.runs.size() > 1 ? run.name : "", "old", "new", "change", ""}};
  std::vector<const FigureChange*> parts;
  for (const FigureChange& figure : run.figures) {
    const bool is_main =
        figure.metric == "total.throughput" || figure.metric.starts_with("total.latency_ms.");
    const bool is_mishap =
        rank_of(figure) < 3 && (figure.before.value > 0 || figure.after.value > 0);
    if (!figure.is_total()) {
      if (figure.is_beyond_chance() && !repeats_total(figure, run)) parts.push_back(&figure);
    } else if (is_main || is_mishap || figure.is_beyond_chance()) {
      rows.push_back(row_of(figure));
    }
  }
  std::ranges::stable_sort(parts, {}, [](const FigureChange* one) { return -size_of(*one); });
  for (std::size_t i = 0; i < std::min(parts.size(), kMostParts); ++i)
    rows.push_back(row_of(*parts[i]));
  if (parts.size() > kMostParts)
    rows.push_back({fmt::format("and {} more", parts.size() - kMostParts), "", "", "", ""});
  return rows;
}

void print_difference(Page& page, const Difference& difference) {
  constexpr std::size_t kMostShown = 12;
  for (const std::string& sentence : answer_of(difference)) page.line(sentence, Tone::heading);
  for (const RunDifference* run : runs_to_show(difference, kMostShown)) {
    page.line();
    page.table(rows_of(*run, difference));
  }
  if (difference.runs.size() > kMostShown)
    page.line(fmt::format("--json has all {} runs.", difference.runs.size()), Tone::faint);
  if (!difference.settings.empty() || !difference.notes.empty()) page.line();
  for (std::size_t i = 0; i < std::min(difference.settings.size(), kMostShown); ++i)
    page.item("Setting:", Tone::faint, difference.settings[i]);
  if (difference.settings.size() > kMostShown)
    page.line(fmt::format("--json has all {} settings.", difference.settings.size()), Tone::faint);
  for (const std::string& note : difference.notes) page.item("Note:", Tone::caution, note);
}

Json json_of(const Difference& difference) {
  Json runs = Json::array();
  for (const RunDifference& run : difference.runs) {
    Json::object_t metrics;
    for (const FigureChange& figure : run.figures) {
      metrics.emplace_back(figure.metric, Json{{"old", json_estimate(figure.before)},
                                               {"new", json_estimate(figure.after)},
                                               {"change", json_estimate(figure.change)},
                                               {"finding", word_for(figure.finding)}});
    }
    runs.push_back({{"name", run.name}, {"metrics", std::move(metrics)}});
  }
  return {{"format", 1},
          {"command", "diff"},
          {"answer", answer_of(difference)},
          {"settings", difference.settings},
          {"notes", difference.notes},
          {"runs", std::move(runs)}};
}

}  // namespace brokersim::review
