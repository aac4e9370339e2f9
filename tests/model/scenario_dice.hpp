#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <string>

#include "sim/kernel/random.hpp"

namespace brokersim::testing {

/// Writes a small scenario that mixes features at random.
class ScenarioDice {
 public:
  /// Unless `multiplies`, no message ever has more than one job.
  ScenarioDice(std::uint64_t seed, bool multiplies)
      : random_(RandomKey(seed)), multiplies_(multiplies) {}

  std::string scenario() {
    std::string text = "duration: 150s\nreplications: 1\n";
    text += one_of({"", "network: {latency: 20ms}\n", "network: {latency: {exponential: 90ms}}\n",
                    "network: {latency: 1ms, bandwidth: 8kB/s}\n"});
    text += one_of({"", "", "load: 1.5\n"});
    text += one_of({"", "", "dispatch: fair\n", "dispatch: least-unacked\n", "dispatch: random\n"});
    text += one_of(
        {"", "broker: {consumer_timeout: 5s}\n", "broker: {connection_max: 5}\n",
         "broker: {profile: {like: rabbitmq-4.2.5, turn: 20ms, connect: 300ms, fsync: 200ms}}\n"});
    text +=
        "resources: {db: {capacity: 2, timeout: 1s, overload: {waiting: 3, down_for: 2s}}}\n"
        "exchanges:\n"
        "  all: {type: fanout}\n"
        "  later: {type: x-delayed-message, arguments: {x-delayed-type: direct}}\n"
        "bindings:\n"
        "  - {source: all, destination: a}\n"
        "  - {source: all, destination: b}\n"
        "  - {source: later, destination: a, routing_key: a}\n"
        "queues:\n"
        "  wait: {arguments: {x-message-ttl: 2s, x-dead-letter-exchange: '',\n"
        "                     x-dead-letter-routing-key: a}}\n";
    has_quorum_queue_ = false;
    text += fmt::format("  a: {{arguments: {{{}}}}}\n", queue_arguments());
    text += fmt::format("  b: {{arguments: {{{}}}}}\n", queue_arguments());
    text += fmt::format("producers:\n  p: {{{}}}\n", producer());
    text += fmt::format("  r: {{{}}}\n", producer());
    text += fmt::format("consumers:\n  c: {{queue: a, {}}}\n", consumer(multiplies_));
    text += fmt::format("  d: {{queue: [a, b], {}}}\ntimeline:\n", consumer(false));
    for (auto entries = 1 + random_.below(5); entries > 0; --entries) text += timeline_entry();
    return text;
  }

 private:
  std::string one_of(std::initializer_list<const char*> choices) {
    return choices.begin()[random_.below(choices.size())];
  }

  std::string perhaps(std::initializer_list<const char*> choices) {
    return random_.chance(0.4) ? one_of(choices) + ", " : "";
  }

  std::string queue_arguments() {
    const bool is_quorum = random_.chance(0.4);
    has_quorum_queue_ |= is_quorum;
    std::string text = is_quorum ? "x-queue-type: quorum, x-delivery-limit: 3, "
                                 : perhaps({"x-max-priority: 3", "x-expires: 20s"});
    text += perhaps({"x-message-ttl: 3s", "x-single-active-consumer: true"});
    text += perhaps({"x-max-length: 4", "x-max-length: 4, x-overflow: reject-publish"});
    if (!multiplies_) return text;
    return text + perhaps({"x-dead-letter-exchange: '', x-dead-letter-routing-key: wait",
                           "x-dead-letter-exchange: missing"});
  }

  std::string client() {
    std::string text = perhaps({"start: 3s", "stop: 100s"});
    if (random_.chance(0.2)) return text + "connection: shared, ";
    text += perhaps({"heartbeat: 1s", "heartbeat: 0"});
    text += perhaps({"reconnect: false", "reconnect: {delay: 200ms, factor: 3, attempts: 3}"});
    return text + perhaps({"declare: {queues: {own: {exclusive: true}}}",
                           "declare: {exchanges: {mine: {type: topic}}, when: publish}"});
  }

  std::string producer() {
    std::string text = client();
    text += multiplies_ && random_.chance(0.3)
                ? "exchange: all, "
                : one_of({"routing_key: a, ", "routing_key: {cycle: [a, b, nowhere]}, ",
                          "exchange: later, routing_key: {cycle: [a, b]}, delay: 1s, "});
    text += one_of({"rate: 2/s, ", "rate: 1/s, arrivals: constant, count: 2, ", "messages: 40, ",
                    "rate: unlimited, messages: 40, "});
    text += perhaps({"poison: 10%", "hold: {uniform: [0, 9s]}", "expiration: {exponential: 2s}"});
    text +=
        perhaps({"due_in: {uniform: [0, 9s]}", "rate_limit: 1/s", "due_in: 2s, rate_limit: 3/s"});
    if (text.find("connection:") == std::string::npos) text += perhaps({"blocking: true"});
    text += perhaps({"mandatory: true", "priority: {cycle: [0, 5]}", "persistent: true"});
    text += perhaps({"confirms: {window: 2, retries: 2}", "transaction: {batch: 3}",
                     "confirms: {timeout: 100ms, retries: 3, delay: 1s}"});
    return text + perhaps({"rpc: {timeout: 2s, in_flight: 2}", "rpc: {reply_to: exclusive}"});
  }

  std::string consumer(bool may_publish) {
    std::string text = client();
    text += one_of({"service: {exponential: 300ms}, ", "service: {uniform: [50ms, 5s]}, "});
    text += one_of({"failure: {chance: 20%}, ", "failure: {chance: 5%, forget_ack: 5%}, ",
                    "ack: auto, failure: {chance: 5%}, ", "ack: before, ", "ack_every: 3, ",
                    "failure: {chance: 10%, nack_multiple: true}, ",
                    "failure: {chance: 5%, double_ack: 5%}, ",
                    "ack: auto, failure: {double_ack: 5%}, "});
    text += random_.chance(0.15) ? jobs() : workers();
    if (!has_quorum_queue_) text += perhaps({"prefetch_scope: channel", "widen_prefetch: true"});
    text += perhaps({"prefetch: 1", "prefetch: 6", "poll: 700ms"});
    text += perhaps(
        {"batch: {size: 3, timeout: 1s}", "uses: db", "priority: 1", "queue_order: listed"});
    if (text.find("batch:") == std::string::npos && random_.chance(0.1)) {
      text += "on_redelivery: fail, on_failure: reject, ";
    } else {
      text += perhaps({"on_failure: reject", "on_failure: discard", "on_failure: crash"});
    }
    if (may_publish) text += perhaps({"publishes: [{routing_key: b}, {routing_key: nowhere}]"});
    if (!multiplies_) return text + perhaps({"retry: {attempts: 3, delay: 1s, jitter: 50%}"});
    text += perhaps(
        {"retry: {attempts: 3, delay: 1s, via: {routing_key: wait}}",
         "retry: {attempts: 2, delay: 1s, via: {exchange: later, using: delay}}",
         "retry: {attempts: 3, delay: [1s, 4s], via: {using: due_in}, local: {attempts: 2}}"});
    return text + perhaps({"give_up: {after: 2, count: deliveries, routing_key: b}",
                           "give_up: {after: 1, routing_key: nowhere}"});
  }

  std::string jobs() {
    return one_of({"autoscale: {jobs: true, max: 4, interval: 1s, startup: 300ms}, ",
                   "autoscale: {jobs: accurate, min: 1, max: 3, interval: 2s}, on_stop: finish, "});
  }

  std::string workers() {
    std::string text =
        perhaps({"count: 2",
                 "autoscale: {min: 0, max: 3, metric: ready, target: 2, "
                 "interval: 4s, cooldown: 8s, startup: 1s}",
                 "autoscale: {max: 6, target: 2, interval: 4s, cooldown: 8s, behavior: {}}"});
    text += perhaps({"concurrency: 3", "blocking: true", "grace: 100ms"});
    text += perhaps({"on_stop: drain", "on_stop: finish"});
    return text + perhaps({"breaker: {failures: 2, pause: 3s}",
                           "breaker: {share: 20%, window: 10s, pause: 1s}"});
  }

  std::string timeline_entry() {
    const std::string when = random_.chance(0.5) ? fmt::format("at: {}s", random_.below(90))
                                                 : std::string("every: {exponential: 15s}");
    if (random_.chance(0.15)) {
      return fmt::format("  - {{{}, {}}}\n", when, one_of({"purge: queues.a", "delete: queues.b"}));
    }
    std::string action = one_of({"set: {network.latency: 300ms}", "set: {producers.r.count: 3}",
                                 "set: {resources.db.capacity: 1}"});
    if (random_.chance(0.8)) {
      action = one_of({"crash: ", "stop: ", "freeze: "});
      action += one_of({"consumers.*", "producers.*", "consumers.c, count: 1"});
    }
    return fmt::format("  - {{{}, {}, for: {}}}\n", when, action, one_of({"10ms", "2s", "9s"}));
  }

  Random random_;
  bool multiplies_;
  bool has_quorum_queue_ = false;
};

}  // namespace brokersim::testing
