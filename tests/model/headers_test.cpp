#include "tests/support/simulation.hpp"

namespace brokersim::testing {
namespace {

constexpr std::string_view kByHeaders = R"(
  duration: 10s
  exchanges: {keys: {}, x: {type: headers}}
  queues: {first: {}, one: {}, text: {}, both: {}}
  bindings:
    - {source: keys, destination: x, destination_type: exchange, routing_key: k1}
    - {source: x, destination: one, arguments: {a: 1}}
    - {source: x, destination: text, arguments: {a: "1"}}
    - {source: x, destination: both, arguments: {a: 1, b: 1, c: fixed}}
  producers: {p: {exchange: x, messages: 2400}}
)";

Approx about(double count) { return Approx(count).margin(90); }

TEST_CASE("a header takes each form, and its values keep their types") {
  const auto with = [](const std::string& form) {
    const Outcome run = play(kByHeaders, {"producers.p.headers={a: " + form + "}"});
    return std::pair(run["queues.one.enqueued"], run["queues.text.enqueued"]);
  };
  CHECK(with("{cycle: [1, '1', 1, x]}") == std::pair(1200.0, 600.0));
  CHECK(with("{weights: {1: 3, 2: 1}}").first == about(1800));
  CHECK(with("{weights: {'1': 1, 2: 0}}") == std::pair(0.0, 2400.0));
  CHECK(with("{zipf: {keys: 2}}").first == about(1600));
  CHECK(with("{zipf: {keys: 2, prefix: ''}}").second == about(1600));
}

TEST_CASE("the key and each header are drawn independently") {
  const Outcome run = play(
      kByHeaders,
      {"producers.p.exchange=keys", "producers.p.routing_key={weights: {k1: 1, k2: 1}}",
       "producers.p.headers={a: {weights: {1: 1, 2: 1}}, c: fixed, b: {weights: {1: 1, 2: 1}}}"});
  CHECK(run["queues.one.enqueued"] == about(600));
  CHECK(run["queues.both.enqueued"] == about(300));
}

TEST_CASE("a child's header varies") {
  const Outcome run = play(kByHeaders, {"producers.p={routing_key: first, messages: 300}",
                                        "consumers={c: {queue: first, publishes: [{exchange: x, "
                                        "headers: {a: {cycle: [1, 2, 3]}}}]}}"});
  CHECK(run["queues.one.enqueued"] == 100);
}

TEST_CASE("a message keeps its header when a consumer publishes it again") {
  const Outcome run = play(kByHeaders, {"producers.p={exchange: x, messages: 300, poison: 100%, "
                                        "headers: {a: {weights: {1: 1, 2: 1}}}}",
                                        "consumers={c: {queue: one, service: 1ms, on_failure: "
                                        "discard, retry: {attempts: 2, via: {exchange: x}}}}"});
  CHECK(run["total.discarded"] > 100);
  CHECK(run["queues.one.enqueued"] == 2 * run["total.discarded"]);
}

}  // namespace
}  // namespace brokersim::testing
