#include "sim/experiment/expectations.hpp"

#include <algorithm>
#include <cmath>

#include "sim/input/suggestion.hpp"
#include "sim/metrics/report.hpp"
#include "sim/model/inventory.hpp"

namespace brokersim {
namespace {

bool satisfies(double value, Expectation::Comparison comparison, double bound) {
  if (std::isnan(value) || std::isnan(bound)) return false;
  // A mean of replications, or a share such as 0.1 + 0.2, is exact only up to rounding.
  const bool equal = std::abs(value - bound) <= 1e-12 * std::abs(bound);
  switch (comparison) {
    case Expectation::Comparison::less: return value < bound && !equal;
    case Expectation::Comparison::at_most: return value < bound || equal;
    case Expectation::Comparison::equal: return equal;
    case Expectation::Comparison::unequal: return !equal;
    case Expectation::Comparison::at_least: return value > bound || equal;
    case Expectation::Comparison::greater: return value > bound && !equal;
  }
  return false;
}

std::string remedy_for(const std::string& metric, const std::vector<std::string>& names) {
  std::string endings;
  for (const std::string& name : names) {
    if (!name.starts_with(metric + ".") || name.find('.', metric.size() + 1) != std::string::npos) {
      continue;
    }
    endings += (endings.empty() ? "" : ", ") + name.substr(metric.size());
  }
  if (!endings.empty()) return "add one of " + endings;
  const std::string suggestion = did_you_mean(metric, names);
  return suggestion.empty() ? "run without it and with --json to see them all" : suggestion;
}

}  // namespace

void require_known_metrics(const Scenario& scenario) {
  if (scenario.expectations.empty()) return;
  std::vector<std::string> names;
  for (Figure& figure : report({{0, scenario.duration}, Inventory(scenario).meters()})) {
    names.push_back(std::move(figure.name));
  }
  std::vector<Mistake> mistakes;
  const auto require = [&](const std::string& metric, const Origin& origin) {
    if (std::ranges::find(names, metric) != names.end()) return;
    mistakes.push_back({origin, "there is no metric " + metric, remedy_for(metric, names)});
  };
  for (const Expectation& expectation : scenario.expectations) {
    require(expectation.metric, expectation.origin);
    if (const auto* other = std::get_if<std::string>(&expectation.bound)) {
      require(*other, expectation.origin);
    }
  }
  if (!mistakes.empty()) throw InputError(std::move(mistakes));
}

CheckedExpectation check_expectation(const Expectation& expectation, const Metrics& metrics) {
  const Metric& metric = *metrics.find(expectation.metric);
  Metric bound;
  if (const auto* number = std::get_if<double>(&expectation.bound)) {
    bound.value = *number;
    bound.values.assign(metric.values.size(), *number);
  } else {
    bound = *metrics.find(std::get<std::string>(expectation.bound));
    bound.value *= expectation.share_of_bound;
    for (double& value : bound.values) value *= expectation.share_of_bound;
  }

  const double ci95 = estimate_paired_difference(metric.values, bound.values).ci95;
  if (!expectation.in_each_replication) {
    const bool holds = satisfies(metric.value, expectation.comparison, bound.value);
    return {expectation, holds, metric.value, bound.value, ci95};
  }
  for (std::size_t i = 0; i < metric.values.size(); ++i) {
    if (!satisfies(metric.values[i], expectation.comparison, bound.values[i])) {
      return {expectation, false, metric.values[i], bound.values[i], ci95};
    }
  }
  return {expectation, true, metric.value, bound.value, ci95};
}

}  // namespace brokersim
