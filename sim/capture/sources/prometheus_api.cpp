#include "sim/capture/sources/prometheus_api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/input/text.hpp"
#include "sim/scenario/credentials.hpp"

namespace brokersim::capture {
namespace {

Labels labels_of(const Json& metric) {
  Labels labels;
  for (const auto& label : metric.items()) {
    if (!label.value().is_string()) continue;
    labels[label.key()] = without_url_secrets(label.value().get<std::string>());
  }
  return labels;
}

void add_point(Series& series, const Json& point) {
  if (!point.is_array() || point.size() != 2) return;
  const auto at = number_in(point[0]);
  const auto value = number_in(point[1]);
  if (at && value) series.samples.push_back({*at, *value});
}

}  // namespace

std::string label_in(const Labels& labels, const std::string& name) {
  const auto found = labels.find(name);
  return found == labels.end() ? "" : found->second;
}

std::vector<LabelledSeries> series_in_answer(const Json& answer) {
  std::vector<LabelledSeries> all;
  for (const Json& result : list_at(answer, "data.result")) {
    Series series;
    add_point(series, json_at(result, "value"));
    for (const Json& point : list_at(result, "values")) add_point(series, point);
    if (!series.empty()) all.push_back({labels_of(json_at(result, "metric")), std::move(series)});
  }
  return all;
}

// PromQL's strings are Go's, which take all of JSON's escapes.
std::string promql_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

PrometheusApi::PrometheusApi(std::string_view url, HttpSettings settings)
    : http_(url, {"/api/v1", "/api/v1/query", "/api/v1/query_range", "/graph", "/query"},
            std::move(settings), origin_named("--prometheus")) {}

std::vector<LabelledSeries> PrometheusApi::samples(std::string_view selector, double from,
                                                   double to) {
  return series_in_answer(
      get("/api/v1/query", {{"query", fmt::format("{}[{}s]", selector, std::lround(to - from) + 1)},
                            {"time", fmt::format("{:.3f}", to)}}));
}

std::vector<Labels> PrometheusApi::series(std::string_view selector, double from, double to) {
  const Json answer = get("/api/v1/series", {{"match%5B%5D", std::string(selector)},
                                             {"start", fmt::format("{:.3f}", from)},
                                             {"end", fmt::format("{:.3f}", to)}});
  std::vector<Labels> all;
  for (const Json& metric : list_at(answer, "data")) all.push_back(labels_of(metric));
  return all;
}

Json PrometheusApi::get(std::string_view path, const HttpQuery& query) {
  const HttpReply reply = http_.get(path, query);
  Json answer = parse_json(reply.body);
  if (reply.status == 200 && text_at(answer, "status") == "success") return answer;
  if (reply.status == 401 || reply.status == 403) {
    throw SourceError(
        fmt::format("{} {}", address(),
                    http_.has_login()
                        ? "refused the login; check the user and the password"
                        : "wants a login; put USER:PASSWORD and an at sign before the URL's host"));
  }
  if (!text_at(answer, "errorType").empty() || reply.status >= 500) {
    throw SourceError(fmt::format(
        "{} could not answer a query (status {}); see its log, or ask for less with --vhost",
        address(), reply.status));
  }
  throw SourceError(fmt::format(
      "{} is not a Prometheus server: it answered {} with status {}; give the server that scrapes "
      "RabbitMQ (usually on port 9090), not a node's own /metrics",
      address(), path, reply.status));
}

}  // namespace brokersim::capture
