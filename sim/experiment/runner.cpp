#include "sim/experiment/runner.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <thread>
#include <utility>
#include <variant>

#include "sim/experiment/ranges.hpp"
#include "sim/experiment/run_tally.hpp"
#include "sim/metrics/limit_exceeded.hpp"

namespace brokersim {
namespace {

/// A replication, or the limit that ended it.
using Ending = std::variant<Replication, LimitExceeded>;

/// Gathers the runs of one plan: number 0 is its best guess, and the others are its alternatives.
struct PlanUnderWay {
  PlanUnderWay(std::size_t number, std::size_t alternative_count)
      : index(number), runs(alternative_count + 1), alternatives(alternative_count) {}

  /// Returns the result once the last run is in.
  std::optional<RunResult> add(std::size_t number, RunResult run) {
    const std::scoped_lock lock(mutex);
    if (number == 0) {
      guess = std::move(run);
    } else {
      run.time_series = run.latency_by_percentile = run.busy_share_by_instance = {};
      alternatives[number - 1] = std::move(run);
    }
    if (++finished < runs) return std::nullopt;
    add_ranges(guess, alternatives);
    return std::move(guess);
  }

  const std::size_t index;
  const std::size_t runs;

  /// Guards all that follows.
  std::mutex mutex;
  std::size_t finished = 0;
  RunResult guess;
  std::vector<RunResult> alternatives;
};

struct RunUnderWay {
  /// It goes on from `earlier`, unless that is null.
  RunUnderWay(std::shared_ptr<PlanUnderWay> of, std::size_t place, RunPlan planned,
              RunTally* earlier)
      : whole(std::move(of)),
        place_in_plan(place),
        plan(std::move(planned)),
        tally(earlier != nullptr ? *earlier : own_tally.emplace(plan.scenario)),
        handed_out(tally.replications()),
        to_play(plan.scenario.replications - handed_out) {}

  /// Returns the result once the last replication is in, or the first that hit a limit.
  std::optional<RunResult> add(std::uint32_t number, Ending ending) {
    const std::scoped_lock lock(mutex);
    if (hit_limit) return std::nullopt;
    early.emplace(number, std::move(ending));
    while (const auto next = early.extract(tally.replications())) {
      if (const auto* limit = std::get_if<LimitExceeded>(&next.mapped())) {
        hit_limit = true;
        return RunResult{.plan = plan, .error = limit->what()};
      }
      tally.add(std::get<Replication>(next.mapped()));
    }
    if (tally.replications() < plan.scenario.replications) return std::nullopt;
    return tally.finish(plan);
  }

  const std::shared_ptr<PlanUnderWay> whole;
  const std::size_t place_in_plan;
  const RunPlan plan;
  std::optional<RunTally> own_tally;
  RunTally& tally;
  std::uint32_t handed_out;
  const std::uint32_t to_play;
  std::atomic<bool> hit_limit = false;

  /// Guards the tally and `early`.
  std::mutex mutex;
  /// Finished, and waiting for one with a lower number.
  std::map<std::uint32_t, Ending> early;
};

class Runner {
 public:
  Runner(const PlanList& plans, const std::function<void(std::size_t, RunResult)>& finished,
         const RunnerOptions& options, std::span<RunTally> tallies = {})
      : plans_(plans), finished_(finished), options_(options), tallies_(tallies) {}

  void run() {
    const unsigned jobs = options_.jobs > 0 ? options_.jobs : std::thread::hardware_concurrency();
    std::vector<std::thread> others;
    for (unsigned i = 1; i < jobs; ++i) others.emplace_back([this] { work(); });
    work();
    for (std::thread& other : others) other.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Assignment {
    std::shared_ptr<RunUnderWay> run;
    std::uint32_t replication = 0;
  };

  void work() {
    try {
      while (const std::optional<Assignment> next = take_assignment()) carry_out(*next);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::optional<Assignment> take_assignment() {
    const std::scoped_lock lock(planning_);
    if (has_failed_) return std::nullopt;
    if (!current_ || current_->handed_out == current_->plan.scenario.replications) {
      if (current_ && current_->place_in_plan + 1 < current_->whole->runs) {
        start_next_alternative();
      } else if (started_ < plans_.count) {
        start_next_plan();
      } else {
        return std::nullopt;
      }
    }
    return Assignment{current_, current_->handed_out++};
  }

  void start_next_plan() {
    RunPlan plan = plans_.at(started_);
    auto whole = std::make_shared<PlanUnderWay>(started_, plan.alternatives.size());
    current_ = guess_ = std::make_shared<RunUnderWay>(
        std::move(whole), 0, std::move(plan), tallies_.empty() ? nullptr : &tallies_[started_]);
    ++started_;
  }

  void start_next_alternative() {
    const std::size_t place = current_->place_in_plan + 1;
    RunPlan plan{.name = guess_->plan.name, .scenario = guess_->plan.alternatives[place - 1]};
    plan.scenario.seed = guess_->plan.scenario.seed;
    plan.scenario.replications = guess_->plan.scenario.replications;
    current_ = std::make_shared<RunUnderWay>(guess_->whole, place, std::move(plan), nullptr);
  }

  void carry_out(const Assignment& assignment) {
    RunUnderWay& run = *assignment.run;
    const double weight = 1 / (static_cast<double>(plans_.count * run.whole->runs) * run.to_play);
    if (run.hit_limit) {
      report(weight);
      return;
    }
    std::optional<RunResult> result =
        run.add(assignment.replication, play(run.plan, assignment.replication, weight));
    if (!result) return;
    if (!result->error.empty() && !options_.outlasts_limits && run.place_in_plan == 0) {
      throw LimitExceeded(run.plan.name + ": " + result->error);
    }
    result = run.whole->add(run.place_in_plan, std::move(*result));
    if (!result) return;
    const std::scoped_lock lock(finishing_);
    finished_(run.whole->index, std::move(*result));
  }

  Ending play(const RunPlan& plan, std::uint32_t replication, double weight) {
    try {
      return replicate(plan.scenario, replication,
                       {.on_progress = [&](double share) { report(share * weight); },
                        .series = options_.wants_series ? SeriesWanted::all : SeriesWanted::none});
    } catch (const LimitExceeded& limit) {
      return limit;
    }
  }

  /// Comes after every sample of every thread, so it never waits for another.
  void report(double further_share) {
    if (has_failed_) throw std::runtime_error("another replication failed");
    if (!options_.on_progress) return;
    done_ += further_share;
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (lock) options_.on_progress(std::min(done_.load(), 1.0));
  }

  const PlanList& plans_;
  const std::function<void(std::size_t, RunResult)>& finished_;
  const RunnerOptions& options_;
  /// One for each plan, or none if the runs start afresh.
  std::span<RunTally> tallies_;

  std::mutex planning_, finishing_, reporting_;
  /// The run whose replications are being handed out, and the first run of its plan.
  std::shared_ptr<RunUnderWay> current_, guess_;
  std::size_t started_ = 0;
  std::atomic<double> done_ = 0;
  std::atomic<bool> has_failed_ = false;
  /// The first one.
  std::exception_ptr failure_;
};

std::vector<RunResult> collect_results(const std::vector<RunPlan>& plans,
                                       std::span<RunTally> tallies, const RunnerOptions& options) {
  std::vector<RunResult> results(plans.size());
  Runner(
      {plans.size(), [&](std::size_t index) { return plans[index]; }},
      [&](std::size_t index, RunResult result) { results[index] = std::move(result); }, options,
      tallies)
      .run();
  return results;
}

}  // namespace

void run_each(const PlanList& plans, const std::function<void(std::size_t, RunResult)>& finished,
              const RunnerOptions& options) {
  Runner(plans, finished, options).run();
}

std::vector<RunResult> run_all(const std::vector<RunPlan>& plans, const RunnerOptions& options) {
  return collect_results(plans, {}, options);
}

std::vector<RunResult> run_further(const std::vector<RunPlan>& plans,
                                   std::vector<RunTally>& tallies, const RunnerOptions& options) {
  return collect_results(plans, tallies, options);
}

}  // namespace brokersim
