// Three nodes, and a classic queue's home goes down. The ranges are what RabbitMQ 4.2.5 did.

#include "tests/cluster/story.hpp"

namespace brokersim::testing {
namespace {

constexpr const char* kHomeDown = R"(
duration: 10s
network: {latency: 0.22ms}
cluster: {nodes: [a, b, c]}
queues: {q: {node: a}}
producers:
  p: {routing_key: q, nodes: [b], rate: 100/s, arrivals: constant, stop: 9s, persistent: true, mandatory: true, confirms: true}
consumers:
  c: {queue: q, nodes: [c], prefetch: 10}
timeline: [{at: 2.005s, crash: nodes.a, for: 4s}]
)";

std::string home_goes(std::string_view how, std::string_view length = "4s") {
  return fault(fmt::format("at: 2.005s, {}: nodes.a, for: {}", how, length));
}

TEST_CASE("With its home down, a queue's publishes are nacked, and not returned") {
  const Story story(kHomeDown, {home_goes(GENERATE("crash", "stop"))});
  CHECK(story.wait_for("nacked", 2.005) == between(0.01, 0.05));
  CHECK(story["producers.p.nacked"] == 400);
  CHECK(story["producers.p.returned"] == 0);
  CHECK(story["total.lost"] == 400);
  CHECK(story["total.lost_confirmed"] == 0);
  CHECK(story["total.completed"] == 500);
  CHECK(story["queues.q.unavailable_s"] == 4);
}

TEST_CASE("Without confirms, they vanish") {
  const Story story(kHomeDown, {home_goes("stop"), "producers.p.confirms=false"});
  CHECK(story["producers.p.published"] == 900);
  CHECK(story["total.lost"] == 400);
  CHECK_FALSE(story.told("producers.p", ""));
}

TEST_CASE("A publish that is nacked is still delivered to the queues that are up") {
  const Story story(
      kHomeDown,
      {"queues.live={node: b}", "producers.p.exchange=amq.fanout",
       "bindings=[{source: amq.fanout, destination: q}, {source: amq.fanout, destination: live}]"});
  CHECK(story["producers.p.nacked"] == 400);
  CHECK(story["queues.live.enqueued"] == 900);
  CHECK(story["queues.q.enqueued"] == 500);
}

TEST_CASE("A consumer is cancelled, and stays so unless it subscribes again") {
  const auto disconnects_by = [](const std::string& end) {
    return Story(kHomeDown, {"duration=" + end})["consumers.c.disconnects"];
  };
  CHECK(disconnects_by("2.015s") == 0);
  CHECK(disconnects_by("2.035s") == 1);
  CHECK(Story(kHomeDown, {"consumers.c.reconnect=false"})["consumers.c.completed"] == 201);
}

TEST_CASE("After a crash, asking for the queue hangs for 64 s, and after a stop it fails at once") {
  const std::string client =
      GENERATE("{queue: q, nodes: [c], start: 3s}", "{queue: q, nodes: [c], start: 3s, poll: 1s}",
               "{queue: q, nodes: [c], start: 3s, declare: {queues: {q: {}}}}");
  const auto is_refused_by = [&](std::string_view how, const std::string& end) {
    return Story(kHomeDown, {home_goes(how, "1h"), "consumers.c=" + client, "producers.p.count=0",
                             "duration=" + end})
        .told("consumers.c", "404");
  };
  CHECK_FALSE(is_refused_by("crash", "66s"));
  CHECK(is_refused_by("crash", "68s"));
  CHECK(is_refused_by("stop", "3.01s"));
}

TEST_CASE("A declaration that waits succeeds when the home returns") {
  const Story story(kHomeDown);
  CHECK_FALSE(story.told("consumers.c", "404"));
  CHECK(story.wait_for("completed", 6.005) < 0.01);
}

TEST_CASE("A crashed node's exclusive queue stays locked until it boots") {
  const auto run = [](std::string_view how) {
    return Story(kHomeDown,
                 {home_goes(how), "producers.p.routing_key=own",
                  "consumers.c={queue: own, declare: {queues: {own: {exclusive: true}}}}"});
  };
  const Story crashed = run("crash");
  CHECK(crashed.told("consumers.c", "405"));
  CHECK(crashed.wait_for("completed", 2.1) > 3.9);
  CHECK(crashed.wait_for("completed", 2.1) < 5);
  CHECK(run("stop").wait_for("completed", 2.1) < 1);
}

TEST_CASE("A queue whose home is down can be bound") {
  const Story story(
      kHomeDown, {"producers.p={exchange: amq.fanout, nodes: [b], start: 3s, messages: 1, "
                  "confirms: true, declare: {bindings: [{source: amq.fanout, destination: q}]}}"});
  CHECK(story["producers.p.nacked"] == 1);
  CHECK(story["total.unroutable"] == 0);
}

TEST_CASE("Deleting it frees the name, without its messages") {
  const Story story(kHomeDown,
                    {"timeline=[{at: 2.005s, crash: nodes.a}, {at: 3s, delete: queues.q}]",
                     "consumers.c={queue: q, nodes: [c], start: 4s, declare: {queues: {q: {}}}}"});
  CHECK(story["total.discarded"] == 201);
  CHECK(story["total.completed"] == 499);
}

TEST_CASE("A transient queue is deleted only when its home returns") {
  const Story story(kHomeDown, {"queues.q.durable=false"});
  CHECK(story["producers.p.nacked"] == 400);
  CHECK(story["producers.p.returned"] == 299);
  CHECK(story["producers.p.confirmed"] == 201 + 299);

  const Story redeclared(
      kHomeDown, {"queues.q.durable=false", "consumers.c.declare={queues: {q: {durable: false}}}"});
  CHECK(redeclared.wait_for("completed", 2.1) == between(3.9, 4));
}

TEST_CASE("Each hop between nodes costs the cluster's latency") {
  const auto latency_ms = [](const std::string& producer, const std::string& consumer) {
    return Story(kHomeDown, {"timeline=[]", "network.latency=1ms", "cluster.latency=5ms",
                             "producers.p.nodes=" + producer,
                             "consumers.c.nodes=" + consumer})["total.latency_ms.max"];
  };
  CHECK(latency_ms("[a]", "[a]") == 2);
  CHECK(latency_ms("[b]", "[a]") == 7);
  CHECK(latency_ms("[b]", "[b]") == 12);
}

TEST_CASE("Clients fail over along their nodes") {
  const std::vector<std::string> settings{"queues.q.node=c", "producers.p.nodes=[a, b]",
                                          "producers.p.confirms={retries: 1}"};
  const Story story(kHomeDown, settings);
  CHECK(story.longest_gap("confirmed") == between(1, 1.02));  // the pause before reconnecting
  CHECK(story["nodes.a.forwarded"] == 201);
  CHECK(story["nodes.b.forwarded"] == 699);
  CHECK(story["total.completed"] == 900);
}

TEST_CASE("With spread, instances begin at different nodes") {
  const Story story(
      kHomeDown,
      {"timeline=[]",
       "producers.p={routing_key: q, count: 4, nodes: [b, c, a], spread: true, messages: 10}"});
  CHECK(story["nodes.b.forwarded"] == 20);
  CHECK(story["nodes.c.forwarded"] == 10);
}

TEST_CASE("The limit on connections is each node's own") {
  const Story story(kHomeDown, {"timeline=[]", "broker.connection_max=1", "consumers.c.count=0",
                                "producers.p={routing_key: q, count: 4, messages: 10}"});
  CHECK(story["queues.q.enqueued"] == 30);
}

TEST_CASE("A queue lives where its client is, unless a locator spreads queues") {
  const auto bytes_on = [](const std::string& arguments, const std::string& node) {
    return Story(kHomeDown, {"timeline=[]",
                             fmt::format("producers.p={{routing_key: new, nodes: [c], messages: 1, "
                                         "declare: {{queues: {{new: {{arguments: {}}}}}}}}}",
                                         arguments)})["nodes." + node + ".disk_bytes.final"];
  };
  CHECK(bytes_on("{}", "c") == 1000);
  CHECK(bytes_on("{x-queue-leader-locator: balanced}", "b") == 1000);
}

TEST_CASE("A policy's master locator beats the queue's own, except on 3.13") {
  const std::string producer =
      "producers.p={routing_key: new, nodes: [a], messages: 1, declare: "
      "{queues: {new: {arguments: {x-queue-master-locator: min-masters}}}}}";
  const auto stays_with_client = [&](const std::string& version) {
    const Story story(
        kHomeDown,
        {"timeline=[]", "broker.version=" + version,
         "policies={p: {pattern: new, definition: {queue-master-locator: client-local}}}", producer,
         "queues.q.node=a", "consumers={}"});
    return story["nodes.a.disk_bytes.final"] > 0;
  };
  CHECK(stays_with_client("4.2"));
  CHECK_FALSE(stays_with_client("3.13"));
}

}  // namespace
}  // namespace brokersim::testing
