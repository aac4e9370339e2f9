#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>

#include "sim/capture/sources/durations/recorded.hpp"
#include "sim/capture/sources/prometheus_api.hpp"
#include "sim/capture/sources/raw_series.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/credentials.hpp"
#include "sim/scenario/files/samples_file.hpp"

namespace brokersim::capture {
namespace {

using Scrapes = std::map<Labels, Series>;

constexpr std::string_view kBucketSuffix = "_bucket";

/// Removes a label's value and its closing quote from the text.
std::optional<std::string> take_label_value(std::string_view& text) {
  std::string value;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      text.remove_prefix(at + 1);
      return without_url_secrets(value);
    }
    const bool is_escaped = text[at] == '\\' && at + 1 < text.size();
    if (is_escaped) ++at;
    value += is_escaped && text[at] == 'n' ? '\n' : text[at];
  }
  return std::nullopt;
}

/// `NAME{LABEL="VALUE",...} NUMBER`. False if it is not that.
bool add_metric_line(Scrapes& scrapes, std::string_view line) {
  const std::size_t name_end = std::min(line.find_first_of("{ \t"), line.size());
  Labels labels{{"__name__", std::string(line.substr(0, name_end))}};
  line = trimmed(line.substr(name_end));
  if (line.starts_with('{')) {
    while (!line.starts_with('}')) {
      if (line.empty()) return false;
      line = trimmed(line.substr(1));
      if (line.starts_with('}')) break;
      const std::size_t quote = line.find("=\"");
      if (quote == std::string_view::npos) return false;
      const std::string name(trimmed(line.substr(0, quote)));
      line.remove_prefix(quote + 2);
      const std::optional<std::string> value = take_label_value(line);
      if (!value) return false;
      labels[name] = *value;
      line = trimmed(line);
    }
    line = trimmed(line.substr(1));
  }
  if (const auto value = parse_number(line.substr(0, line.find_first_of(" \t")))) {
    Series& series = scrapes[labels];
    series.samples.push_back({static_cast<double>(series.samples.size()), *value});
  }
  return !line.empty();
}

QueueClues clues_in(const Labels& labels) {
  QueueClues clues{.vhost = label_in(labels, "vhost"), .worker = label_in(labels, "hostname")};
  for (const char* name : {"queue", "queue_name", "messaging_destination_subscription_name",
                           "messaging_destination_name", "destination"}) {
    if (labels.contains(name)) clues.names.push_back(labels.at(name));
  }
  return clues;
}

std::string family_of(const Labels& labels) {
  const std::string name = label_in(labels, "__name__");
  return name.ends_with(kBucketSuffix) ? name.substr(0, name.size() - kBucketSuffix.size()) : name;
}

/// A page of metrics has many histograms. The handlers' is the one that is most like it.
std::string choose_family(const Scrapes& scrapes, const Origin& file) {
  std::map<int, std::set<std::string>> by_likeness;
  for (const auto& [labels, series] : scrapes) {
    if (!labels.contains("le")) continue;
    const std::string family = family_of(labels);
    const bool is_other = has_any_word(family, {"bytes", "size", "wait", "waiting", "lag", "age",
                                                "http", "gc", "publish", "prefetch"});
    const bool is_handling = has_any_word(family, {"runtime", "process", "processing", "handler",
                                                   "handling", "duration", "listener"});
    by_likeness[(is_other ? 0 : 4) + (clues_in(labels).names.empty() ? 0 : 2) +
                (is_handling ? 1 : 0)]
        .insert(family);
  }
  if (by_likeness.empty()) {
    throw InputError(file, "there is no histogram", "give series that have the label le");
  }
  const auto& [likeness, families] = *by_likeness.rbegin();
  if (families.size() > 1 || likeness < 4) {
    throw InputError(
        file,
        fmt::format("it is not clear that a histogram is of handlers: {}",
                    fmt::join(families, ", ")),
        "keep only the lines of the one that is, under a name such as handler_seconds");
  }
  return *families.begin();
}

/// A counter that is given more than once counts from its first value to its last. The values of a
/// query without a name are rates or increases already.
double amount_in(const Labels& labels, Series series) {
  if (series.samples.size() == 1 || !labels.contains("__name__")) return series.mean();
  take_out_resets(series);
  return series.increase();
}

RecordedDurations read_histograms(const Scrapes& scrapes, const Origin& file) {
  const std::string family = choose_family(scrapes, file);
  // Seconds are Prometheus's own convention.
  const std::string unit = time_unit_in(family);
  const double seconds = *parse_duration(unit.empty() ? "1s" : "1" + unit) / kSecond;
  RecordedDurations result{"histogram"};
  if (unit.empty())
    result.notes.emplace_back("Its histogram names no unit, and is read in seconds.");

  for (const auto& [labels, series] : scrapes) {
    if (label_in(labels, "__name__") == family + "_sum") {
      std::optional<double>& sum = result.histograms[clues_in(labels)].sum;
      sum = sum.value_or(0) + amount_in(labels, series) * seconds;
    } else if (labels.contains("le") && family_of(labels) == family) {
      const std::string& bound = labels.at("le");
      const bool is_last = lower_case(bound).ends_with("inf");
      if (!is_last && parse_number(bound).value_or(-1) < 0) {
        throw InputError(file, "a bucket's le is not a duration", "write it like le=\"0.25\"");
      }
      const double up_to =
          is_last ? std::numeric_limits<double>::infinity() : *parse_number(bound) * seconds;
      result.histograms[clues_in(labels)].counts_up_to[up_to] += amount_in(labels, series);
    }
  }
  return result;
}

}  // namespace

bool is_metrics_page(std::string_view text) {
  return text.find("_bucket{") != std::string_view::npos ||
         text.find("# TYPE ") != std::string_view::npos;
}

RecordedDurations read_metrics_page(std::string_view text, const Origin& file) {
  Scrapes scrapes;
  int number = 0;
  for (const std::string_view whole : split(text, '\n')) {
    const std::string_view line = trimmed(whole);
    ++number;
    if (line.empty() || line.starts_with('#') || add_metric_line(scrapes, line)) continue;
    throw InputError({file.source, number}, "this line is not a Prometheus metric",
                     R"(write it like handler_seconds_bucket{queue="orders",le="0.1"} 42)");
  }
  return read_histograms(scrapes, file);
}

bool is_prometheus_answer(const Json& document) {
  return json_at(document, "data.result").is_array();
}

RecordedDurations read_prometheus_answer(const JsonDocuments& documents, const Origin& file) {
  Scrapes scrapes;
  documents([&](const Json& answer) {
    for (const auto& [labels, series] : series_in_answer(answer)) {
      std::vector<Sample>& samples = scrapes[labels].samples;
      samples.insert(samples.end(), series.samples.begin(), series.samples.end());
    }
  });
  return read_histograms(scrapes, file);
}

}  // namespace brokersim::capture
