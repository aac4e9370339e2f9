// Spring AMQP 4.1.1, from its SimpleMessageListenerContainer and DirectMessageListenerContainer.
// The names, and the defaults of `retry`, are those of Spring Boot's RabbitProperties.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/input/quantities.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/frameworks/framework.hpp"

namespace brokersim::frameworks::spring {
namespace {

/// Shortens to `prefetch` a name such as spring.rabbitmq.listener.simple.prefetch, if that
/// container is in use.
void respell(std::vector<Setting>& settings, const YamlNode& /*consumer*/) {
  std::string container = "simple.";
  for (Setting& setting : settings) {
    for (const char* prefix : {"spring.", "rabbitmq.", "listener."})
      strip_prefix(setting.name, prefix);
    if (setting.name == "type") container = lower_case(setting.value.text) + ".";
  }
  for (Setting& setting : settings) {
    strip_prefix(setting.name, container);
    if (relaxed(setting.name) == "prefetchcount") setting.name = "prefetch";
    if (relaxed(setting.name) == "concurrentconsumers") setting.name = "concurrency";
    if (relaxed(setting.name) == "maxconcurrentconsumers") setting.name = "max-concurrency";
  }
}

void translate_simple_container(Settings& settings, Translation& plain) {
  const std::int64_t consumers = settings.whole("concurrency", 1, 1);
  plain.multiply_instances(consumers, {"concurrency"});
  settings.refuse({"max-concurrency"}, "compare its two ends as `concurrency`",
                  std::to_string(consumers));
  settings.refuse({"batch-size", "consumer-batch-enabled", "transaction-size"},
                  "use the consumer's own key `batch` or `ack_every`", "1");
  settings.ignore({"direct.*", "consumers-per-queue", "messages-per-ack"},
                  "in the simple container");
}

void translate_direct_container(Settings& settings, Translation& plain) {
  if (plain.queues().size() > 1) {
    plain.fail({"type"}, "the direct container has separate consumers for each queue",
               "write one entry under `consumers` for each queue");
  }
  plain.multiply_instances(settings.whole("consumers-per-queue", 1, 1), {"consumers-per-queue"});
  settings.refuse({"messages-per-ack"}, "use the consumer's own key `ack_every`", "1");
  settings.ignore({"simple.*", "concurrency", "max-concurrency", "batch-size"},
                  "in the direct container");
}

/// True if a listener that fails is retried.
bool translate_retries(Settings& settings, Translation& plain) {
  // Spring Boot 3 counts attempts, and Spring Boot 4 retries.
  if (settings.has({"retry.max-attempts"}) && settings.has({"retry.max-retries"}))
    plain.fail({"retry.max-retries"}, "max-retries and max-attempts are both set", "keep one");
  const std::int64_t attempts =
      settings.whole("retry.max-attempts", settings.whole("retry.max-retries", 3, 0) + 1, 1);
  const Duration first = settings.time("retry.initial-interval", kSecond, kMillisecond);
  const double multiplier = settings.factor("retry.multiplier", 1);
  const Duration longest = settings.time("retry.max-interval", 10 * kSecond, kMillisecond);
  const bool is_stateless = settings.flag("retry.stateless", true);
  if (!settings.flag("retry.enabled", false)) {
    if (settings.has({"retry.*"}) && !settings.has({"retry.enabled"}))
      plain.warn("no-effect", "the retry settings have no effect without retry.enabled: true");
    return false;
  }
  if (!is_stateless) {
    plain.fail({"retry.stateless"}, "retry.stateless: false is not modelled",
               "remove it to retry in the listener's thread");
  }
  if (attempts > 1) {
    plain.set(
        "retry",
        fmt::format("{{attempts: {}, delay: {}, factor: {}, max_delay: {}}}", attempts,
                    duration_text(std::min(first, longest)), multiplier, duration_text(longest)),
        {"retry.*"});
  }
  return true;
}

void translate_outcome(Settings& settings, Translation& plain) {
  // Spring's `auto` acknowledges after the listener returns. Its `none` is AMQP's auto-ack.
  const std::string mode = settings.word("acknowledge-mode", {"auto", "manual", "none"});
  const bool acks = mode != "none";
  if (mode == "manual") {
    plain.warn("assumed",
               "in manual mode Spring neither acks nor nacks, so the listener is taken to do both "
               "as `auto` would; for one that forgets, set failure.forget_ack");
  }
  plain.set("ack", acks ? "after" : "auto", {"acknowledge-mode"});
  std::int64_t prefetch = settings.whole("prefetch", plain.runs_as_jobs() ? 1 : 250, 0);
  // The simple container prefetches at least one batch, so 0 is no way to lift its limit.
  if (acks && prefetch == 0 && settings.word("type", {"simple", "direct"}) == "simple")
    prefetch = 1;
  const bool is_global = settings.flag("global-qos", false);
  const bool requeues = settings.flag("default-requeue-rejected", true);
  const bool retries = translate_retries(settings, plain);
  if (acks || settings.has({"prefetch"}))
    plain.set("prefetch", std::to_string(prefetch), {"prefetch"});
  if (!acks) return;
  if (settings.has({"global-qos"}))
    plain.set("prefetch_scope", is_global ? "channel" : "consumer", {"global-qos"});
  // After the last retry, Spring Boot's recoverer rejects the message without requeueing it.
  plain.set("on_failure", requeues && !retries ? "requeue" : "reject",
            {"default-requeue-rejected", retries ? "retry.enabled" : "default-requeue-rejected"});
}

void translate_lifetime(Settings& settings, Translation& plain) {
  plain.set("on_stop", settings.flag("force-stop", plain.runs_as_jobs()) ? "finish" : "drain",
            {"force-stop"});
  plain.set("grace", duration_text(settings.time("shutdown-timeout", 5 * kSecond, kMillisecond)),
            {"shutdown-timeout"});
  const Duration recovery = settings.time("recovery-interval", 5 * kSecond, kMillisecond);
  plain.set("reconnect", fmt::format("{{delay: {}}}", duration_text(recovery)),
            {"recovery-interval"});
  if (settings.find("requested-heartbeat") != nullptr) {
    const Duration heartbeat = settings.time("requested-heartbeat", kMinute, kSecond);
    plain.set("heartbeat", duration_text(heartbeat == 0 ? kMinute : std::min(heartbeat, kMinute)),
              {"requested-heartbeat"});
  }
  if (!settings.flag("auto-startup", true)) {
    plain.fail({"auto-startup"}, "auto-startup: false is not modelled",
               "say when the container starts with the consumer's own key `start`");
  }
}

void translate(Settings& settings, Translation& plain) {
  plain.declare_own_queues();
  if (settings.word("type", {"simple", "direct"}) == "simple") {
    translate_simple_container(settings, plain);
  } else {
    translate_direct_container(settings, plain);
  }
  // Each of a container's consumers is one thread, with a channel and a prefetch of its own.
  if (const YamlNode* own = plain.find("concurrency"); own != nullptr && !own->is("1"))
    plain.set("concurrency", "1", {"concurrency", "consumers-per-queue"});
  translate_outcome(settings, plain);
  translate_lifetime(settings, plain);
  for (const std::string& producer : plain.own_producers()) {
    plain.set_producer_default(producer, "persistent", "true");
    if (plain.producer(producer).find("due_in") != nullptr)
      plain.delay_in_exchange(producer, "delayed");
  }

  settings.refuse({"channel-transacted", "exclusive"}, "remove it to see the listener without it");
  settings.ignore({"publisher-*", "template.*"},
                  "on a listener: a producer has its own keys, such as `confirms`");
  settings.ignore({"host",
                   "port",
                   "addresses",
                   "address-shuffle-mode",
                   "username",
                   "password",
                   "virtual-host",
                   "ssl.*",
                   "cache.*",
                   "stream.*",
                   "dynamic",
                   "connection-timeout",
                   "channel-rpc-timeout",
                   "requested-channel-max",
                   "max-inbound-message-body-size",
                   "idle-event-interval",
                   "missing-queues-fatal",
                   "observation-enabled",
                   "de-batching-enabled",
                   "receive-timeout",
                   "monitor-interval"});
}

}  // namespace

Framework describe() {
  return {.name = "spring",
          .version = "Spring AMQP 4.1.1",
          .respell = respell,
          .translate = translate,
          .alternatives = {{"prefetch-250", "{prefetch: 250}"},
                           {"prefetch-10", "{prefetch: 10}"},
                           {"prefetch-1", "{prefetch: 1}"},
                           {"no-requeue", "{default-requeue-rejected: false}"}}};
}

}  // namespace brokersim::frameworks::spring
