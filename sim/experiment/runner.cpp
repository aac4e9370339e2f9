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

#include "sim/experiment/run_tally.hpp"
#include "sim/metrics/limit_exceeded.hpp"

namespace brokersim {
namespace {

/// A replication, or the limit that ended it.
using Ending = std::variant<Replication, LimitExceeded>;

struct RunUnderWay {
  /// It goes on from `earlier`, unless that is null.
  RunUnderWay(std::size_t number, RunPlan planned, RunTally* earlier)
      : index(number),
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

  const std::size_t index;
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
      if (started_ == plans_.count) return std::nullopt;
      current_ = std::make_shared<RunUnderWay>(started_, plans_.at(started_),
                                               tallies_.empty() ? nullptr : &tallies_[started_]);
      ++started_;
    }
    return Assignment{current_, current_->handed_out++};
  }

  void carry_out(const Assignment& assignment) {
    RunUnderWay& run = *assignment.run;
    const double weight = 1 / (static_cast<double>(plans_.count) * run.to_play);
    if (run.hit_limit) {
      report(weight);
      return;
    }
    std::optional<RunResult> result =
        run.add(assignment.replication, play(run.plan, assignment.replication, weight));
    if (!result) return;
    if (!result->error.empty() && !options_.outlasts_limits) {
      throw LimitExceeded(run.plan.name + ": " + result->error);
    }
    const std::scoped_lock lock(finishing_);
    finished_(run.index, std::move(*result));
  }

  Ending play(const RunPlan& plan, std::uint32_t replication, double weight) {
    try {
      return replicate(plan.scenario, replication,
                       {.on_progress = [&](double share) { report(share * weight); }});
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
  std::shared_ptr<RunUnderWay> current_;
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
