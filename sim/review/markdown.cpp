#include "sim/review/markdown.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "sim/input/text.hpp"
#include "sim/results/stored_summary.hpp"
#include "sim/review/difference_view.hpp"
#include "sim/review/verdicts.hpp"
#include "sim/terminal/notices.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim::review {
namespace {

constexpr std::size_t kMostRunsInComment = 16;
constexpr std::size_t kMostItemsInComment = 10;

/// Text that makes no markup, link or mention.
std::string markdown_text(std::string_view raw) {
  constexpr std::size_t kLongest = 500;
  std::size_t length = std::min(raw.size(), kLongest);
  while (length < raw.size() && (raw[length] & 0xC0) == 0x80) --length;
  const std::string text = printable(trimmed(raw.substr(0, length)));
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    const bool is_in_word = i > 0 && std::isalnum(static_cast<unsigned char>(text[i - 1])) != 0;
    const bool is_markup = rest.find_first_of("\\`*[]<>|~&#$") == 0 || rest.starts_with("://") ||
                           (rest[0] == '_' && !is_in_word) ||
                           (rest[0] == '.' && std::string_view(text).substr(0, i).ends_with("www"));
    if (is_markup) safe += '\\';
    safe += rest[0];
    // Forges find mentions after the markup is gone, so only an invisible character stops one.
    if (rest[0] == '@') safe += "&#8288;";
  }
  return length < raw.size() ? safe + "…" : safe;
}

std::string markdown_table(const TextRows& rows) {
  std::string text = "\n";
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (&row != &rows.front()) continue;
    text += "|---";
    for (std::size_t column = 1; column < row.size(); ++column) text += "|--:";
    text += "|\n";
  }
  return text;
}

std::string markdown_list(std::string_view title, const std::vector<std::string>& items) {
  std::string text = fmt::format("\n**{}**\n{}", title, items.empty() ? "" : "\n");
  for (std::size_t i = 0; i < std::min(items.size(), kMostItemsInComment); ++i)
    text += "- " + markdown_text(items[i]) + "\n";
  if (items.size() > kMostItemsInComment)
    text += fmt::format("- and {} more\n", items.size() - kMostItemsInComment);
  return text;
}

std::string figures_of(const Summary& summary) {
  using Column = std::pair<const char*, const char*>;
  constexpr std::size_t kAlwaysShown = 3;
  const std::vector<Column> columns{
      {"total.throughput", "Throughput"},      {"total.latency_ms.mean", "Mean latency"},
      {"total.latency_ms.p99", "p99 latency"}, {"total.lost", "Lost"},
      {"total.discarded", "Discarded"},        {"total.unroutable", "Unroutable"},
      {"total.duplicates", "Duplicates"}};
  std::vector<Json> entries;
  TextRows rows{{""}};
  for (std::size_t index = 0; index < std::min(summary.runs, kMostRunsInComment); ++index) {
    const Json& entry = entries.emplace_back(summary.entry(index));
    const std::string remark = entry.at("what_if") == true      ? " (a what-if)"
                               : entry.contains("alternatives") ? " (best guess)"
                                                                : "";
    rows.push_back({entry.at("name").get<std::string>() + remark});
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const char* metric = columns[column].first;
    const auto is_zero = [&](const Json& entry) { return !(metric_in(entry, metric).value > 0); };
    if (column >= kAlwaysShown && std::ranges::all_of(entries, is_zero)) continue;
    rows.front().emplace_back(columns[column].second);
    for (std::size_t row = 0; row < entries.size(); ++row)
      rows[row + 1].push_back(human_estimate(metric, metric_in(entries[row], metric)));
  }
  const std::size_t left_out = summary.runs - entries.size();
  return markdown_table(rows) +
         (left_out > 0 ? fmt::format("\nAnd {} more runs.\n", left_out) : "");
}

std::string failures_and_warnings(const Summary& summary) {
  std::size_t checked = 0;
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  std::set<std::pair<std::string, std::string>> warned;
  for (const std::size_t index : judged_runs(summary)) {
    const Json entry = summary.entry(index);
    const auto [run, verdicts] = verdicts_in(entry);
    const std::string lead = summary.runs > 1 ? run + ": " : "";
    checked += verdicts.size();
    for (const Verdict& verdict : verdicts) {
      if (verdict.kind != Verdict::Kind::holds)
        failures.push_back(
            fmt::format("Failed: {}{}; {}", lead, verdict.expectation, verdict.finding));
    }
    for (const Json& warning : entry.at("warnings")) {
      if (warned.emplace(warning.at("code"), warning.at("subject")).second)
        warnings.push_back(lead + with_subject({warning.at("code"), warning.at("subject"),
                                                warning.at("message")}));
    }
  }
  const std::string count =
      fmt::format("Expectations: {} of {} hold", checked - failures.size(), checked);
  return (checked > 0 ? markdown_list(count, failures) : "") +
         (warnings.empty() ? "" : markdown_list("Warnings", warnings));
}

std::string markdown_opening(const Summary& summary, const std::vector<std::string>& answer) {
  std::string text = fmt::format("### brokersim: {}\n\n",
                                 markdown_text(summary.heading.at("scenario").get<std::string>()));
  for (const std::string& sentence : answer) text += markdown_text(sentence) + "\n";
  return text;
}

}  // namespace

std::string markdown_of(const Summary& summary) {
  const int replications = summary.heading.at("replications");
  return markdown_opening(summary, summary.heading.at("answer")) + figures_of(summary) +
         failures_and_warnings(summary) +
         (replications > 1 ? fmt::format("\nSimulated with {} replications. ± is a 95% interval.\n",
                                         replications)
                           : "\nOne replication, so the figures have no intervals.\n");
}

std::string markdown_of(const Difference& difference, const Summary& newer) {
  std::string text = markdown_opening(newer, answer_of(difference));
  const std::vector<const RunDifference*> shown = runs_to_show(difference, kMostRunsInComment / 4);
  for (const RunDifference* run : shown) text += markdown_table(rows_of(*run, difference));
  if (!difference.settings.empty()) text += markdown_list("Changed settings", difference.settings);
  if (!difference.notes.empty()) text += markdown_list("Notes", difference.notes);
  return text + failures_and_warnings(newer);
}

}  // namespace brokersim::review
