#include "sim/experiment/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sim/input/input_error.hpp"
#include "sim/input/quantities.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim {
namespace {

/// With fewer, an interval is too often narrow by chance, and stopping there would mislead.
constexpr std::uint32_t kFewestReplications = 10;

struct WidestInterval {
  std::string metric;
  /// Of its figure.
  double share = 0;
};

WidestInterval widest_interval(const RunResult& run) {
  WidestInterval widest;
  const auto consider = [&](const Metric& metric) {
    // The greatest of all replications has no interval. A null figure compares as false.
    if (metric.name.ends_with(".max")) return;
    const double share = metric.ci95 / std::abs(metric.value);
    if (share > widest.share) widest = {metric.name, share};
  };
  const bool is_batch = is_finite_batch(run.plan.scenario);
  for (const char* name : {is_batch ? "last_completion_s" : "throughput", "completed",
                           "latency_ms.mean", "latency_ms.p50", "latency_ms.p99"}) {
    consider(*run.metrics.find(std::string("total.") + name));
  }
  for (const Metric& metric : run.expected_metrics) consider(metric);
  return widest;
}

/// An interval narrows as the root of the replications. The bounds keep a rough first estimate
/// from wasting work, and a near miss from costing many rounds.
std::uint32_t next_count(std::uint32_t count, double widest, const Precision& precision) {
  const double factor = std::clamp(1.1 * std::pow(widest / precision.share, 2), 1.2, 4.0);
  return static_cast<std::uint32_t>(
      std::min<double>(std::ceil(factor * count), precision.most_replications));
}

std::optional<Warning> judge_precision(const RunResult& run, const Precision& precision) {
  const std::string missed =
      fmt::format("The precision of {:g}% was not reached", 100 * precision.share);
  const WidestInterval widest = widest_interval(run);
  if (widest.share > precision.share) {
    return Warning{
        "imprecise", widest.metric,
        fmt::format("{} within the limit of {} replications: {} is known to {:.3g}%. "
                    "Run for longer, raise --max-replications, or ask for less.",
                    missed, run.plan.scenario.replications, widest.metric, 100 * widest.share)};
  }
  const auto is_bias = [](const Warning& warning) {
    return warning.code == "short-run" || warning.code == "short-warmup";
  };
  if (std::ranges::none_of(run.warnings, is_bias)) return std::nullopt;
  return Warning{"imprecise", "total",
                 missed +
                     ", although the intervals are that narrow. The run or its warm-up is too "
                     "short, so every replication errs the same way, perhaps by more."};
}

void require_one_count(const std::vector<RunPlan>& plans) {
  for (const RunPlan& plan : plans) {
    const auto found = std::ranges::find(plan.parameters, "replications", &Override::path);
    if (found == plan.parameters.end()) continue;
    throw InputError(found->origin, "a variant sets `replications`, which --precision chooses",
                     "leave one of the two out");
  }
}

}  // namespace

double parse_precision(std::string_view text, const std::string& option) {
  const std::optional<double> share = parse_share(text);
  if (share && *share > 0 && *share < 1) return *share;
  throw InputError(origin_named(option),
                   fmt::format("\"{}\" is not a share above 0 and below 100%", text),
                   "write it as 2% or 0.02");
}

std::vector<RunResult> run_to_precision(std::vector<RunPlan> plans, const Precision& precision,
                                        const RunnerOptions& options) {
  require_one_count(plans);
  std::vector<RunTally> tallies;
  for (const RunPlan& plan : plans) tallies.emplace_back(plan.scenario);
  std::uint32_t count = std::max(plans.front().scenario.replications,
                                 std::min(kFewestReplications, precision.most_replications));
  while (true) {
    for (RunPlan& plan : plans) plan.scenario.replications = count;
    std::vector<RunResult> runs = run_further(plans, tallies, options);
    double widest = 0;
    for (const RunResult& run : runs) widest = std::max(widest, widest_interval(run).share);
    if (widest > precision.share && count < precision.most_replications) {
      count = next_count(count, widest, precision);
      continue;
    }
    for (RunResult& run : runs) {
      if (auto warning = judge_precision(run, precision)) {
        run.warnings.insert(run.warnings.begin(), std::move(*warning));
      }
    }
    return runs;
  }
}

}  // namespace brokersim
