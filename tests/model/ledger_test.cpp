#include "sim/metrics/ledger.hpp"

#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "engine/broker.hpp"
#include "sim/metrics/limit_exceeded.hpp"
#include "sim/metrics/report.hpp"
#include "sim/model/replication.hpp"
#include "tests/model/scenario_dice.hpp"
#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

int random_scenario_count() {
  const char* wanted = std::getenv("BROKERSIM_RANDOM_SCENARIOS");
  return wanted != nullptr ? std::stoi(wanted) : 300;
}

/// Counts jobs and their fates a second time, from the steps of each message.
class StepCounter {
 public:
  void add(const Step& step) {
    ++steps_[std::string(step.what)];
    const bool is_failure = step.what == "discarded" || step.what == "lost";
    if (!step.child_of.empty()) {
      // A parent may make the same child again, so children cannot be told apart.
      if (is_failure || step.what == "completed" || step.what == "unroutable") ++ended_children_;
      children_ = true;
      return;
    }
    auto& queues = jobs_[{std::string(step.producer), step.producer_instance, step.sequence}];
    if (step.queue.empty()) return;
    JobSteps& job = queues[std::string(step.queue)];
    if (step.what == "enqueued") ++job.copies;
    if (step.what == "acked" || step.what == "expired" || step.what == "rejected" ||
        step.what == "purged" || step.what == "deleted" || step.what == "over-delivery-limit" ||
        step.what == "dropped") {
      job.copies = std::max(job.copies - 1, 0);
    }
    if (is_failure && (job.copies > 0 || ++job.failures > 1)) {
      FAIL(step.producer << " " << step.sequence << " fails twice or while held in " << step.queue);
    }
  }

  [[nodiscard]] double count(const std::string& what) const {
    return steps_.contains(what) ? steps_.at(what) : 0;
  }
  [[nodiscard]] bool saw_children() const { return children_; }

  /// A message has a job in each queue that it reached, or else one fate of its own. So may a copy
  /// that a consumer publishes.
  [[nodiscard]] double most_fates_of_parents() const {
    std::size_t jobs = 0;
    for (const auto& [message, queues] : jobs_) jobs += std::max<std::size_t>(queues.size(), 1);
    return static_cast<double>(jobs) + count("republished") + count("parked");
  }
  [[nodiscard]] double ended_children() const { return ended_children_; }

 private:
  struct JobSteps {
    int copies = 0;
    int failures = 0;
  };

  std::map<std::string, double> steps_;
  std::map<std::tuple<std::string, std::uint32_t, std::uint64_t>, std::map<std::string, JobSteps>>
      jobs_;
  double ended_children_ = 0;
  bool children_ = false;
};

using Figures = std::map<std::string, double>;

/// A run ends with the ledger's audit of the broker and the consumers, which throws.
Figures audited_figures(const std::string& yaml, const StepListener& on_step) {
  const Replication run = replicate(scenario_from(yaml).load(), 0, {.on_step = on_step});
  Figures figures;
  for (const Figure& figure : report(run.windows.front())) figures[figure.name] = figure.value;
  return figures;
}

double ended_jobs(const Figures& run) {
  return run.at("total.completed") + run.at("total.lost") + run.at("total.discarded") +
         run.at("total.unroutable");
}

TEST_CASE("the ledger balances in random scenarios") {
  const int seed = GENERATE(range(0, random_scenario_count()));
  const bool multiplies = seed % 2 == 1;
  const std::string yaml = ScenarioDice(seed, multiplies).scenario();
  INFO("seed " << seed << "\n" << yaml);

  // Tracing leaves the fast paths, so the scenarios that need no second count go without it.
  StepCounter steps;
  const Figures run = audited_figures(
      yaml, multiplies ? StepListener([&](const Step& step) { steps.add(step); }) : nullptr);

  const double fates = ended_jobs(run) + run.at("total.unfinished");
  if (multiplies) {
    CHECK(fates >= run.at("total.generated"));
    CHECK(ended_jobs(run) - steps.ended_children() <= steps.most_fates_of_parents());
    if (!steps.saw_children()) CHECK(fates <= steps.most_fates_of_parents());
    for (const std::string fate : {"completed", "lost", "discarded", "unroutable"}) {
      CHECK(run.at("total." + fate) == steps.count(fate));
    }
  } else {
    CHECK(fates == run.at("total.generated"));
  }
  for (const auto& [name, value] : run) {
    if (value < 0 || (contains(name, "share") && value > 1)) FAIL(name << " is " << value);
  }
}

/// A queue that passes its dead letters to another, in one of the ways that make no second copy.
std::string dead_lettering_queue(Random& random, const std::string& target) {
  const std::string onwards = "x-dead-letter-exchange: '', x-dead-letter-routing-key: " + target;
  const std::vector<std::string> choices{
      "x-queue-type: quorum, x-message-ttl: 1s, x-overflow: reject-publish, "
      "x-dead-letter-strategy: at-least-once, " +
          onwards,
      "x-queue-type: quorum, x-message-ttl: 5min, " + onwards,
      "x-max-length: 2, " + onwards,
      "x-max-length: 2, x-overflow: reject-publish-dlx, x-message-ttl: 4min",
      "x-max-length: 0, x-overflow: reject-publish-dlx",
      "x-max-length: 1, x-overflow: reject-publish"};
  return fmt::format("{{arguments: {{{}}}}}",
                     choices[random.chance(0.3) ? 0 : random.below(choices.size())]);
}

TEST_CASE("a message that is only passed on has one fate, and none while a queue holds it") {
  const int seed = GENERATE(range(0, random_scenario_count() / 2));
  Random random{RandomKey(seed)};
  std::string yaml = "duration: 20min\nqueues:\n";
  for (const auto& [queue, target] : {std::pair("a", "b"), {"b", "c"}, {"c", "nowhere"}}) {
    yaml += fmt::format("  {}: {}\n", queue, dead_lettering_queue(random, target));
  }
  yaml += "producers: {p: {routing_key: a, rate: 1/min, messages: 6}}\n";
  if (random.chance(0.3))
    yaml +=
        "consumers: {w: {queue: b, start: 10min, failure: {chance: 50%}, on_failure: reject}}\n";
  if (random.chance(0.5))
    yaml += fmt::format("timeline: [{{at: 8min, delete: queues.{}}}]\n", "abc"[random.below(3)]);
  INFO("seed " << seed << "\n" << yaml);

  std::set<std::uint64_t> discarded;
  const Figures run = audited_figures(yaml, [&](const Step& step) {
    if (discarded.contains(step.sequence))
      FAIL(step.sequence << " is discarded, then " << step.what);
    if (step.what == "discarded") discarded.insert(step.sequence);
  });
  CHECK(ended_jobs(run) + run.at("total.unfinished") == run.at("total.generated"));
}

struct Indifferent final : Ledger::Listener {
  void ended_badly(Body /*body*/, QueueId /*queue*/, Fate /*fate*/) override {}
};

TEST_CASE("the audit notices a copy that the broker does not have") {
  engine::Outbox outbox;
  engine::Observer observer;
  const engine::Broker broker(outbox, observer);
  Indifferent listener;
  Ledger ledger(listener, 10);
  const Body body = ledger.create(0, 0, 0);
  CHECK_NOTHROW(ledger.audit(broker, 0));
  CHECK_THROWS_AS(ledger.audit(broker, 1), std::logic_error);
  ledger.copy_entered(body, QueueId{0});
  CHECK_THROWS_AS(ledger.audit(broker, 0), std::logic_error);
}

TEST_CASE("a count of copies is refused before it wraps round") {
  Indifferent listener;
  Ledger ledger(listener, 1'000'000);
  const Body body = ledger.create(0, 0, 0);
  for (int copy = 0; copy < 65'535; ++copy) ledger.copy_entered(body, QueueId{0});
  CHECK_THROWS_AS(ledger.copy_entered(body, QueueId{0}), LimitExceeded);
}

}  // namespace
}  // namespace brokersim::testing
