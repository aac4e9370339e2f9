// Symfony Messenger 5.4.53, from its Worker, its AMQP transport and the defaults of
// FrameworkBundle. Each of a consumer's queues stands for a transport of that name.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/scenario/frameworks/framework.hpp"

namespace brokersim::frameworks::symfony {
namespace {

constexpr std::int64_t kMostRetries = 100;

/// Shortens to `retry_strategy.delay` a name such as
/// framework.messenger.transports.NAME.retry_strategy.delay, if the worker reads that transport.
void respell(std::vector<Setting>& settings, const YamlNode& consumer) {
  for (Setting& setting : settings) {
    std::string& name = setting.name;
    for (const char* prefix : {"--", "framework.", "messenger."}) strip_prefix(name, prefix);
    for (const std::string& queue : queues_of(consumer)) {
      if (name == "transports." + queue) name = "dsn";
      strip_prefix(name, "transports." + queue + ".");
    }
    strip_prefix(name, "options.");
  }
}

/// Messenger has a queue for each pause, so a short one never waits behind a long one.
void declare_delay_queue(Translation& plain, const std::string& id, Duration delay,
                         const std::string& destination) {
  plain.agree_on("the pause in the queue " + id, duration_text(delay), {"retry_strategy.*"});
  plain.declare_queue(id, fmt::format("{{arguments: {{x-message-ttl: {}, x-dead-letter-exchange: "
                                      "\"\", x-dead-letter-routing-key: {}}}}}",
                                      delay / kMillisecond, yaml_text(destination)));
}

struct RetryStrategy {
  std::int64_t retries;
  Duration delay;
  double multiplier;
  Duration longest;
  double jitter;

  /// Before that retry, counted from 1.
  [[nodiscard]] Duration pause(std::int64_t retry) const {
    const double grown = static_cast<double>(delay) * std::pow(multiplier, retry - 1);
    return std::llround(std::min(grown, static_cast<double>(longest)));
  }
};

RetryStrategy read_strategy(Settings& settings, Translation& plain) {
  for (const Setting* setting : settings.matching({"retry_strategy.*"})) {
    if (setting->as_written().find("transports.") != std::string::npos &&
        settings.matching({setting->name}).size() < plain.queues().size()) {
      plain.fail({setting->name}, "the transports of one worker need the same " + setting->name,
                 "write it once, outside `transports`");
    }
  }
  const Duration longest = settings.time("retry_strategy.max_delay", 0, kMillisecond);
  return {.retries = settings.whole("retry_strategy.max_retries", 3, 0, kMostRetries),
          .delay = settings.time("retry_strategy.delay", kSecond, kMillisecond),
          .multiplier = settings.factor("retry_strategy.multiplier", 2),
          // RabbitMQ takes no longer TTL.
          .longest = longest > 0 ? longest : 3'650 * kDay,
          .jitter = settings.get("retry_strategy.jitter", 0.0, as_share)};
}

/// The keys of `retry` that say where a message waits.
std::string retry_route(const RetryStrategy& strategy, Translation& plain) {
  if (strategy.delay == 0) return R"(via: {routing_key: "{queue}"})";
  if (strategy.jitter > 0) {
    // Messenger would declare a queue for each millisecond. A delayed exchange keeps the same
    // times.
    plain.declare_delayed_exchange("delays");
    return fmt::format(
        "delay: {}, factor: {}, max_delay: {}, jitter: {}, "
        R"(via: {{exchange: delays, routing_key: "{{queue}}", using: delay}})",
        duration_text(strategy.pause(1)), strategy.multiplier, duration_text(strategy.longest),
        strategy.jitter);
  }
  for (const std::string& queue : plain.queues()) {
    const std::string name = plain.queue_name(queue);
    for (std::int64_t retry = 1; retry <= strategy.retries; ++retry)
      declare_delay_queue(plain, fmt::format("{}_retry_{}", name, retry), strategy.pause(retry),
                          name);
  }
  return R"(via: {routing_key: "{queue}_retry_{attempt}"})";
}

void translate_failures(Settings& settings, Translation& plain) {
  const RetryStrategy strategy = read_strategy(settings, plain);
  const bool has_own_retry = plain.find("retry") != nullptr && !settings.has({"retry_strategy.*"});
  if (strategy.retries > 0 && !has_own_retry) {
    plain.set(
        "retry",
        fmt::format("{{attempts: {}, {}}}", strategy.retries + 1, retry_route(strategy, plain)),
        {"retry_strategy.*"});
  }
  plain.set("on_failure", "reject");
  plain.set("on_redelivery", "fail");
  const std::string failed = settings.get("failure_transport", std::string(), as_text);
  if (failed.empty()) return;
  plain.declare_queue(failed);
  plain.set("give_up",
            fmt::format("{{after: {}, count: {}, routing_key: {}}}",
                        std::max<std::int64_t>(strategy.retries, 1),
                        strategy.retries > 0 ? "deaths" : "deliveries",
                        yaml_text(plain.queue_name(failed))),
            {"failure_transport"});
}

/// A producer's `due_in` stands for a DelayStamp.
void translate_producers(Translation& plain) {
  for (const std::string& id : plain.own_producers()) {
    plain.set_producer_default(id, "persistent", "true");
    const YamlNode* due_in = plain.producer(id).find("due_in");
    if (due_in == nullptr) continue;
    const YamlNode& producer = plain.producer(id);
    const YamlNode* written = producer.find("routing_key");
    const YamlNode key = written != nullptr ? *written : YamlNode{};
    const YamlNode* exchange = producer.find("exchange");
    if (!due_in->is_scalar() || !key.is_scalar() || producer.find("trace") != nullptr ||
        (exchange != nullptr && !exchange->text.empty())) {
      plain.delay_in_exchange(id, "delays");
      continue;
    }
    const Duration delay = as_duration(*due_in);
    const std::string queue = fmt::format("{}_delay_{}", key.text, delay / kMillisecond);
    declare_delay_queue(plain, queue, delay, key.text);
    plain.delay_in_queue(id, queue);
  }
}

void translate_worker(Settings& settings, Translation& plain) {
  // A worker that never sleeps is still paced by its round trips.
  const Duration sleep = std::max(settings.time("sleep", kSecond, kSecond), kMillisecond);
  plain.set("poll", duration_text(sleep), {"sleep"});
  if (plain.queues().size() > 1) plain.set("queue_order", "listed");
  plain.set("ack", "after");
  plain.set("on_stop", "finish");
  // PHP has one thread, so a handler holds up the heartbeats, which are off unless asked for.
  const Duration heartbeat = settings.time("heartbeat", 0, kSecond);
  plain.set("heartbeat", heartbeat > 0 ? duration_text(heartbeat) : "false", {"heartbeat"});
  if (heartbeat > 0) plain.set("blocking", "true");
}

void translate(Settings& settings, Translation& plain) {
  plain.declare_own_queues();
  translate_worker(settings, plain);
  translate_failures(settings, plain);
  translate_producers(plain);

  settings.refuse({"limit", "time-limit", "memory-limit", "failure-limit"},
                  "remove it if a restart is quick, or put restarts in the timeline as `stop`");
  settings.refuse({"retry_strategy.service", "rate_limiter", "keepalive"},
                  "remove it to see the worker without it");
  settings.refuse({"queues", "queues.*.arguments.*"},
                  "list the worker's queues under `queue`, and their arguments under `queues`");
  settings.ignore({"prefetch_count"}, "in Messenger, which fetches one message at a time");
  settings.ignore({"routing.*", "exchange.*", "queues.*"},
                  "here: a producer's routing_key names its transport");
  settings.ignore({"transports.*"}, "on a worker that does not read that transport");
  settings.ignore({"dsn",
                   "host",
                   "port",
                   "vhost",
                   "user",
                   "login",
                   "password",
                   "cacert",
                   "cert",
                   "key",
                   "verify",
                   "sasl_method",
                   "persistent",
                   "frame_max",
                   "channel_max",
                   "*_timeout",
                   "connection_name",
                   "auto_setup",
                   "delay.*",
                   "serializer*",
                   "bus",
                   "buses.*",
                   "default_bus",
                   "no-reset",
                   "reset_on_message"});
}

}  // namespace

Framework describe() {
  return {.name = "symfony",
          .version = "Symfony Messenger 5.4.53",
          .respell = respell,
          .translate = translate,
          .alternatives = {{"sleep-1s", "{sleep: 1}"},
                           {"sleep-100ms", "{sleep: 0.1}"},
                           {"sleep-10ms", "{sleep: 0.01}"},
                           {"no-retries", "{retry_strategy.max_retries: 0}"}}};
}

}  // namespace brokersim::frameworks::symfony
