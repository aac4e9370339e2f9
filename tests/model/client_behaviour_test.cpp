#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

// Twelve messages are ready in `q` at time zero; tests say what the consumer does with them.
constexpr std::string_view kTwelveTasks = R"(
  duration: 100s
  queues: {q: {}, other: {}}
  producers: {p: {routing_key: q, messages: 12}}
  consumers: {c: {queue: q}}
)";

Outcome work_off(const std::string& consumer, std::vector<std::string> settings = {}) {
  const std::string queue = contains(consumer, "queue:") ? "" : "queue: q, ";
  settings.insert(settings.begin(), "consumers.c={" + queue + consumer + "}");
  return play(kTwelveTasks, settings);
}

TEST_CASE("a channel's prefetch is shared by its queues") {
  const std::string consumer = "queue: [q, other], prefetch: 3, service: 1s, prefetch_scope: ";
  const std::vector<std::string> both{"producers.p.routing_key={cycle: [q, other]}"};
  CHECK(work_off(consumer + "consumer", both)["consumers.c.buffered.max"] == 5);
  CHECK(work_off(consumer + "channel", both)["consumers.c.buffered.max"] == 2);
}

TEST_CASE("a widened prefetch narrows again when the held deliveries fall due") {
  const Outcome run =
      work_off("prefetch: 2, widen_prefetch: true, service: 1s",
               {"producers.p.due_in=10s",
                "producers.late={routing_key: q, messages: 30, start: 30s}", "warmup=29s"});
  CHECK(run["queues.q.unacked.max"] == 2);
  const auto held = [](const char* consumer, const char* producer) {
    return work_off(consumer, {producer})["queues.q.unacked.max"];
  };
  CHECK(held("prefetch: 2, widen_prefetch: true", "producers.p.due_in=10s") == 12);
  CHECK(held("prefetch: 2, widen_prefetch: true", "producers.p.hold=10s") == 12);
  CHECK(held("prefetch: 2, widen_prefetch: true", "producers.p.rate_limit=1/s") == 2);
  CHECK(held("prefetch: 2, prefetch_scope: channel", "producers.p.due_in=10s") == 2);
}

TEST_CASE("a due time does not start again with each delivery, as a hold does") {
  const std::string crash = "timeline=[{at: 6s, crash: consumers.c, for: 1s}]";
  CHECK(work_off("", {crash, "producers.p.due_in=10s"})["total.last_completion_s"] == 10);
  CHECK(work_off("", {crash, "producers.p.hold=10s"})["total.last_completion_s"] == 17);
}

TEST_CASE("a child is due so long after it is published") {
  const Outcome run = work_off("service: 1s, publishes: [{routing_key: other, due_in: 5s}]",
                               {"consumers.d={queue: other}"});
  CHECK(run["total.last_completion_s"] == 17);
}

TEST_CASE("a rate limit holds for each instance and class, and saves nothing up") {
  const std::string limit = "producers.p.rate_limit=30/min";
  CHECK(work_off("", {limit})["total.last_completion_s"] == 22);
  CHECK(work_off("count: 2", {limit})["total.last_completion_s"] == 10);
  CHECK(work_off("", {limit, "producers.p.start=50s"})["total.last_completion_s"] == 72);
  CHECK(work_off("", {limit, "producers.p.due_in=5s"})["total.last_completion_s"] == 27);
  CHECK(work_off("", {limit, "producers.r={routing_key: q, messages: 12, rate_limit: 30/min}"})
            ["total.last_completion_s"] == 22);
}

TEST_CASE("workers take a listed queue's deliveries before those of later queues") {
  const std::string urgent =
      "producers.urgent={routing_key: other, messages: 3, start: 2500ms, rate: 1/2s, "
      "arrivals: constant}";
  const std::string consumer = "queue: [other, q], service: 1s, queue_order: ";
  const Outcome listed = work_off(consumer + "listed", {urgent});
  CHECK(listed["producers.urgent.latency_ms.max"] == 1500);
  CHECK(listed["total.out_of_order"] == 0);
  CHECK(work_off(consumer + "turns", {urgent})["producers.urgent.latency_ms.max"] == 10500);
}

TEST_CASE("a stopping consumer returns its buffer, drains it, or keeps its subscription") {
  const auto stop = [](const std::string& how) {
    return work_off("prefetch: 5, service: 1s, stop: 2500ms, on_stop: " + how,
                    {"network.latency=1ms"});
  };
  CHECK(stop("return")["total.completed"] == 3);
  CHECK(stop("return")["queues.q.delivered"] == 7);
  CHECK(stop("drain")["total.completed"] == 7);
  CHECK(stop("drain")["queues.q.delivered"] == 7);
  CHECK(stop("drain, grace: 2s")["total.completed"] == 4);
  // Its last ack makes room for one more delivery.
  CHECK(stop("finish")["total.completed"] == 3);
  CHECK(stop("finish")["queues.q.delivered"] == 8);
}

TEST_CASE("draining waits for deliveries that are on their way, and starts a part of a batch") {
  const std::vector<std::string> far{"network.latency=1s"};
  CHECK(work_off("ack: auto, stop: 1500ms, on_stop: drain", far)["total.completed"] == 12);
  CHECK(work_off("ack: auto, stop: 1500ms", far)["total.lost"] == 12);
  CHECK(work_off("batch: {size: 5}, stop: 5s, on_stop: drain")["total.completed"] == 12);
}

TEST_CASE("a breaker pauses after failures in a row, and after one more if it has not recovered") {
  const std::string consumer = "prefetch: 1, service: 1s, breaker: {failures: 3, pause: 10s}";
  const Outcome run =
      work_off(consumer, {"timeline=[{at: 0s, for: 20s, set: {consumers.c.failure.chance: 1}}]"});
  CHECK(run["consumers.c.failed"] == 4);
  CHECK(run["consumers.c.breaker_trips"] == 2);
  CHECK(run["total.last_completion_s"] == 3 + 10 + 1 + 10 + 12);
}

TEST_CASE("a breaker with a window needs enough handlings in it, and their share of failures") {
  const auto trips = [](const std::string& breaker) {
    return work_off(
        "prefetch: 1, service: 1s, on_failure: discard, breaker: {pause: 200s, " + breaker + "}",
        {"timeline=[{at: 6500ms, set: {consumers.c.failure.chance: 1}}]"});
  };
  CHECK(trips("window: 1min, share: 25%")["consumers.c.failed"] == 2);
  CHECK(trips("window: 1min, share: 25%, handlings: 11")["consumers.c.failed"] == 5);
  CHECK(trips("window: 1min, share: 60%")["consumers.c.breaker_trips"] == 0);
  CHECK(trips("window: 3s, failures: 4")["consumers.c.breaker_trips"] == 0);
}

TEST_CASE("a second ack closes the channel, and what was unacked comes again") {
  const Outcome run = work_off("prefetch: 3, service: 1s, failure: {double_ack: 1}");
  CHECK(run.warns("channel-closed", "consumers.c"));
  CHECK(run["total.completed"] == 12);
  CHECK(run["total.duplicates"] > 0);
  CHECK(work_off("ack: auto, service: 1s, failure: {double_ack: 1}")["total.lost"] == 10);
}

TEST_CASE("a nack with multiple takes along what other workers are handling") {
  const std::vector<std::string> slow_then_bad{
      "producers.p={routing_key: q, messages: 2, work: 5s}",
      "producers.bad={routing_key: q, messages: 1, start: 1s, poison: 1}"};
  const std::string consumer = "concurrency: 3, on_failure: reject, failure: {nack_multiple: ";
  const Outcome wrong = work_off(consumer + "true}", slow_then_bad);
  CHECK(wrong["queues.q.acked"] == 0);
  CHECK(wrong.warns("channel-closed", "consumers.c"));
  CHECK(work_off(consumer + "false}", slow_then_bad)["queues.q.acked"] == 2);
}

TEST_CASE("a retry with a countdown waits in a consumer, and survives its crash") {
  const Outcome run =
      work_off("retry: {attempts: 2, delay: 10s, via: {using: due_in}}",
               {"timeline=[{at: 0s, for: 1s, set: {consumers.c.failure.chance: 1}}, "
                "{at: 5s, crash: consumers.c, for: 1s}]"});
  CHECK(run["total.completed"] == 12);
  CHECK(run["total.last_completion_s"] == 10);
  CHECK(run["queues.q.redelivered"] == 12);
}

TEST_CASE("pauses follow their list or their cap, and local retries precede each republishing") {
  const auto heal_at = [](const std::string& retry, const std::string& time) {
    return work_off("retry: " + retry,
                    {"producers.p.messages=1", "timeline=[{at: 0s, for: " + time +
                                                   ", set: {consumers.c.failure.chance: 1}}]"});
  };
  CHECK(heal_at("{attempts: 9, delay: [1s, 5s]}", "7s")["total.last_completion_s"] == 11);
  CHECK(heal_at("{attempts: 9, delay: 1s, factor: 10, max_delay: 20s}",
                "12s")["total.last_completion_s"] == 31);
  const Outcome both = heal_at(
      "{attempts: 3, delay: 10s, via: {using: due_in}, local: {attempts: 2, delay: 1s}}", "15s");
  CHECK(both["consumers.c.failed"] == 4);
  CHECK(both["total.last_completion_s"] == 22);
}

TEST_CASE("a redelivery can fail unhandled, and go to a key that names its queue and attempt") {
  const Outcome run = work_off(
      "prefetch: 2, service: 1s, on_redelivery: fail, "
      "retry: {attempts: 2, via: {routing_key: 'wait_{queue}_{attempt}'}}",
      {"queues.wait_q_1={}", "timeline=[{at: 500ms, crash: consumers.c, for: 500ms}]"});
  CHECK(run["queues.wait_q_1.enqueued"] == 2);
  CHECK(run["total.last_completion_s"] == 11);
}

TEST_CASE("a blocking producer is cut off in a lull, and only confirms save its next message") {
  const auto arrived = [](const std::string& producer) {
    return work_off("", {"producers.p={routing_key: q, messages: 3, arrivals: constant, "
                         "heartbeat: 2s, blocking: true, " +
                         producer + "}"})["total.completed"];
  };
  CHECK(arrived("rate: 1/3s") == 3);
  CHECK(arrived("rate: 1/20s") == 1);
  CHECK(arrived("rate: 1/20s, confirms: {retries: 1}") == 3);
}

}  // namespace
}  // namespace brokersim::testing
