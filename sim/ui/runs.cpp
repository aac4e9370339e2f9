#include "sim/ui/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "sim/experiment/runner.hpp"
#include "sim/playback/frames.hpp"
#include "sim/results/stored_summary.hpp"
#include "sim/terminal/answer.hpp"
#include "sim/terminal/headlines.hpp"
#include "sim/ui/failure.hpp"

namespace brokersim::ui {
namespace {

constexpr std::size_t kMostRuns = 32;
constexpr std::size_t kMostSeriesOfParts = 60;

/// Enough of each run to compare it, and to choose headlines.
std::vector<RunResult> runs_from(const Json& entries, const std::vector<RunPlan>& plans) {
  std::vector<RunResult> runs;
  for (const Json& entry : entries) {
    std::vector<Metric> metrics;
    for (const auto& [name, figure] : entry.at("metrics").get_ref<const Json::object_t&>()) {
      Metric& metric = metrics.emplace_back(metric_from(figure));
      metric.name = name;
      // The ends of two ranges are no pair.
      metric.alternatives.clear();
    }
    runs.push_back({.plan = plans.at(runs.size()), .metrics = Metrics(std::move(metrics))});
  }
  return runs;
}

Json headlines_of(const std::vector<RunResult>& runs) {
  Json headlines = Json::array();
  for (const auto& [label, metric, is_outcome] : choose_headlines(runs))
    headlines.push_back({{"metric", metric}, {"label", label}, {"is_outcome", is_outcome}});
  return headlines;
}

/// Makes runs in two stages, so that a slow one has first figures to show. The second stage goes on
/// from the first, and gives what `brokersim run` would.
class StagedRuns {
 public:
  explicit StagedRuns(Call& call) {
    const Json& specs = call["runs"];
    if (!specs.is_array() || specs.empty() || specs.size() > kMostRuns)
      throw Failure("refused",
                    fmt::format("The page compares from 1 to {} runs at once.", kMostRuns));
    for (const Json& spec : specs) {
      Scenario& scenario = plans_.emplace_back(call.plan_of(spec)).scenario;
      scenario.sample_interval =
          std::max<Duration>(scenario.sample_interval, (scenario.duration / kMostChartPoints) + 1);
      // The files that it names may have changed since it was kept.
      const std::string stamp = call.take_stamp();
      Json& kept = kept_.emplace_back(Call::next_kept());
      if (!kept.is_null() && kept.at("stamp") == stamp) continue;
      kept = {{"stamp", stamp}};
      missing_.push_back(plans_.size() - 1);
      tallies_.emplace_back(scenario);
    }
  }

  Json results() && {
    const std::uint32_t all = plans_.front().scenario.replications;
    const std::uint32_t first = std::max(2U, std::thread::hardware_concurrency());
    const bool has_stages =
        !missing_.empty() && first < all &&
        std::ranges::all_of(
            plans_,
            [&](const RunPlan& plan) {
              return plan.scenario.replications == all && plan.alternatives.empty();
            });
    const double early_share = has_stages ? static_cast<double>(first) / all : 0;
    if (has_stages) {
      run("early", first, 0, early_share);
      if (std::ranges::all_of(kept_, [](const Json& kept) { return kept.contains("early"); }))
        Call::tell("early", results_of("early", first));
    }
    if (!missing_.empty()) run("final", 0, early_share, 1);
    for (const std::size_t index : missing_)
      Call::tell(fmt::format("keep {}", index), kept_[index]);
    return results_of("final", all);
  }

 private:
  /// With 0 replications, each plan has its own number.
  void run(const char* stage, std::uint32_t replications, double from_share, double to_share) {
    std::vector<RunPlan> plans;
    for (const std::size_t index : missing_) {
      plans.push_back(plans_[index]);
      if (replications > 0) plans.back().scenario.replications = replications;
    }
    const auto tell = Call::progress();
    const auto on_progress = [&](double share) {
      tell(from_share + (share * (to_share - from_share)));
    };
    const std::vector<RunResult> runs = run_further(plans, tallies_, {.on_progress = on_progress});
    for (std::size_t i = 0; i < runs.size(); ++i) {
      Json entry = summary_entry(runs[i]);
      // A list is read back at once, where an ordered object would search its keys for each new
      // one.
      Json metrics = Json::array();
      for (auto& [name, figure] : entry.at("metrics").get_ref<Json::object_t&>())
        metrics.push_back(Json::array({name, std::move(figure)}));
      entry.erase("metrics");
      kept_[missing_[i]][stage] = {{"entry", std::move(entry)},
                                   {"metrics", std::move(metrics)},
                                   {"series", series_json(runs[i].time_series)}};
    }
  }

  Json results_of(const char* stage, std::uint32_t replications) {
    Json entries = Json::array();
    Json series = Json::array();
    for (const Json& kept : kept_) {
      Json::object_t metrics;
      metrics.reserve(kept.at(stage).at("metrics").size());
      for (const Json& pair : kept.at(stage).at("metrics"))
        metrics.emplace_back(pair[0].get<std::string>(), pair[1]);
      entries.emplace_back(kept.at(stage).at("entry"))["metrics"] = std::move(metrics);
      series.push_back(kept.at(stage).at("series"));
    }
    std::vector<RunResult> runs = runs_from(entries, plans_);
    compare_with_first(runs);
    for (std::size_t i = 1; i < runs.size(); ++i)
      entries[i]["differences"] = json_metrics(runs[i].differences);
    Json summary = summary_heading(runs.size() > 1 ? "compare" : "run", plans_.front().scenario);
    summary["replications"] = replications;
    summary["answer"] =
        answer_of({summary, entries.size(), [&](std::size_t index) { return entries[index]; }});
    summary["runs"] = std::move(entries);
    Json results{{"headlines", headlines_of(runs)}, {"series", nullptr}, {"summary", nullptr}};
    results["series"] = std::move(series);
    results["summary"] = std::move(summary);
    return results;
  }

  std::vector<RunPlan> plans_;
  /// For each plan: the stamp of its files, and each stage's entry, metrics and series.
  std::vector<Json> kept_;
  std::vector<std::size_t> missing_;
  std::vector<RunTally> tallies_;
};

}  // namespace

Json results_of_runs(Call& call) { return StagedRuns(call).results(); }

Json series_json(const std::vector<Curve>& curves) {
  std::vector<std::pair<double, const Curve*>> ranked;
  std::size_t most = kMostSeriesOfParts;
  for (const Curve& curve : curves) {
    const bool is_total = curve.name.starts_with("total.");
    double peak = is_total ? HUGE_VAL : 0;
    for (const Estimate& estimate : curve.estimates) peak = std::fmax(peak, estimate.value);
    ranked.emplace_back(-peak, &curve);
    most += is_total ? 1 : 0;
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most));
  std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.second; });
  Json series = Json::object();
  for (const auto& [peak, curve] : ranked) {
    Json values = Json::array();
    Json intervals = Json::array();
    for (const auto& [value, ci95] : curve->estimates) {
      values.push_back(playback::short_number(value));
      intervals.push_back(playback::short_number(ci95));
    }
    series[curve->name] = {{"value", std::move(values)}, {"ci95", std::move(intervals)}};
  }
  return {{"times_s", curves.empty() ? std::vector<double>() : curves.front().points},
          {"series", std::move(series)}};
}

Json headlines_json(const Json& entries, const std::vector<RunPlan>& plans) {
  return headlines_of(runs_from(entries, plans));
}

}  // namespace brokersim::ui
