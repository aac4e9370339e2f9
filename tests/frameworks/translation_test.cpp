#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/scenario/fixtures.hpp"

namespace brokersim {
namespace {

using fixtures::digest;
using fixtures::file_of;

/// The consumer c on the queue q. Its framework is on line 6, and `more` begins on line 7.
ScenarioFile with_framework(const std::string& framework, const std::string& more = "") {
  return file_of(
      "producers: {p: {routing_key: q, rate: 1/s}}\nconsumers:\n  c:\n    queue: q\n"
      "    framework: " +
      framework + "\n" + more);
}

ScenarioFile changed(const ScenarioFile& file, const std::vector<std::string>& changes) {
  return file.with(parse_overrides(changes, "--set"));
}

void check_becomes(const ScenarioFile& file, const std::vector<std::string>& lines) {
  CHECK_NOTHROW(file.load());
  for (const std::string& line : lines) check_holds(file.translation(), line + "\n");
}

std::string refusal(const ScenarioFile& file) {
  return refusal_of([&] { return file.load(); });
}

std::string names_of(const std::vector<Variant>& variants) {
  std::string names;
  for (const Variant& variant : variants) names += variant.name + " ";
  return names;
}

TEST_CASE("celery: one prefetch for all queues, and an early ack") {
  const Scenario scenario = with_framework("{celery: {worker_concurrency: 3}}").load();
  CHECK(scenario.consumers[0].concurrency == 3);
  CHECK(scenario.consumers[0].prefetch == 12);
  CHECK(scenario.consumers[0].prefetch_scope == PrefetchScope::channel);
  CHECK(scenario.consumers[0].ack == AckMode::before);
  CHECK_FALSE(scenario.consumers[0].retry);
  CHECK(scenario.warnings.empty());
  CHECK(digest(with_framework("celery").load().warnings) == "assumed consumers.c.framework");
}

TEST_CASE("celery: a quorum queue has a prefetch of its own") {
  for (const ScenarioFile& file :
       {with_framework("celery", "queues: {q: {type: quorum}}"),
        with_framework("celery", "vhosts: {/: {default_queue_type: quorum}}"),
        with_framework("{celery: {task_default_queue_type: quorum}}")}) {
    CHECK(file.load().consumers[0].prefetch_scope == PrefetchScope::consumer);
  }
}

TEST_CASE("celery: every spelling of a setting is that setting") {
  const std::string name =
      GENERATE("task_acks_late", "acks_late", "CELERY_TASK_ACKS_LATE", "CELERY_ACKS_LATE");
  const ScenarioFile file = with_framework("{celery: {" + name + ": True}}");
  CHECK(file.load().consumers[0].ack == AckMode::after);
  const ScenarioFile early = changed(file, {"consumers.c.framework.celery.task_acks_late=false"});
  CHECK(early.load().consumers[0].ack == AckMode::before);
  CHECK(ScenarioFile::from_text(early.portable().yaml, "s.yaml").load().consumers[0].ack ==
        AckMode::before);
}

TEST_CASE("celery: tasks find their queues and limits by name") {
  check_becomes(
      file_of(R"(
producers: {mail.send: {rate: 1/s}, reports.build: {rate: 1/s}}
consumers:
  usual: {framework: {celery: {task_annotations: {mail.send: {rate_limit: 30/m}}}}}
  slow: {queue: slow, framework: {celery: {task_routes: {"reports.*": {queue: slow}}}}}
)"),
      {"producers.mail.send.routing_key: celery", "producers.reports.build.routing_key: slow",
       "queues.slow: {}", "producers.mail.send.rate_limit: \"30/min\""});
}

TEST_CASE("celery: a route or a limit that reaches no task gets a warning") {
  const ScenarioFile file = with_framework(
      "{celery: {concurrency: 1, rate_limit: 5/s, task_routes: {other: {queue: q}}}}");
  CHECK(file.load().warnings.size() == 1);
  CHECK(changed(file, {"producers.p.routing_key=elsewhere"}).load().warnings.size() == 2);
}

TEST_CASE("celery: retries") {
  const auto retry = [](const std::string& settings) {
    return with_framework("{celery: {" + settings + "}}");
  };
  check_becomes(retry("autoretry_for: [IOError]"),
                {"retry: {attempts: 4, delay: 3min, via: {using: due_in}}"});
  check_becomes(retry("retry_kwargs: {max_retries: 5, countdown: 2}"),
                {"retry: {attempts: 6, delay: 2s, via: {using: due_in}}"});
  check_becomes(retry("retry_backoff: true"),
                {"delay: 500ms, factor: 2, max_delay: 5min, jitter: 100%, via: {using: due_in}}"});
  CHECK(retry("max_retries: None").load().consumers[0].retry->attempts > 1'000'000);
  CHECK_FALSE(retry("max_retries: 0").load().consumers[0].retry);
}

TEST_CASE("spring: each consumer of a container has its own prefetch") {
  const ScenarioFile file = with_framework(
      "{spring: {concurrency: 4}}",
      "    count: 2\ntimeline: [{at: 1s, crash: consumers.c, count: 1}, {at: 2s, set: "
      "{consumers.c.count: 3}}]");
  check_becomes(file, {"c.count: 8", "timeline.0.count: 4", "timeline.1.consumers.c.count: 12",
                       "prefetch: 250", "on_failure: requeue", "on_stop: drain", "grace: 5s"});
}

TEST_CASE("spring: application.yml as it is") {
  const ScenarioFile file = with_framework(
      "{spring: {rabbitmq: {host: mq, listener: {type: direct, simple: {prefetch: 7}, direct: "
      "{prefetch: 9, consumers-per-queue: 2, retry: {enabled: true, max-attempts: 5}}}}}}");
  check_becomes(file, {"c.count: 2", "prefetch: 9", "on_failure: reject",
                       "retry: {attempts: 5, delay: 1s, factor: 1, max_delay: 10s}"});
  CHECK(changed(file, {"consumers.c.framework.spring.prefetch=1"}).load().consumers[0].prefetch ==
        1);
  CHECK(with_framework("{spring: {acknowledge-mode: NONE}}").load().consumers[0].ack ==
        AckMode::automatic);
}

TEST_CASE("masstransit: limits, retries and the error queue") {
  check_becomes(with_framework("masstransit"),
                {"prefetch: 16", "concurrency: 16", "queues.q_error: {}",
                 "give_up: {after: 1, count: deliveries, routing_key: q_error}"});
  check_becomes(with_framework("{masstransit: {ConcurrentMessageLimit: 10}}"),
                {"prefetch: 12", "concurrency: 10"});
  check_becomes(with_framework("{masstransit: {UseMessageRetry: {Exponential: [4, 1s, 6s, 1s]}}}"),
                {"retry: {attempts: 5, delay: [2s, 3s, 5s, 6s], jitter: 25%}"});
  check_becomes(with_framework("{masstransit: {UseMessageRetry: {Immediate: 2}, "
                               "UseDelayedRedelivery: {Incremental: [2, \"00:01:00\", 60000]}}}"),
                {"delay: [1min, 2min], via: {exchange: q_delay, routing_key: q, using: delay}, "
                 "local: {attempts: 3, delay: 0s}}"});
  check_becomes(with_framework("{masstransit: {UseKillSwitch: {SetTripThreshold: 15}}}"),
                {"breaker: {handlings: 101, share: 0.15, window: 1min, pause: 1min}"});
}

TEST_CASE("symfony: polling, and a queue for each pause") {
  const ScenarioFile file = with_framework(
      "{symfony: {failure_transport: failed, transports: {q: {retry_strategy: {max_delay: "
      "3000}}}}}");
  check_becomes(file, {"poll: 1s", "on_redelivery: fail", "queues.failed: {}"});
  for (const char* queue : {"q_retry_1: {arguments: {x-message-ttl: 1000,",
                            "q_retry_2: {arguments: {x-message-ttl: 2000,",
                            "q_retry_3: {arguments: {x-message-ttl: 3000,"}) {
    check_holds(file.translation(), queue);
  }
}

TEST_CASE("frameworks: a scheduled message waits where the framework keeps it") {
  const auto scheduled = [](const std::string& framework) {
    return changed(with_framework(framework), {"producers.p.due_in=5s"});
  };
  check_becomes(scheduled("celery"), {"widen_prefetch: true"});
  check_becomes(scheduled("symfony"), {"producers.p.routing_key: q_delay_5000"});
  check_becomes(scheduled("masstransit"),
                {"producers.p.delay: 5s", "producers.p.exchange: q_delay"});
  check_becomes(scheduled("spring"), {"producers.p.delay: 5s", "producers.p.exchange: delayed"});
}

TEST_CASE("frameworks: an override may add a setting") {
  const std::string framework = GENERATE("celery", "{celery: }", "{celery: {}}");
  const ScenarioFile file = changed(with_framework(framework),
                                    {"consumers.*.framework.celery.worker_prefetch_multiplier=1"});
  CHECK(file.load().consumers[0].prefetch == 4);
  check_holds(refusal(changed(file, {"consumers.c.framework.celery.task_acks_late=maybe"})),
              "--set consumers.c.framework.celery.task_acks_late=maybe");
}

TEST_CASE("frameworks: a mistake is reported at the user's line") {
  const auto [framework, part] = GENERATE(table<std::string, std::string>(
      {{"celry", "did you mean celery?"},
       {"{celery: {}, spring: {}}", "expected one framework"},
       {"{celery: [1]}", "expected a map"},
       {"{celery: {task_ack_late: true}}", "did you mean task_acks_late?"},
       {"{celery: {task_time_limit: 30}}", "task_time_limit can change the result"},
       {"{celery: {pool: threads}}", "pool can change the result"},
       {"{celery: {acks_late: true, task_acks_late: false}}", "different values"},
       {"{celery: {worker_concurrency: 60000}}", "prefetch"},
       {"{celery: {broker_url: \"redis://cache\"}}", "other than RabbitMQ"},
       {"{spring: {max-concurrency: 8}}", "max-concurrency can change the result"},
       {"{masstransit: {UseMessageRetry: {Interval: 5}}}", "[retryCount, interval]"},
       {"{symfony: {time-limit: 3600}}", "time-limit can change the result"}}));
  const std::string message = refusal(with_framework(framework));
  check_holds(message, "s.yaml:6:");
  check_holds(message, part);
  CHECK_NOTHROW(with_framework("{celery: {task_time_limit: None}}").load());
}

TEST_CASE("frameworks: a plain key replaces a default, but not a written setting") {
  CHECK(with_framework("spring", "    prefetch: 3").load().consumers[0].prefetch == 3);
  CHECK(with_framework("celery", "    concurrency: 2").load().consumers[0].prefetch == 8);
  CHECK_NOTHROW(with_framework("{spring: {prefetch: 3}}", "    prefetch: 3").load());
  check_holds(refusal(with_framework("{celery: {task_acks_late: true}}", "    ack: before")),
              "s.yaml:7:5: ack: before contradicts task_acks_late");
  check_holds(refusal(with_framework("celery", "dispatch: fair")), "fair contradicts");
}

TEST_CASE("frameworks: a setting without effect is named, and its text is not stored") {
  const ScenarioFile file = with_framework(
      "{celery: {concurrency: 1, broker_url: \"amqp://me:secret@mq\", timezone: UTC}}");
  const std::vector<Warning> warnings = file.load().warnings;
  REQUIRE(warnings.size() == 1);
  check_holds(warnings[0].message, "broker_url, timezone have no effect");
  const std::string stored = file.portable().yaml;
  CHECK(stored.find("secret") == std::string::npos);
  CHECK(ScenarioFile::from_text(stored, "s.yaml").translation() == file.translation());
}

TEST_CASE("frameworks: the usual alternatives differ from the scenario, and all load") {
  CHECK(names_of(with_framework("celery").framework_variants()) ==
        "as-written multiplier-1 acks-late acks-late-multiplier-1 ");
  CHECK(names_of(with_framework("celery", "    prefetch: 5").framework_variants()) ==
        "as-written acks-late ");
  for (const char* framework : {"spring", "masstransit", "symfony"}) {
    const ScenarioFile file = with_framework(framework);
    CHECK(file.framework_variants().size() >= 3);
    for (const Variant& variant : file.framework_variants())
      CHECK_NOTHROW(file.with(variant.overrides).load());
  }
  CHECK(fixtures::simple().framework_variants().empty());
}

TEST_CASE("frameworks: a producer that comes through an exchange is the framework's own") {
  const auto through = [](const std::string& framework, const std::string& keys) {
    return file_of(
        "exchanges: {e: {type: fanout}, d: {type: direct}}\n"
        "bindings: [{source: e, destination: q}, {source: d, destination: q, routing_key: k}]\n"
        "producers: {p: {rate: 1/s, " +
        keys + "}}\nconsumers: {c: {queue: q, framework: " + framework + "}}");
  };
  const std::string limited = "{celery: {concurrency: 1, rate_limit: 1/s}}";
  check_becomes(through(limited, "exchange: e"), {R"(producers.p.rate_limit: "1/s")"});
  check_becomes(through(limited, "exchange: d, routing_key: k"),
                {R"(producers.p.rate_limit: "1/s")"});
  CHECK(digest(through(limited, "exchange: d, routing_key: other").load().warnings)
            .find("no-effect") != std::string::npos);
  for (const char* framework : {"spring", "masstransit", "symfony"}) {
    check_holds(refusal(through(framework, "exchange: e, due_in: 1min")), "x-delayed-message");
  }
}

TEST_CASE("celery: the annotation * wins, and no other is a pattern") {
  const auto annotated = [](const std::string& annotations) {
    return with_framework("{celery: {concurrency: 1, task_annotations: " + annotations + "}}");
  };
  check_becomes(annotated(R"({p: {rate_limit: 10/s}, "*": {rate_limit: 1/s}})"),
                {R"(producers.p.rate_limit: "1/s")"});
  const ScenarioFile pattern = annotated(R"({"p*": {rate_limit: 1/s}})");
  CHECK(pattern.translation().find("rate_limit") == std::string::npos);
  CHECK(digest(pattern.load().warnings) == "no-effect consumers.c.framework");
  CHECK(annotated("{p: {rate_limit: null}}").translation().find("rate_limit") == std::string::npos);
}

TEST_CASE("celery: a setting that is off asks for no retries") {
  const auto retries = [](const std::string& settings) {
    return with_framework("{celery: {" + settings + "}}").load().consumers[0].retry.has_value();
  };
  for (const char* off :
       {"autoretry_for: None", "autoretry_for: (), max_retries: 5", "retry_backoff: false"}) {
    CHECK_FALSE(retries(off));
  }
  for (const char* on :
       {"max_retries: None", "retry_backoff: 2s", "retry_kwargs: {max_retries: None}"}) {
    CHECK(retries(on));
  }
}

TEST_CASE("spring: only the direct container has no limit at a prefetch of 0") {
  CHECK(with_framework("{spring: {prefetch: 0}}").load().consumers[0].prefetch == 1);
  CHECK(with_framework("{spring: {type: direct, prefetch: 0}}").load().consumers[0].prefetch == 0);
}

TEST_CASE("frameworks: two consumers must agree on what they write outside themselves") {
  const auto beside = [](const std::string& first, const std::string& second) {
    return with_framework(first, "  d: {queue: q, framework: " + second + "}");
  };
  check_holds(refusal(beside("symfony", "{symfony: {retry_strategy: {delay: 50000}}}")),
              "differ on the pause");
  check_holds(refusal(beside("{celery: {rate_limit: 1/s}}", "celery")), "differ on the rate limit");
  CHECK_NOTHROW(beside("symfony", "{symfony: {sleep: 0.1}}").load());
}

TEST_CASE("frameworks: each can run as jobs") {
  for (const char* framework : {"celery", "spring", "masstransit", "symfony"}) {
    CHECK_NOTHROW(with_framework(framework, "    autoscale: {jobs: true, max: 4}").load());
  }
}

}  // namespace
}  // namespace brokersim
