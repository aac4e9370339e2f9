#include <fmt/format.h>

#include "sim/kernel/random.hpp"
#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

TEST_CASE("a share set against a count is a share of the messages generated") {
  const int seed = GENERATE(range(0, 20));
  Random random{RandomKey(seed)};
  // Every message of `bad` is discarded, and it sends that percentage of them all.
  const std::uint64_t percent = 1 + random.below(98);
  const std::string yaml = fmt::format(R"(
    duration: 4s
    warmup: {2}s
    replications: 2
    queues: {{q: {{}}}}
    producers:
      good: {{routing_key: q, rate: {1}/s, arrivals: constant}}
      bad.ones: {{routing_key: q, rate: {0}/s, arrivals: constant, poison: 100%}}
    consumers: {{c: {{queue: q, on_failure: reject}}}}
    expect:
      - total.discarded == {0}%
      - queues.q.rejected == {0}%
      - total.completed == {1}%
      - producers.bad.ones.discarded == 100%
      - producers.bad.ones.generated == {0}%
      - queues.q.ready.max < 1%
      - consumers.c.busy_share < 1%
      - {{that: total.discarded == {0}%, from: 3s, in: each}}
      - total.discarded < {0}%)",
                                       percent, 100 - percent, random.below(3));
  INFO(yaml);
  const auto checks = play(yaml).run.expectations;
  for (const auto& checked : checks) {
    INFO(checked.expectation.text << ": " << checked.value << " against " << checked.bound);
    CHECK(checked.holds == (&checked != &checks.back()));
  }
}

TEST_CASE("a slot that is still held after a cut in capacity counts as present") {
  const Outcome run = play(R"(
    duration: 10s
    resources: {db: {capacity: 10}}
    queues: {q: {}}
    producers: {p: {routing_key: q, messages: 10}}
    consumers: {c: {queue: q, concurrency: 10, service: 9s, uses: db}}
    timeline: [{at: 1s, set: {resources.db.capacity: 1}}])");
  CHECK(run["resources.db.busy_share"] == Approx(90.0 / 91));
}

}  // namespace
}  // namespace brokersim::testing
