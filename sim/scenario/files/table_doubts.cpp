#include "sim/scenario/files/table_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "sim/input/text.hpp"

namespace brokersim {
namespace {

constexpr std::size_t kLongestLabel = 60;
constexpr std::size_t kMostSummaryRows = 20;

struct RowLabel {
  enum class Kind : std::uint8_t { none, statistic, total };

  Kind kind = Kind::none;
  std::string_view cell;
};

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

/// A total is a summary wherever it stands. A word such as "max" may also be a job's name.
RowLabel::Kind kind_of_label(std::string_view cell, bool is_first) {
  static const std::set<std::string, std::less<>> totals{
      "total",          "totals", "subtotal", "sub-total", "sum",   "gesamt",
      "gesamtergebnis", "summe",  "totale",   "totaal",    "somme", "suma"};
  static const std::set<std::string, std::less<>> statistics{
      "average",    "avg",          "mean",    "median",  "min",    "minimum", "max",
      "maximum",    "count",        "std",     "stdev",   "stddev", "std dev", "standard deviation",
      "variance",   "overall",      "summary", "p50",     "p90",    "p95",     "p99",
      "mittelwert", "durchschnitt", "moyenne", "promedio"};
  if (cell.empty() || cell.size() > kLongestLabel || (cell[0] <= '9' && !cell.ends_with("otal")))
    return RowLabel::Kind::none;
  cell = trimmed(cell.substr(0, cell.find_first_of("(:")));
  if (cell.ends_with('.')) cell.remove_suffix(1);
  if (cell.empty()) return RowLabel::Kind::none;
  const std::string label = lower_case(cell);
  if (totals.contains(label))
    return is_capital(cell[0]) ? RowLabel::Kind::total : RowLabel::Kind::statistic;
  if (statistics.contains(label)) return RowLabel::Kind::statistic;

  const std::size_t space = label.rfind(' ');
  if (!is_first || space == std::string::npos) return RowLabel::Kind::none;
  // Spreadsheets write "Grand Total", and "March Total" below each group.
  if (totals.contains(label.substr(space + 1))) {
    return is_capital(cell[space + 1]) ? RowLabel::Kind::total : RowLabel::Kind::statistic;
  }
  const std::string first_word = label.substr(0, label.find(' '));
  return totals.contains(first_word) || statistics.contains(first_word) ? RowLabel::Kind::statistic
                                                                        : RowLabel::Kind::none;
}

RowLabel label_of_row(const CsvRow& row, std::optional<std::size_t> key_column) {
  bool is_first = true;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const std::string_view cell = row.cells[column];
    if (cell.empty()) continue;
    const RowLabel::Kind kind = kind_of_label(cell, std::exchange(is_first, false));
    if (kind == RowLabel::Kind::none) continue;
    if (column != key_column) return {kind, cell};
    if (is_capital(cell[0])) return {RowLabel::Kind::statistic, cell};
  }
  return {};
}

/// Holds back rows that are labelled like statistics, which are summaries only if they end the
/// table.
class SummaryFilter {
 public:
  explicit SummaryFilter(const CsvFile::Visitor& visit) : visit_(visit) {}

  void add(const CsvRow& row, const RowLabel& label) {
    if (label.kind == RowLabel::Kind::total) return skipped_.add(row.line, label.cell);
    if (label.kind == RowLabel::Kind::statistic) {
      if (held_.size() == kMostSummaryRows) keep_held();
      held_.push_back({{row.cells.begin(), row.cells.end()}, row.line, std::string(label.cell)});
      return;
    }
    keep_held();
    has_data_ = true;
    visit_(row);
  }

  void finish(std::vector<Doubt>& doubts) {
    const auto is_data = [&](const HeldRow& row) { return kept_labels_.contains(row.label); };
    if (!has_data_ || std::ranges::any_of(held_, is_data)) keep_held();
    for (const HeldRow& row : held_) skipped_.add(row.line, row.label);
    skipped_.report("summary-row", "marks a summary row, which is skipped", doubts);
    kept_.report("summary-row",
                 "may mark a summary row, but is read as data; remove the row if it is one",
                 doubts);
  }

 private:
  struct HeldRow {
    std::vector<std::string> cells;
    int line = 0;
    std::string label;
  };

  void keep_held() {
    for (const HeldRow& row : held_) {
      kept_.add(row.line, row.label);
      kept_labels_.insert(row.label);
      visit_({row.cells, row.line});
    }
    held_.clear();
  }

  const CsvFile::Visitor& visit_;
  std::vector<HeldRow> held_;
  std::set<std::string> kept_labels_;
  bool has_data_ = false;
  Occurrences skipped_;
  Occurrences kept_;
};

}  // namespace

void for_each_data_row(const CsvFile& csv, std::optional<std::size_t> key_column,
                       std::vector<Doubt>& doubts, const CsvFile::Visitor& visit) {
  SummaryFilter filter(visit);
  csv.for_each_row([&](const CsvRow& row) { filter.add(row, label_of_row(row, key_column)); });
  filter.finish(doubts);
}

bool marks_missing_value(std::string_view cell) {
  static const std::set<std::string, std::less<>> marks{
      "-",    "--",      "\u2013",  "\u2014",    "?",       "na",     "n/a",    "n.a.",
      "<na>", "nan",     "-nan",    "nat",       "null",    "(null)", "[null]", "<null>",
      "none", "nil",     "<nil>",   "undefined", "missing", "\\n",    "#n/a",   "#na",
      "#nv",  "#div/0!", "#value!", "#ref!",     "#num!",   "#null!", "#name?"};
  const bool is_number = !cell.empty() && cell[0] >= '0' && cell[0] <= '9';
  return !is_number && marks.contains(lower_case(cell));
}

void Occurrences::add(int line, std::string_view cell) {
  if (count_++ > 0) return;
  first_line_ = line;
  first_cell_ = cell;
}

void Occurrences::report(std::string code, std::string_view text,
                         std::vector<Doubt>& doubts) const {
  if (count_ == 0) return;
  const std::string first = first_cell_.empty() ? "a blank cell" : in_quotes(first_cell_);
  const std::string others = count_ > 1 ? fmt::format(" (the first of {})", count_) : "";
  doubts.push_back({std::move(code), first_line_, fmt::format("{}{} {}", first, others, text)});
}

}  // namespace brokersim
