#include "bench/live/run/policy_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>

#include "sim/input/quantities.hpp"
#include "sim/terminal/interruption.hpp"

namespace brokersim::live {
namespace {

constexpr std::size_t kMostTestedQueues = 5;
constexpr std::uint64_t kMostTestMessages = 20'000;
constexpr std::uint64_t kMostTestBytes = 64'000'000;
constexpr std::uint64_t kSinglePublishes = 5;
constexpr std::uint32_t kMostTestDeliveries = 100;
/// How long to watch for a TTL when the scenario's rules could explain all that was dropped.
constexpr Duration kShortTtlWatch = kSecond;
constexpr Duration kFirstTtlPause = 50 * kMillisecond;
/// A rejected message returns to its queue a moment after the reject without notice.
constexpr Duration kLongestReturn = 500 * kMillisecond;
constexpr Duration kReturnPollInterval = 5 * kMillisecond;

Duration rounded_up_to_milliseconds(Duration time) {
  return (time / kMillisecond + 1) * kMillisecond;
}

bool keeps_key_of_dead_letters(const engine::QueueSettings& rules) {
  return rules.dead_letter_exchange && !rules.dead_letter_routing_key;
}

/// Only for a quorum queue does a policy's overflow override the argument.
bool may_have_overflowed_by_policy(const engine::QueueSettings& rules, const PeakDemand& peak) {
  return rules.type == engine::QueueType::quorum && peak.reaches_length_limit(rules);
}

/// Tests the broker's rules for one queue of the run, on new queues of its type and with its name's
/// ending. Each test returns a sentence if the broker differs from the scenario.
class QueueTest {
 public:
  QueueTest(RunContext& context, BlockingChannel& channel, QueueId queue,
            engine::QueueSettings rules)
      : context_(context),
        channel_(channel),
        name_(context.routes.queue(queue).name),
        rules_(std::move(rules)) {}

  std::vector<std::string> run(const Departures& departures) {
    std::vector<std::string> findings;
    if (departures.dropped > 0) {
      findings = test_limits(departures.unexplained > 0);
    } else if (const Finding finding = test_overflow()) {
      findings.push_back(*finding);
    }
    const bool has_dead_letters = departures.dropped + departures.rejected > 0;
    if (has_dead_letters && keeps_key_of_dead_letters(rules_)) {
      if (const Finding finding = test_dead_letter_key()) findings.push_back(*finding);
    }
    return findings;
  }

 private:
  using Finding = std::optional<std::string>;

  std::vector<std::string> test_limits(bool has_unexplained) {
    std::vector<std::string> findings;
    const auto add = [&](const Finding& finding) {
      if (finding) findings.push_back(*finding);
    };
    Duration longest_test = 0;
    for (const auto test :
         {&QueueTest::test_length, &QueueTest::test_overflow, &QueueTest::test_delivery_limit}) {
      Interruption::throw_if_asked();
      const Time start = wall_clock();
      const Finding finding = std::invoke(test, this);
      if (finding) longest_test = std::max(longest_test, wall_clock() - start);
      add(finding);
    }
    const Duration wanted =
        has_unexplained && findings.empty() ? context_.address.target.timeout : kShortTtlWatch;
    const Lifetime lifetime =
        watch_one_message(std::max(longest_test, std::min(wanted, longest_relevant_wait())));
    // A short TTL empties the other tests' queues too, so their findings would mean nothing.
    if (lifetime.survived < longest_test) findings.clear();
    add(lifetime.finding);
    return findings;
  }

  /// A queue with none of the scenario's limits, but for those in `settings`.
  std::string declare(engine::QueueSettings settings = {},
                      const std::optional<std::string>& dead_letter_exchange = {}) {
    settings.type = rules_.type;
    const engine::QueueDeclaration queue =
        context_.plan.test_queue(name_, settings, dead_letter_exchange);
    channel_.call(method::declare(queue));
    return queue.name;
  }

  Finding test_length() {
    const PeakDemand& peak = context_.copies.peak();
    const std::uint64_t size = std::max(1U, peak.size_bytes);
    std::uint64_t messages = std::min({peak.messages, kMostTestMessages, kMostTestBytes / size});
    if (rules_.max_length)
      messages = std::min(messages, static_cast<std::uint64_t>(*rules_.max_length));
    if (rules_.max_length_bytes) {
      messages = std::min(messages, static_cast<std::uint64_t>(*rules_.max_length_bytes) / size);
    }
    const std::string queue = declare();
    // A quorum queue takes a whole burst before it refuses publishes, so the last few go singly.
    const std::uint64_t singles = std::min(messages, kSinglePublishes);
    channel_.publish(queue, messages - singles, peak.size_bytes);
    for (std::uint64_t sent = 0; sent < singles; ++sent)
      channel_.publish(queue, 1, peak.size_bytes);
    const std::uint64_t kept = channel_.count(queue).value_or(0);
    channel_.call(wire::QueueDelete{queue});
    if (kept >= messages) return std::nullopt;
    return fmt::format("kept only {} of {} messages of {} bytes (max-length or max-length-bytes)",
                       kept, messages, peak.size_bytes);
  }

  Finding test_overflow() {
    if (!may_have_overflowed_by_policy(rules_, context_.copies.peak())) return std::nullopt;
    const std::string queue = declare({.max_length = 1, .overflow = rules_.overflow});
    // One at a time, because a quorum queue refuses publishes only once it is over its limit.
    bool rejects = false;
    for (std::uint64_t sent = 0; sent < kSinglePublishes && !rejects; ++sent)
      rejects = channel_.publish(queue, 1, 0) > 0;
    if (rejects == (rules_.overflow != engine::Overflow::drop_head)) return std::nullopt;
    return rejects ? "refused publishes when it was full (overflow: reject-publish)"
                   : "dropped its oldest message when it was full (overflow: drop-head)";
  }

  Finding test_delivery_limit() {
    if (rules_.type != engine::QueueType::quorum) return std::nullopt;
    std::int64_t wanted = std::min(context_.copies.peak().deliveries + 1, kMostTestDeliveries);
    if (rules_.delivery_limit) wanted = std::min(wanted, *rules_.delivery_limit + 1);
    const std::string queue = declare();
    channel_.publish(queue, 1, 0);
    for (std::int64_t deliveries = 0; deliveries < wanted; ++deliveries) {
      if (await_and_reject(queue, true)) continue;
      if (deliveries == 0) return std::nullopt;
      return fmt::format("gave up on a requeued message (delivery-limit: {})", deliveries - 1);
    }
    return std::nullopt;
  }

  // The queue dead-letters to itself, which RabbitMQ allows for a rejected message.
  Finding test_dead_letter_key() {
    const std::string exchange = context_.plan.test_exchange();
    refuse_foreign_bindings(channel_, {exchange});
    const std::string queue = declare({}, exchange);
    engine::ExchangeDeclaration fanout{
        .name = exchange, .type = "fanout", .auto_delete = true, .internal = true};
    engine::set(fanout.arguments, "alternate-exchange", {context_.plan.names().missing_exchange()});
    channel_.call(method::declare(fanout));
    channel_.call(method::bind({.source = exchange, .destination = queue}));
    channel_.publish(queue, 1, 0);
    if (!await_and_reject(queue, false)) return std::nullopt;
    const std::optional<std::string> key = await_and_reject(queue, true);
    if (!key || *key == queue) return std::nullopt;
    return fmt::format("gave a dead letter the routing key \"{}\" (dead-letter-routing-key)", *key);
  }

  std::optional<std::string> await_and_reject(const std::string& queue, bool requeue) {
    for (const Time end = wall_clock() + kLongestReturn;; channel_.pause(kReturnPollInterval)) {
      const bool is_last_try = wall_clock() > end;
      auto key = channel_.get_and_reject(queue, requeue);
      if (key || is_last_try) return key;
    }
  }

  struct Lifetime {
    /// The message was still there at this age.
    Duration survived = 0;
    Finding finding;
  };

  /// No message of the run can have waited for longer.
  [[nodiscard]] Duration longest_relevant_wait() const {
    const Duration duration = context_.scenario.duration;
    return std::min(duration / kMillisecond, rules_.message_ttl_ms.value_or(kNever)) * kMillisecond;
  }

  // Each look renews the queue's expiry, so the pauses double to let `expires` show as well.
  Lifetime watch_one_message(Duration longest) {
    const std::string queue = declare();
    const Time sent = wall_clock();
    channel_.publish(queue, 1, 0);
    const Time confirmed = wall_clock();
    Lifetime lifetime;
    for (Duration pause = kFirstTtlPause; lifetime.survived < longest; pause *= 2) {
      Interruption::throw_if_asked();
      channel_.pause(std::min(pause, longest - lifetime.survived));
      const Duration least_age = wall_clock() - confirmed;
      const std::optional<std::uint32_t> ready = channel_.count(queue);
      if (ready == 1U) {
        lifetime.survived = least_age;
        continue;
      }
      const Duration most_age = rounded_up_to_milliseconds(wall_clock() - sent);
      const auto own_limit_ms = ready ? rules_.message_ttl_ms : rules_.expires_ms;
      if (most_age / kMillisecond < own_limit_ms.value_or(kNever)) {
        lifetime.finding =
            ready ? fmt::format("lost a message within {} (message-ttl)", duration_text(most_age))
                  : fmt::format("was deleted within {} (expires)", duration_text(most_age));
      }
      break;
    }
    return lifetime;
  }

  RunContext& context_;
  BlockingChannel& channel_;
  std::string name_;
  engine::QueueSettings rules_;
};

struct QueueToTest {
  /// As metrics name it: "queues.work".
  std::string path;
  QueueId id{};
  engine::QueueSettings rules;
  Departures departures;
};

/// The queues whose figures a policy may have changed, with the most unexplained drops first.
std::vector<QueueToTest> queues_to_test(RunContext& context) {
  std::vector<QueueToTest> queues;
  const auto& departures = context.copies.departures();
  for (const QueueSpec& spec : context.services.queues.inventory().queues()) {
    std::optional<QueueToTest> found;
    for (const QueueId id : context.services.queues.called(spec.id)) {
      const auto rules = context.routes.settings_of(id);
      if (!rules) continue;
      if (!found) found = {"queues." + spec.id, id, *rules};
      if (!departures.contains(id)) continue;
      found->departures.rejected += departures.at(id).rejected;
      found->departures.dropped += departures.at(id).dropped;
      found->departures.unexplained += departures.at(id).unexplained;
    }
    if (!found) continue;
    if (found->departures.dropped > 0 ||
        (found->departures.rejected > 0 && keeps_key_of_dead_letters(found->rules)) ||
        may_have_overflowed_by_policy(found->rules, context.copies.peak())) {
      queues.push_back(*found);
    }
  }
  std::ranges::stable_sort(queues, std::greater(),
                           [](const QueueToTest& queue) { return queue.departures.unexplained; });
  return queues;
}

std::optional<Warning> policy_warning(const QueueToTest& queue,
                                      const std::vector<std::string>& findings) {
  constexpr const char* kAdvice =
      "`rabbitmqctl list_policies` and `list_operator_policies` show the broker's policies.";
  if (!findings.empty()) {
    return Warning{
        "broker-policy", queue.path,
        fmt::format(
            "The broker has a policy that a client cannot override and that the simulation lacks: "
            "after the run, a test queue like this one {}. Add that rule to the scenario, or use a "
            "virtual host without it. {}",
            fmt::join(findings, ", and "), kAdvice)};
  }
  if (queue.departures.unexplained == 0) return std::nullopt;
  return Warning{
      "broker-policy", queue.path,
      fmt::format(
          "{} messages that were sent to this queue are gone from it, and no rule of the scenario "
          "explains that. A policy of the broker may be the cause, though no test confirmed one. "
          "{}",
          queue.departures.unexplained, kAdvice)};
}

}  // namespace

void refuse_foreign_bindings(BlockingChannel& channel, const std::set<std::string>& exchanges) {
  for (const std::string& name : exchanges) {
    Interruption::throw_if_asked();
    try {
      // It is internal so that a federation policy does not act on it.
      channel.call(method::declare(
          engine::ExchangeDeclaration{.name = name, .type = "fanout", .internal = true}));
      channel.call(wire::ExchangeDelete{.exchange = name, .if_unused = true});
    } catch (const ChannelRefusal& refusal) {
      if (refusal.code != engine::ReplyCode::precondition_failed) {
        throw std::runtime_error(fmt::format("the broker refused to declare the exchange {}: {}",
                                             Names::original(name), refusal.what()));
      }
      throw std::runtime_error(
          fmt::format("the broker bound queues of its own to the new exchange {}, as it does under "
                      "a sharding policy, and the "
                      "run's messages would reach them. Use a virtual host without that policy. "
                      "The broker's new queues are "
                      "empty, and stay until you delete them",
                      name));
    }
  }
}

std::vector<Warning> find_policy_effects(RunContext& context) {
  const std::vector<QueueToTest> queues = queues_to_test(context);
  if (queues.empty()) return {};
  std::vector<Warning> warnings;
  std::vector<std::vector<std::string>> findings(queues.size());
  try {
    BlockingChannel channel(context.address, context.loop, context.plan.names().prefix());
    for (std::size_t i = 0; i < std::min(queues.size(), kMostTestedQueues); ++i) {
      findings[i] =
          QueueTest(context, channel, queues[i].id, queues[i].rules).run(queues[i].departures);
    }
    channel.close();
  } catch (const std::runtime_error& error) {
    // The run itself is complete, so its figures are still worth having.
    warnings.push_back({"policies-not-checked", "live",
                        fmt::format("A policy of the broker may have changed the figures, and the "
                                    "tests for that failed: {}.",
                                    error.what())});
  }
  for (std::size_t i = 0; i < queues.size(); ++i) {
    if (const auto warning = policy_warning(queues[i], findings[i])) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace brokersim::live
