#include "tests/scenario/fixtures.hpp"

namespace brokersim::fixtures {
namespace {

TEST_CASE("A map that is meant to vary a value never passes as a table") {
  check_refused({"producers.p.headers={t: {cylce: [a, b]}}"}, "did you mean cycle?");
  check_refused({"producers.p.headers={t: {uniform: [1, 9]}}"}, "uniform");
  check_refused({"producers.p.headers={t: {cycle: []}}"}, "is empty");
  check_refused({"producers.p.headers={t: {cycle: [a], weights: {a: 1}}}"}, "exactly one key");
  check_refused({"producers.p.headers={t: {user: {cycle: [a, b]}}}"}, "cannot vary here");
  check_refused({"producers.p.headers={x-delay: {cycle: [1s, 2s]}}"}, "has a key of its own");
  check_refused({"queues.q.arguments={x-message-ttl: {uniform: [1s, 2s]}}"}, "cannot vary here");
  check_refused({"exchanges={x: {arguments: {note: {zipf: {keys: 3}}}}}"}, "cannot vary here");
  check_refused({"policies={p: {pattern: q, definition: {max-length: {cycle: [1, 2]}}}}"},
                "cannot vary here");
  check_refused(
      {"bindings=[{source: amq.headers, destination: q, arguments: {t: {cycle: [a, b]}}}]"},
      "cannot vary here");
}

TEST_CASE("Data that does not route as it seems to gets a warning") {
  const auto warnings = [](const std::vector<std::string>& changes) {
    return digest(simple(changes).load().warnings);
  };
  CHECK(warnings({"producers.p.headers={t: [a, b]}"}) == "constant-value producers.p.headers.t");
  CHECK(warnings({"consumers.c.publishes=[{headers: {t: {random: [a, b]}}}]"}) ==
        "constant-value consumers.c.publishes.0.headers.t");
  CHECK(warnings({"producers.p.headers={CC: [a, b], delay: long}"}).empty());

  const auto bound = [&](const std::string& source, const std::string& arguments) {
    return warnings(
        {"bindings=[{source: " + source + ", destination: q, arguments: " + arguments + "}]"});
  };
  CHECK(bound("amq.match", "{x-match: any, t: a}").empty());
  CHECK(bound("amq.match", "{x-match: any-with-x, x-t: a}").empty());
  CHECK(bound("amq.match", "{t: [a, b]}") == "constant-value bindings.amq.match.q");
  CHECK(bound("amq.match", "{x_match: any, t: a}") == "no-effect bindings.amq.match.q");
  CHECK(bound("amq.match", "{x-t: a}") == "no-effect bindings.amq.match.q");
  CHECK(bound("amq.topic", "{t: a}") == "no-effect bindings.amq.topic.q");

  CHECK(warnings({"exchanges={x: {arguments: {hash-header: t}}}"}) == "no-effect exchanges.x");
  CHECK(warnings(
            {"exchanges={x: {type: x-consistent-hash, arguments: {hash-property: message_id}}}"}) ==
        "no-effect exchanges.x");
  CHECK(warnings({"exchanges={x: {type: x-consistent-hash, arguments: {hash-header: t}}}",
                  "producers.p.exchange=x"}) == "constant-value producers.p.headers");
}

TEST_CASE("Advice follows every value of a header") {
  const auto report = [](const std::string& headers) {
    return check_report(Folder().write("s.yaml", R"(duration: 1min
queues: {q: }
bindings: [{source: amq.headers, destination: q, arguments: {a: 1, b: 1}}]
consumers: {c: {queue: q}}
producers: {p: {exchange: amq.headers, rate: 1/s, headers: )" +
                                                     headers + "}}"));
  };
  check_holds(report("{a: {cycle: [1, 2]}, b: {cycle: [1, 2]}}"), "50% of its messages");
  check_holds(report("{a: {cycle: [1, 2]}, b: {weights: {1: 1, 2: 1}}}"), "75% of its messages");
}

TEST_CASE("A share is refused against a metric that counts no messages") {
  for (const std::string metric : {"total.latency_ms.p99", "total.throughput",
                                   "queues.q.unavailable_s", "consumers.c.instances.max"}) {
    check_refused({"expect=[" + metric + " < 5%]"}, "no count of messages");
  }
}

}  // namespace
}  // namespace brokersim::fixtures
