#include <functional>

#include "tests/theory/scenarios.hpp"

namespace brokersim::theory::test {

TEST_CASE("each broken assumption is named with its subject") {
  Scenario scenario = one_queue(150, {{.count = 2}});
  ProducerSpec& producer = scenario.producers[0];
  ConsumerSpec& consumer = scenario.consumers[0];
  QueueSpec& queue = scenario.topology.queues[0];
  const Scenario sound = scenario;
  REQUIRE(refusal_of(sound).empty());

  // Checks the scenario as it is now, and mends it. Equal sizes keep the references valid.
  const auto is_refused = [&](std::string_view sentence) {
    const std::string refusal = refusal_of(scenario);
    CAPTURE(refusal, sentence);
    CHECK(refusal.starts_with(sentence));
    scenario = sound;
  };

  consumer.client.network.latency = Distribution::constant(kMillisecond);
  is_refused("consumers.c has network latency");
  producer.client.stop = kMinute;
  is_refused("producers.p stops before the end");
  std::get<Paced>(producer.schedule).arrivals = Arrivals::constant;
  is_refused("producers.p does not send as a Poisson process");
  producer.schedule = AllAtOnce{};
  is_refused("producers.p does not send as a Poisson process");
  std::get<Paced>(producer.schedule).rate.phases[0].last_rate = 1;
  is_refused("producers.p has a rate that changes");
  producer.message.expiration = Distribution::constant(kSecond);
  is_refused("producers.p gives its messages a TTL");
  producer.message.due_in = Distribution::constant(kSecond);
  is_refused("producers.p has its messages held until they are due");
  producer.message.rate_limit = 1;
  is_refused("producers.p has consumers start its messages no faster");
  producer.blocking = true;
  is_refused("producers.p may miss heartbeats");
  consumer.double_ack_chance = 0.01;
  is_refused("consumers.c acks some messages twice");
  producer.message.routing_key.keys = {"q", "elsewhere"};
  is_refused("producers.p does not send every message to queues.q alone");
  producer.message.work = {Distribution::Cycle{{exponential_ms(1), exponential_ms(2)}}};
  is_refused("producers.p has handling times in a cycle");
  producer.client.count = 0;
  is_refused("producers has none that sends anything");
  consumer.failure_chance = 0.01;
  is_refused("consumers.c has handlings that fail");
  consumer.service = {Distribution::Pareto{1000, 1.5}};
  is_refused("consumers.c has handling times of infinite variance");
  consumer.service = Distribution::constant(kMillisecond);
  is_refused("consumers.c has handling times that are not one exponential");
  consumer.service = {};
  is_refused("consumers.c takes no time");
  consumer.queues.emplace_back("other");
  is_refused("consumers.c reads another queue");
  consumer.client.count = 0;
  is_refused("consumers has none that reads");
  consumer.speed = 0.75;
  is_refused("queues.q is unstable: 150/s arrive, and its consumers can handle 150/s");
  consumer.client.count = 100;
  consumer.prefetch = 10;
  is_refused("consumers make too many states");
  queue.declaration.arguments = {{"x-message-ttl", {std::int64_t{1000}}}};
  is_refused("queues.q gives its messages a TTL");
  queue.declaration.arguments = {{"x-max-priority", {std::int64_t{5}}}};
  is_refused("queues.q has the argument x-max-priority");
  scenario.topology.vhosts = {{"/", "quorum"}};
  is_refused("queues.q is a quorum queue");
  queue.dispatch = Dispatch::random;
  is_refused("queues.q has a what-if dispatch");
  scenario.timeline.emplace_back();
  is_refused("timeline changes things");
  scenario.broker.consumer_timeout = 50 * kMillisecond;
  is_refused("broker.consumer_timeout is short enough");
}

TEST_CASE("an exchange may lead to the queue, if it leads nowhere else") {
  const auto is_solved = [](const std::string& type, const std::vector<engine::Binding>& bindings) {
    Scenario scenario = one_queue(50, {{}});
    scenario.producers[0].message.exchange = "x";
    scenario.topology.exchanges.push_back({.id = "x", .vhost = "/", .declaration = {"x", type}});
    for (const engine::Binding& binding : bindings)
      scenario.topology.bindings.push_back({"/", binding});
    return refusal_of(scenario).empty();
  };
  const engine::Binding own{.source = "x", .destination = "q", .routing_key = "q"};
  const engine::Binding other{.source = "x", .destination = "audit", .routing_key = "audit"};
  CHECK(is_solved("direct", {own, other}));
  CHECK(is_solved("fanout", {own}));
  CHECK_FALSE(is_solved("fanout", {own, other}));
  CHECK_FALSE(is_solved("direct", {other}));
  CHECK_FALSE(is_solved("x-delayed-message", {own}));
}

TEST_CASE("round-robin is unstable as soon as one instance is") {
  CHECK(contains(refusal_of(one_queue(200, {{.id = "fast", .rate = 900, .prefetch = 0},
                                            {.id = "slow", .rate = 90, .prefetch = 0}})),
                 "consumers.slow is unstable: without a prefetch each instance gets 100/s, and can "
                 "handle 90/s"));
}

TEST_CASE("limits that no model can follow are refused") {
  CHECK(contains(refusal_of(with_limit(one_queue(50, {{}}), 0, "reject-publish")),
                 "rejects every message"));
  CHECK(contains(refusal_of(with_limit(one_queue(50, {{}}), 10'001, "drop-head")),
                 "too many states"));
  CHECK(contains(refusal_of(one_queue(50, {{.id = "a"}, {.id = "b", .prefetch = 0}})),
                 "consumers.b has no prefetch"));
}

TEST_CASE("all obstacles are reported together") {
  Scenario scenario = one_queue(50, {{}});
  scenario.producers[0].message.poison = 0.1;
  scenario.consumers[0].ack_every = 5;
  CHECK(std::get<Obstacles>(solve(scenario)).size() == 2);
}

}  // namespace brokersim::theory::test
