#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/capture/sources/durations/recorded.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/credentials.hpp"
#include "sim/scenario/files/samples_file.hpp"
#include "sim/scenario/files/table_doubts.hpp"
#include "sim/scenario/files/timestamps.hpp"

namespace brokersim::capture {
namespace {

using ColumnNames = std::initializer_list<std::string_view>;

// In order of preference, without underscores or a unit.
const ColumnNames kDurationNames{"duration",    "work",        "runtime",        "service",
                                 "servicetime", "handling",    "handlingtime",   "handler",
                                 "processing",  "processtime", "processingtime", "executiontime",
                                 "elapsed",     "took"};
const ColumnNames kPublishNames{"publishedat", "published", "publishtime", "sentat",  "sent",
                                "enqueuedat",  "enqueued",  "arrivedat",   "arrived", "arrival",
                                "arrivaltime", "timestamp", "time"};
const ColumnNames kStartNames{"startedat", "started", "starttime", "start"};
const ColumnNames kEndNames{"finishedat", "finished", "endedat", "endtime", "end", "completedat"};

/// Also of `durationMs`, whose capital is lost.
std::string unit_of(const std::string& column) {
  return column.ends_with("ms") && column.find('_') == std::string::npos ? "ms"
                                                                         : time_unit_in(column);
}

std::optional<std::size_t> column_among(const std::vector<std::string>& columns,
                                        ColumnNames names) {
  for (const std::string_view name : names) {
    for (std::size_t at = 0; at < columns.size(); ++at) {
      std::string bare = columns[at];
      const std::string unit = unit_of(bare);
      std::erase(bare, '_');
      if (bare == name || bare == std::string(name) + unit) return at;
    }
  }
  return std::nullopt;
}

/// By its name, or as the only one with a unit that is no time of day or wait.
std::optional<std::size_t> duration_column(const std::vector<std::string>& columns) {
  if (const auto named = column_among(columns, kDurationNames)) return named;
  std::vector<std::size_t> timed;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::vector<std::string> only{columns[at]};
    const bool is_other = column_among(only, kPublishNames) || column_among(only, kStartNames) ||
                          column_among(only, kEndNames) ||
                          has_any_word(columns[at], {"wait", "delay", "latency", "queue"}) ||
                          columns[at].find_first_of("0123456789") == 0;
    if (!is_other && !time_unit_in(columns[at]).empty()) timed.push_back(at);
  }
  return timed.size() == 1 ? std::optional(timed.front()) : std::nullopt;
}

bool names_failure(std::string_view status) {
  return has_any_word(lower_case(status),
                      {"failed", "failure", "fail", "error", "retry", "retried", "rejected"});
}

class DurationTable {
 public:
  explicit DurationTable(CsvFile csv) : csv_(std::move(csv)) {}

  RecordedDurations read() {
    const auto is_header = [](const std::vector<std::string>& columns) {
      return duration_column(columns) ||
             (column_among(columns, kStartNames) && column_among(columns, kEndNames));
    };
    if (!csv_.find_header(is_header)) {
      throw csv_.error(1, "there is no column of durations",
                       "begin a CSV with a header such as queue,duration_ms,published_at; or give "
                       "OTLP JSON, a Celery events dump or a Prometheus histogram");
    }
    read_rows();
    read_times();
    for (std::size_t row = 0; row < handlings_.size(); ++row) {
      result_.handlings[clues_[row]].push_back(handlings_[row]);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> column(ColumnNames names) const {
    return column_among(csv_.columns(), names);
  }

  static std::string text_in(const CsvRow& row, std::optional<std::size_t> column) {
    return column ? without_url_secrets(std::string(row.cell(*column))) : "";
  }

  static bool is_blank(const CsvRow& row, std::size_t column) {
    return row.cell(column).empty() || marks_missing_value(row.cell(column));
  }

  /// As spreadsheets, databases and data frames write a truth value.
  bool says_yes(const CsvRow& row, std::size_t column) {
    const std::string word = lower_case(row.cell(column));
    if (word == "true" || word == "t" || word == "yes" || word == "y") return true;
    if (word == "false" || word == "f" || word == "no" || word == "n") return false;
    if (const std::optional<double> number = csv_.number(row, column)) return *number != 0;
    throw csv_.error(row, column, "is neither true nor false", "write true or false, or 1 or 0");
  }

  bool has_failed(const CsvRow& row) {
    if (failed_) return !is_blank(row, *failed_) && says_yes(row, *failed_);
    if (succeeded_) return !is_blank(row, *succeeded_) && !says_yes(row, *succeeded_);
    return status_ && names_failure(row.cell(*status_));
  }

  /// Visits the rows that have a duration.
  void for_each_handling(std::vector<Doubt>& doubts, const CsvFile::Visitor& visit) {
    const std::size_t needed = duration_ ? *duration_ : *column(kEndNames);
    Occurrences missing;
    for_each_data_row(csv_, queue_, doubts, [&](const CsvRow& row) {
      is_blank(row, needed) ? missing.add(row.line, row.cell(needed)) : visit(row);
    });
    missing.report("missing-value", "is no duration, so the row is left out", doubts);
  }

  void read_rows() {
    duration_ = duration_column(csv_.columns());
    queue_ = column({"queue", "queuename"});
    const auto vhost = column({"vhost", "virtualhost"});
    const auto kind = column({"task", "taskname", "kind"});
    failed_ = column({"failed"});
    succeeded_ = column({"success", "succeeded"});
    status_ = column({"status", "state", "outcome"});
    const auto exchange = column({"exchange"});
    const auto key = column({"routingkey"});
    std::vector<Doubt> doubts;
    for_each_handling(doubts, [&](const CsvRow& row) {
      QueueClues& clues = clues_.emplace_back(QueueClues{
          text_in(row, vhost), {text_in(row, queue_)}, text_in(row, exchange), text_in(row, key)});
      std::erase(clues.names, "");
      handlings_.push_back({.duration = duration_ ? seconds_in(row, *duration_) : 0,
                            .failed = has_failed(row),
                            .kind = text_in(row, kind)});
      lines_.push_back(row.line);
    });
    for (const Doubt& doubt : doubts) {
      result_.notes.push_back(fmt::format("Line {}: {}.", doubt.line, doubt.text));
    }
    if (duration_ && !column(kDurationNames)) {
      result_.notes.push_back(
          fmt::format("Its column {} is read as what each handling took, as no other has a unit.",
                      csv_.columns()[*duration_]));
    }
  }

  /// In the column's unit, or in the cell's own.
  double seconds_in(const CsvRow& row, std::size_t column) {
    const std::string& name = csv_.columns()[column];
    const std::optional<double> number = csv_.number(row, column);
    if (number && unit_of(name).empty()) {
      throw csv_.error(row, column, "has no unit",
                       fmt::format("name the column {0}_ms or {0}_s", name));
    }
    const std::optional<double> nanoseconds = parse_duration(
        number ? fmt::format("{}{}", *number, unit_of(name)) : std::string(row.cell(column)));
    if (!nanoseconds || *nanoseconds < 0 || *nanoseconds > kLongestDuration) {
      throw csv_.error(row, column, "is not a duration", "write 0 or more, like 12.5");
    }
    return *nanoseconds / kSecond;
  }

  /// For each handling. A column has dates, or else numbers that count from the start.
  std::vector<std::optional<double>> times_in(std::optional<std::size_t> column) {
    std::vector<std::optional<double>> times(handlings_.size());
    if (!column) return times;
    TimestampColumn dates(csv_, *column);
    std::vector<std::size_t> dated_rows;
    std::optional<bool> is_dated;
    std::size_t next = 0;
    std::vector<Doubt> repeated;
    for_each_handling(repeated, [&](const CsvRow& row) {
      const std::size_t index = next++;
      if (is_blank(row, *column)) return;
      if (!is_dated) is_dated = parse_timestamp(row.cell(*column)) || !is_number(row.cell(*column));
      if (*is_dated) {
        dates.add(row);
        dated_rows.push_back(index);
      } else {
        times[index] = seconds_in(row, *column);
        result_.counts_from_start = true;
      }
    });
    const std::vector<Time> since_1970 = dates.finish_since_1970();
    for (std::size_t at = 0; at < dated_rows.size(); ++at) {
      times[dated_rows[at]] = to_seconds(since_1970[at]);
    }
    has_dates_ = has_dates_ || !dated_rows.empty();
    if (has_dates_ && result_.counts_from_start) {
      throw csv_.error(csv_.header_line(), "some times are dates, and others count from a start",
                       "write them all one way");
    }
    return times;
  }

  static bool is_number(std::string_view cell) {
    return cell.find_first_not_of("0123456789., '") == std::string_view::npos;
  }

  void read_times() {
    const auto published = times_in(column(kPublishNames));
    const auto started = times_in(column(kStartNames));
    const auto ended = times_in(column(kEndNames));
    for (std::size_t row = 0; row < handlings_.size(); ++row) {
      Handling& handling = handlings_[row];
      if (!duration_) {
        if (!started[row] || *ended[row] < *started[row]) {
          throw csv_.error(lines_[row], "this row has no start before its end",
                           "correct it, or remove it");
        }
        handling.duration = *ended[row] - *started[row];
      }
      handling.published_at = published[row];
      handling.started_at = started[row];
      if (!started[row] && ended[row]) handling.started_at = *ended[row] - handling.duration;
    }
    if (const auto at = column(kPublishNames); at && csv_.columns()[*at].starts_with("time")) {
      result_.notes.push_back(fmt::format(
          "Its column {} is read as when each message was published. Name it started_at or "
          "finished_at if it is not that.",
          csv_.columns()[*at]));
    }
  }

  CsvFile csv_;
  std::optional<std::size_t> duration_, queue_, failed_, succeeded_, status_;
  bool has_dates_ = false;
  /// One of each for a row.
  std::vector<Handling> handlings_;
  std::vector<QueueClues> clues_;
  std::vector<int> lines_;
  RecordedDurations result_{"csv"};
};

}  // namespace

RecordedDurations read_duration_table(CsvFile csv) { return DurationTable(std::move(csv)).read(); }

}  // namespace brokersim::capture
