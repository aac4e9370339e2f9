#include "sim/results/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace brokersim {
namespace {

/// Counts print without a decimal point.
Json json_number(double value) {
  if (!std::isfinite(value)) return nullptr;
  constexpr double kLargestExactInteger = 0x1p53;
  if (value != std::trunc(value) || std::abs(value) > kLargestExactInteger) return value;
  return static_cast<std::int64_t>(value);
}

void add_range(Json& entry, double value, const std::vector<double>& alternatives) {
  if (const std::optional<Range> range = range_of(value, alternatives))
    entry["range"] = Json::array({json_number(range->low), json_number(range->high)});
}

Json json_expectation(const CheckedExpectation& checked) {
  const Expectation& expectation = checked.expectation;
  Json entry{{"that", expectation.text}};
  if (expectation.from) entry["from_s"] = json_number(to_seconds(*expectation.from));
  if (expectation.to) entry["to_s"] = json_number(to_seconds(*expectation.to));
  if (expectation.in_each_replication) entry["in"] = "each";
  entry["holds"] = checked.holds;
  entry["metric"] = expectation.metric;
  entry["value"] = json_number(checked.value);
  entry["bound"] = json_number(checked.bound);
  add_range(entry, checked.value, checked.alternatives);
  if (!checked.alternatives.empty()) entry["holds_in_part"] = checked.holds_in_part();
  return entry;
}

RunResult in_brief(const RunResult& run, const std::vector<RunResult>& runs) {
  std::set<std::string> named;
  for (const RunResult& any : runs) {
    for (const CheckedExpectation& checked : any.expectations)
      named.insert(checked.expectation.metric);
  }
  std::vector<Metric> metrics;
  for (const Metric& metric : run.metrics.all()) {
    if (metric.name.starts_with("total.") || named.contains(metric.name)) metrics.push_back(metric);
  }
  return {.plan = run.plan,
          .metrics = Metrics(std::move(metrics)),
          .expectations = run.expectations,
          .warnings = run.warnings,
          .error = run.error};
}

void add_key(const std::string& key, std::string& text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(key, is_plain)) {
    text.append("\"").append(key).append("\": ");
  } else {
    text += on_one_line(key) + ": ";
  }
}

/// Hands the text on whenever it is long, if there is someone to take it.
void lay_out(const Json& value, std::size_t depth, std::string& text,
             const std::function<void(std::string_view)>& write = nullptr) {
  constexpr std::size_t kLongText = 1U << 16U;
  constexpr std::size_t kDepthOfOneMetric = 4;
  if (depth == kDepthOfOneMetric || !value.is_structured() || value.empty()) {
    text += on_one_line(value);
    return;
  }
  const char* separator = value.is_object() ? "{\n" : "[\n";
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    text.append(std::exchange(separator, ",\n")).append(2 * (depth + 1), ' ');
    if (value.is_object()) add_key(entry.key(), text);
    lay_out(*entry, depth + 1, text, write);
    if (write && text.size() > kLongText) {
      write(text);
      text.clear();
    }
  }
  text += "\n" + std::string(2 * depth, ' ') + (value.is_object() ? "}" : "]");
}

}  // namespace

Json summary_heading(std::string_view command, const Scenario& scenario) {
  return {{"format", kSummaryFormat},  {"command", command},
          {"scenario", scenario.name}, {"description", scenario.description},
          {"seed", scenario.seed},     {"replications", scenario.replications}};
}

Json parameters_of(const std::vector<Override>& parameters) {
  Json values = Json::object();
  for (const Override& parameter : parameters) {
    values[parameter.path] = Json::parse(value_as_json(parameter));
  }
  return values;
}

Json json_metrics(const Metrics& metrics) {
  Json::object_t object;
  object.reserve(metrics.all().size());
  for (const Metric& metric : metrics.all()) {
    // An object that grows copies all its values.
    Json entry = Json::object();
    entry.get_ref<Json::object_t&>().reserve(metric.alternatives.empty() ? 3 : 4);
    entry["value"] = json_number(metric.value);
    entry["ci95"] = json_number(metric.ci95);
    add_range(entry, metric.value, metric.alternatives);
    for (const double value : metric.values) entry["values"].push_back(json_number(value));
    // Inserting by key would search all earlier keys each time.
    object.emplace_back(metric.name, std::move(entry));
  }
  return object;
}

Json summary_entry(const RunResult& run) {
  const Scenario& scenario = run.plan.scenario;
  Json entry{{"name", run.plan.name},
             {"parameters", parameters_of(run.plan.parameters)},
             {"duration_s", json_number(to_seconds(scenario.duration))},
             {"warmup_s", json_number(to_seconds(scenario.warmup))},
             {"what_if", is_what_if(scenario)},
             {"warnings", Json::array()},
             {"expectations", Json::array()}};
  if (is_what_if(scenario)) entry["rabbitmq_lacks"] = what_rabbitmq_lacks(scenario);
  for (const auto& [code, subject, message] : run.warnings) {
    entry["warnings"].push_back({{"code", code}, {"subject", subject}, {"message", message}});
  }
  for (const CheckedExpectation& checked : run.expectations) {
    entry["expectations"].push_back(json_expectation(checked));
  }
  if (!run.plan.alternatives.empty()) entry["alternatives"] = run.plan.alternatives.size();
  if (!run.error.empty()) entry["error"] = run.error;
  // The metrics are filled in last, so that adding a key does not copy them.
  entry["metrics"] = nullptr;
  if (!run.differences.all().empty()) entry["differences"] = json_metrics(run.differences);
  entry["metrics"] = json_metrics(run.metrics);
  return entry;
}

Summary summary_of(std::string_view command, const std::vector<RunResult>& runs) {
  return {summary_heading(command, runs.front().plan.scenario), runs.size(),
          [&runs](std::size_t index) { return summary_entry(runs[index]); },
          [&runs](std::size_t index) { return summary_entry(in_brief(runs[index], runs)); }};
}

void format_summary(const Summary& summary, const std::function<void(std::string_view)>& write) {
  std::string text;
  lay_out(summary.heading, 0, text);
  text.replace(text.rfind('\n'), std::string::npos, ",\n  \"runs\": [");
  for (std::size_t index = 0; index < summary.runs; ++index) {
    text += index == 0 ? "\n    " : ",\n    ";
    lay_out(summary.entry(index), 2, text, write);
    write(std::exchange(text, {}));
  }
  write(text + "\n  ]\n}\n");
}

std::string parameter_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : on_one_line(value);
}

bool entry_passes(const Json& entry) {
  const auto holds = [](const Json& checked) { return checked.at("holds").get<bool>(); };
  const Json& expectations = entry.at("expectations");
  return !entry.contains("error") && std::ranges::all_of(expectations, holds);
}

std::string on_one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace brokersim
