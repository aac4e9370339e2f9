#include <fmt/format.h>

#include <algorithm>

#include "sim/scenario/survey.hpp"
#include "tests/scenario/fixtures.hpp"

namespace brokersim::fixtures {
namespace {

TEST_CASE("A channel's prefetch is refused where RabbitMQ refuses it") {
  for (const char* key :
       {"consumers.c.prefetch_scope=channel", "consumers.c.widen_prefetch=true"}) {
    check_refused({key, "consumers.c.prefetch=1", "queues.q.type=quorum"}, "the quorum queue q");
    check_refused({key, "dispatch=fair", "vhosts={/: {default_queue_type: quorum}}"}, "quorum");
    check_holds(digest(simple({key, "queues.q.type=quorum"}).load().warnings), "no-effect");
  }
}

TEST_CASE("Settings of a client that contradict each other are refused") {
  check_refused({"consumers.c.widen_prefetch=true", "consumers.c.prefetch_scope=consumer"},
                "needs prefetch_scope: channel");
  check_refused({"consumers.c.breaker={share: 5%, pause: 1s}"}, "needs a window");
  check_refused({"consumers.c.ack=auto", "consumers.c.failure.nack_multiple=true"}, "ack: after");
  check_refused({"consumers.c.autoscale={jobs: true, max: 2, cooldown: 1s}"}, "jobs");
  check_refused({"consumers.c.autoscale={jobs: true, max: 2}", "consumers.c.concurrency=2"},
                "jobs");
  check_refused({"producers.p.blocking=true", "producers.p.connection=x"}, "blocking");
  check_refused({"producers.p.rate_limit=0/s"}, "nothing through");
}

TEST_CASE("Load scales rates, phases, messages and the timeline's rates") {
  const Scenario scenario =
      simple({"load=150%", "producers.p.rate=[{for: 1min, rate: 10/s, ramp_to: 30/s}]",
              "producers.batch={routing_key: q, messages: 100}",
              "timeline=[{at: 1s, set: {producers.p.rate: 4/s}}]"})
          .load();
  CHECK(messages_due(scenario.producers[0], kMinute) == 1800);
  CHECK(scenario.producers[1].messages == 150U);
  CHECK(settings_of_kind<setting::Rate>(scenario).front()->value.phases[0].first_rate == 6);

  check_refused({"load=0"}, "above 0");
  check_refused({"load=2", "producers.p.rate=unlimited", "producers.p.confirms={window: 1}"},
                "cannot scale p");
  check_holds(digest(simple({"load=1.3", "producers.p.messages=1"}).load().warnings),
              "rounded-load");
}

TEST_CASE("Load keeps a trace's bursts, lulls and mix") {
  // Two bursts of 500 rows, 30 s apart, in which two keys take turns.
  std::string csv = "time_ms,routing_key\n";
  for (int row = 0; row < 1000; ++row) {
    csv += fmt::format("{},{}\n", row + (row < 500 ? 0 : 30'000), row % 2 == 0 ? "a" : "b");
  }
  Folder folder;
  folder.write("t.csv", csv);
  const double load = GENERATE(0.5, 1.5, 2.0, 3.3);
  const Scenario scenario =
      folder.scenario(fmt::format("load: {}\nproducers: {{p: {{trace: t.csv}}}}", load)).load();
  const Trace& trace = *std::get<Replayed>(scenario.producers[0].schedule).trace;
  const auto rows_before = [&](Duration end) {
    return static_cast<double>(std::ranges::lower_bound(trace.time, end) - trace.time.begin());
  };
  CHECK(rows_before(kMinute) == Approx(1000 * load));
  CHECK(rows_before(500 * kMillisecond) == Approx(500 * load).margin(3));
  CHECK(rows_before(30 * kSecond) == rows_before(500 * kMillisecond));
  CHECK(static_cast<double>(std::ranges::count(trace.routing_key, 0)) ==
        Approx(500 * load).margin(3));
  CHECK(std::ranges::is_sorted(trace.time));
  CHECK(std::ranges::adjacent_find(trace.time) == trace.time.end());
}

}  // namespace
}  // namespace brokersim::fixtures
