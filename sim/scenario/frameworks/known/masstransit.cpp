// MassTransit 8.5.8, from its TransportConfiguration, RabbitMqBasicConsumer, retry policies and
// kill switch. A consumer stands for one receive endpoint.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/frameworks/framework.hpp"

namespace brokersim::frameworks::masstransit {
namespace {

constexpr std::int64_t kMostRetries = 1'000;

/// SetTripThreshold and TripThreshold are one setting.
void respell(std::vector<Setting>& settings, const YamlNode& /*consumer*/) {
  for (Setting& setting : settings) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(setting.name, '.'))
      strip_prefix(parts.emplace_back(part), "Set");
    setting.name = fmt::format("{}", fmt::join(parts, "."));
    if (strip_prefix(setting.name, "UseRetry.")) setting.name.insert(0, "UseMessageRetry.");
  }
}

/// Milliseconds, a duration, or a TimeSpan such as 00:01:30.
Duration as_time_span(const YamlNode& node) {
  const std::string text = as_text(node);
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 3) return as_time(node, kMillisecond);
  YamlNode duration = node;
  duration.text = fmt::format("{}h {}min {}s", parts[0], parts[1], parts[2]);
  return as_duration(duration);
}

struct Policy {
  /// One for each retry.
  std::vector<Duration> pauses;
  bool has_jitter = false;

  /// As keys of `retry`.
  [[nodiscard]] std::string text() const {
    std::vector<std::string> times;
    for (const Duration pause : pauses) times.push_back(duration_text(pause));
    while (times.size() > 1 && times.back() == times[times.size() - 2]) times.pop_back();
    return fmt::format("attempts: {}, delay: {}{}", pauses.size() + 1,
                       times.size() == 1 ? times[0] : fmt::format("[{}]", fmt::join(times, ", ")),
                       has_jitter ? ", jitter: 25%" : "");
  }
};

/// For a policy whose arguments are a retry limit and some times. `pause` is given the number of
/// earlier retries, and those times.
template <typename Pause>
auto policy_of(const std::vector<std::string>& arguments, bool has_jitter, Pause pause) {
  return [=](const YamlNode& node) {
    const std::vector<YamlNode> given = node.is_list() ? node.children : std::vector{node};
    if (given.size() != arguments.size()) {
      throw node.error("has the wrong number of arguments",
                       fmt::format("write [{}]", fmt::join(arguments, ", ")));
    }
    std::vector<double> times;
    for (std::size_t i = 1; i < given.size(); ++i)
      times.push_back(static_cast<double>(as_time_span(given[i])));
    Policy policy{.has_jitter = has_jitter};
    for (std::int64_t retry = 0; retry < as_integer(given[0], 0, kMostRetries); ++retry) {
      const double time = pause(static_cast<double>(retry), times);
      policy.pauses.push_back(std::llround(std::min(time, static_cast<double>(kLongestDuration))));
    }
    return policy;
  };
}

Policy read_policy(Settings& settings, Translation& plain, const std::string& filter) {
  using Times = std::vector<double>;
  Policy policy;
  std::vector<std::string> given;
  const auto read = [&](const char* kind, const auto& convert) {
    const std::string name = filter + "." + kind;
    if (settings.find(name) != nullptr) given.push_back(name);
    policy = settings.get(name, policy, convert);
  };
  read("Immediate", policy_of({"retryLimit"}, false, [](double, const Times&) { return 0.0; }));
  read("Interval", policy_of({"retryCount", "interval"}, false,
                             [](double, const Times& times) { return times[0]; }));
  read("Incremental",
       policy_of({"retryLimit", "initialInterval", "intervalIncrement"}, false,
                 [](double retry, const Times& times) { return times[0] + retry * times[1]; }));
  read("Exponential", policy_of({"retryLimit", "minInterval", "maxInterval", "intervalDelta"}, true,
                                [](double retry, const Times& times) {
                                  return std::min(times[0] + std::exp2(retry) * times[2], times[1]);
                                }));
  read("Intervals", [](const YamlNode& node) {
    Policy listed;
    for (const YamlNode& item : node.is_list() ? node.children : std::vector{node})
      listed.pauses.push_back(as_time_span(item));
    return listed;
  });
  if (given.size() > 1) plain.fail({given[1]}, filter + " has two policies", "keep one");
  return policy;
}

void translate_failures(Settings& settings, Translation& plain, const std::string& queue) {
  const Policy local = read_policy(settings, plain, "UseMessageRetry");
  const Policy later = read_policy(settings, plain, "UseDelayedRedelivery");
  const Settings::Patterns both{"UseMessageRetry.*", "UseDelayedRedelivery.*"};
  if (!later.pauses.empty()) {
    plain.declare_delayed_exchange(queue + "_delay");
    plain.set("retry",
              fmt::format("{{{}, via: {{exchange: {}, routing_key: {}, using: delay}}{}}}",
                          later.text(), yaml_text(queue + "_delay"), yaml_text(queue),
                          local.pauses.empty() ? "" : fmt::format(", local: {{{}}}", local.text())),
              both);
  } else if (!local.pauses.empty()) {
    plain.set("retry", fmt::format("{{{}}}", local.text()), both);
  }

  const bool rethrows = settings.flag("RethrowFaultedMessages", false);
  if (settings.flag("DiscardFaultedMessages", false) || rethrows) {
    return plain.set("on_failure", rethrows ? "requeue" : "discard",
                     {"DiscardFaultedMessages", "RethrowFaultedMessages"});
  }
  if (plain.find("on_failure") != nullptr || plain.find("give_up") != nullptr) return;
  plain.declare_queue(queue + "_error");
  plain.set("give_up", fmt::format("{{after: {}, count: {}, routing_key: {}}}",
                                   std::max<std::size_t>(later.pauses.size(), 1),
                                   later.pauses.empty() ? "deliveries" : "deaths",
                                   yaml_text(queue + "_error")));
}

void translate_limits(Settings& settings, Translation& plain) {
  const std::int64_t limit = settings.whole("ConcurrentMessageLimit", 0, 1, 50'000);
  const std::int64_t usual = plain.runs_as_jobs() ? 1 : 16;
  std::int64_t prefetch = settings.whole("PrefetchCount", limit > 0 ? limit * 12 / 10 : usual, 1);
  if (limit > 0 && !settings.has({"PrefetchCount"}) && plain.find("prefetch") == nullptr) {
    plain.warn("assumed",
               fmt::format("PrefetchCount is taken to be {}, as in a consumer definition; "
                           "on a receive endpoint it stays 16, so set it",
                           prefetch));
  }
  if (const YamlNode* own = plain.find("prefetch");
      own != nullptr && !settings.has({"PrefetchCount"}))
    prefetch = as_integer(*own, 1, 65'535);
  std::int64_t workers = limit > 0 ? limit : prefetch;
  settings.find("Batch");
  if (settings.has({"Batch", "Batch.*"})) {
    const std::int64_t size = settings.whole("Batch.MessageLimit", 10, 1);
    const Duration timeout = settings.get("Batch.TimeLimit", kSecond, as_time_span);
    workers = settings.whole("Batch.ConcurrencyLimit", 1, 1);
    if (limit > 0 && limit < size * workers) {
      plain.fail({"ConcurrentMessageLimit"},
                 "a ConcurrentMessageLimit that keeps batches from filling is not modelled",
                 "raise it, or lower Batch.MessageLimit");
    }
    prefetch = std::max(prefetch, size * workers);
    plain.set("batch", fmt::format("{{size: {}, timeout: {}}}", size, duration_text(timeout)),
              {"Batch.*"});
  }
  plain.set("prefetch", std::to_string(prefetch), {"PrefetchCount"});
  plain.set("concurrency", std::to_string(workers),
            {"ConcurrentMessageLimit", "Batch.ConcurrencyLimit"});
}

void translate_kill_switch(Settings& settings, Translation& plain) {
  const bool is_on =
      settings.get("UseKillSwitch", settings.has({"UseKillSwitch.*"}),
                   [](const YamlNode& node) { return node.is_map() || as_bool(node); });
  const std::int64_t handlings =
      settings.whole("UseKillSwitch.ActivationThreshold", 100, 1, 1'000'000);
  // SetTripThreshold takes a whole percentage, or a share.
  const double share = settings.get("UseKillSwitch.TripThreshold", 0.1, [](const YamlNode& node) {
    return parse_integer(node.text) ? static_cast<double>(as_integer(node, 0, 100)) / 100
                                    : as_share(node);
  });
  const Duration window = settings.get("UseKillSwitch.TrackingPeriod", kMinute, as_time_span);
  const Duration pause = settings.get("UseKillSwitch.RestartTimeout", kMinute, as_time_span);
  if (!is_on) return;
  plain.set("breaker",
            fmt::format("{{handlings: {}, share: {}, window: {}, pause: {}}}", handlings + 1, share,
                        duration_text(window), duration_text(pause)),
            {"UseKillSwitch*"});
}

void translate_lifetime(Settings& settings, Translation& plain) {
  plain.set("on_stop", "return");
  for (const auto& [name, key] : {std::pair{"StopTimeout", "grace"}, {"Heartbeat", "heartbeat"}}) {
    if (settings.find(name) == nullptr) continue;
    const Duration time = settings.get(name, kMinute, [](const YamlNode& node) {
      return parse_number(node.text) ? as_time(node, kSecond) : as_time_span(node);
    });
    if (time > 0) plain.set(key, duration_text(time), {name});
  }
  // Its own pauses are about 6, 9, 15, 27 and 30 s.
  plain.set("reconnect", "{delay: 6s, factor: 1.6, max_delay: 30s}");
}

void translate(Settings& settings, Translation& plain) {
  const std::vector<std::string> queues = plain.queues();
  if (queues.size() != 1) {
    plain.fail({}, "a receive endpoint has one queue",
               "write one entry under `consumers` for each, with its `queue`");
  }
  const std::string queue = queues.empty() ? "" : plain.queue_name(queues.front());
  plain.declare_own_queues();
  if (settings.flag("QuorumQueue", false)) plain.set_on_queues({"type"}, "quorum", {"QuorumQueue"});
  if (!settings.flag("Durable", true)) plain.set_on_queues({"durable"}, "false", {"Durable"});
  if (const auto levels = settings.whole("EnablePriority", 0, 1, 255); levels > 0)
    plain.set_on_queues({"arguments", "x-max-priority"}, std::to_string(levels),
                        {"EnablePriority"});
  if (settings.flag("SingleActiveConsumer", false))
    plain.set_on_queues({"arguments", "x-single-active-consumer"}, "true",
                        {"SingleActiveConsumer"});

  translate_limits(settings, plain);
  plain.set("ack", "after");
  translate_failures(settings, plain, queue);
  translate_kill_switch(settings, plain);
  translate_lifetime(settings, plain);
  for (const std::string& producer : plain.own_producers()) {
    plain.set_producer_default(producer, "persistent", "true");
    if (plain.producer(producer).find("due_in") != nullptr)
      plain.delay_in_exchange(producer, queue + "_delay");
  }

  settings.refuse({"UseRateLimit*"}, "give the producer a `rate_limit`");
  settings.refuse({"UseScheduledRedelivery*"}, "UseDelayedRedelivery keeps the same times");
  settings.refuse({"UseConcurrencyLimit"}, "use ConcurrentMessageLimit");
  settings.refuse({"QueueArgument*", "QueueExpiration", "AutoDelete", "Exclusive*"},
                  "describe the queue under `queues`");
  settings.refuse(
      {"UseCircuitBreaker*", "UsePartitioner*", "UseTimeout*", "ConsumerStopTimeout",
       "PurgeOnStartup", "Use*.Handle", "Use*.Ignore", "Batch.GroupBy", "Batch.TimeLimitStart"},
      "remove it to see the endpoint without it");
  settings.ignore({"Host", "Port", "VirtualHost", "Username", "Password", "UseSsl*", "Lazy",
                   "UseInMemoryOutbox", "UseDelayedMessageScheduler", "Use*Serializer",
                   "ConfigureConsumeTopology", "PublishFaults", "PublisherConfirmation",
                   "DiscardSkippedMessages", "WaitUntilStarted", "StartTimeout", "ExchangeType"});
}

}  // namespace

Framework describe() {
  return {.name = "masstransit",
          .version = "MassTransit 8.5.8",
          .respell = respell,
          .translate = translate,
          .alternatives = {{"one-at-a-time", "{PrefetchCount: 1, ConcurrentMessageLimit: 1}"},
                           {"16-at-a-time", "{PrefetchCount: 16, ConcurrentMessageLimit: 16}"},
                           {"64-at-a-time", "{PrefetchCount: 64, ConcurrentMessageLimit: 64}"}}};
}

}  // namespace brokersim::frameworks::masstransit
