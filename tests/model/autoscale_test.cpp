#include <tuple>

#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

// Nothing is completed, so the metric stays at the number of messages until a purge.
constexpr std::string_view kStuckBacklog = R"(
  duration: 1h
  queues: {q: {}}
  producers: {p: {routing_key: q, messages: 300}}
  consumers: {c: {queue: q, poll: 1d}}
)";

double instances_after(const std::string& time, const std::string& autoscale,
                       std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), {"duration=" + time, "consumers.c.service=1d",
                                     "consumers.c.autoscale={max: 40, target: 10, metric: total, " +
                                         autoscale + "}"});
  return play(kStuckBacklog, settings)["consumers.c.instances.final"];
}

TEST_CASE("an autoscaler jumps at once, unless it follows Kubernetes' limits on a step") {
  CHECK(instances_after("31s", "") == 30);
  for (const auto& [time, with_behavior, without] :
       {std::tuple("16s", 5, 4), {"31s", 10, 8}, {"46s", 20, 16}, {"61s", 30, 30}}) {
    CHECK(instances_after(time, "behavior: {}") == with_behavior);
    CHECK(instances_after(time, "tolerance: 10%") == without);
  }
}

TEST_CASE("a scaling policy counts the steps of its whole period") {
  const auto up = [](const std::string& rules) { return "behavior: {scaleUp: {" + rules + "}}"; };
  const std::string two_a_minute = up("policies: [{type: Pods, value: 2, periodSeconds: 60}]");
  CHECK(instances_after("74s", two_a_minute) == 3);
  CHECK(instances_after("76s", two_a_minute) == 5);
  CHECK(instances_after("31s", up("selectPolicy: Min")) == 4);
  CHECK(instances_after("10min", up("selectPolicy: Disabled")) == 1);
  CHECK(instances_after("59s", up("stabilizationWindowSeconds: 60")) == 1);
  CHECK(instances_after("61s", up("stabilizationWindowSeconds: 60")) == 5);
}

TEST_CASE("Kubernetes changes nothing within its tolerance") {
  CHECK(instances_after("10min", "behavior: {}", {"consumers.c.count=28"}) == 28);
  CHECK(instances_after("10min", "behavior: {}", {"consumers.c.count=27"}) == 30);
  CHECK(instances_after("10min", "tolerance: 0", {"consumers.c.count=28"}) == 30);
}

TEST_CASE("scaling down waits for its window, and keeps to its policy") {
  const std::vector<std::string> too_many{"consumers.c.count=40", "producers.p.messages=10"};
  const std::string halving =
      "behavior: {scaleDown: {policies: [{type: Percent, value: 50, periodSeconds: 60}]}}";
  CHECK(instances_after("299s", halving, too_many) == 40);
  CHECK(instances_after("359s", halving, too_many) == 20);
  CHECK(instances_after("361s", halving, too_many) == 10);
}

TEST_CASE("between none and one instance, it follows KEDA") {
  CHECK(instances_after("16s", "min: 0, behavior: {}") == 1);
  CHECK(instances_after("31s", "min: 0, behavior: {}") == 5);
  const std::vector<std::string> idle{"consumers.c.count=1", "producers.p.messages=0"};
  CHECK(instances_after("59s", "min: 0, cooldown: 1min, behavior: {}", idle) == 1);
  CHECK(instances_after("61s", "min: 0, cooldown: 1min, behavior: {}", idle) == 0);
}

Outcome run_jobs(const std::string& autoscale, std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(),
                  {"producers.p.messages=7", "consumers.c={queue: q, service: 100s, autoscale: {" +
                                                 autoscale + ", startup: 5s}}"});
  return play(kStuckBacklog, settings);
}

TEST_CASE("each job takes one message, is never stopped, and ends") {
  const Outcome run = run_jobs("jobs: true, max: 3");
  CHECK(run["total.completed"] == 7);
  CHECK(run["queues.q.delivered"] == 7);
  CHECK(run["consumers.c.instances.max"] == 3);
  CHECK(run["consumers.c.instances.final"] == 0);
  // Jobs are launched at 30 s, 150 s and 270 s.
  CHECK(run["total.last_completion_s"] == 375);
  CHECK(run_jobs("jobs: true, min: 2, max: 20")["consumers.c.instances.final"] == 2);
}

TEST_CASE("a job that is down for good is replaced") {
  const Outcome run = run_jobs("jobs: true, max: 3", {"timeline=[{at: 60s, crash: consumers.c}]"});
  CHECK(run["total.completed"] == 7);
  CHECK(run["consumers.c.instances.max"] == 3);
}

TEST_CASE("KEDA's default strategy sets running jobs against the ready messages") {
  const std::vector<std::string> late{"producers.late={routing_key: q, messages: 2, start: 40s}"};
  const auto end = [&](const std::string& how) {
    return run_jobs(how + ", max: 20", late)["total.last_completion_s"];
  };
  CHECK(end("jobs: true") == 165);
  CHECK(end("jobs: accurate") == 165);
  CHECK(end("jobs: true, metric: ready") == 255);
}

}  // namespace
}  // namespace brokersim::testing
