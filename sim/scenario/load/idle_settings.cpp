#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/scenario/load/readers.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim {
namespace {

/// Finds settings that are valid but change nothing, or that stall a consumer.
class IdleSettings {
 public:
  explicit IdleSettings(Loading& loading) : loading_(loading) {
    const Topology whole = whole_topology(loading.scenario);
    for (const QueueSpec& queue : whole.queues) dispatch_.emplace(queue.id, queue.dispatch);
    for (const ExchangeSpec& exchange : whole.exchanges) {
      if (exchange.declaration.type == "x-delayed-message")
        delaying_.emplace(exchange.vhost, exchange.declaration.name);
    }
  }

  void check(const ProducerSpec& producer, const YamlNode& entry) {
    subject_ = "producers." + entry.key;
    const auto* replayed = std::get_if<Replayed>(&producer.schedule);
    if (producer.message.delay || (replayed != nullptr && !replayed->trace->delay.empty())) {
      check_delay("delay", producer.client, producer.message.exchange);
    }
    if (producer.blocking && producer.client.heartbeat == 0) idle("blocking", "without heartbeats");
    const YamlNode* confirms = entry.find("confirms");
    if (producer.confirms && producer.confirms->retries == 0 &&
        confirms->find("delay") != nullptr) {
      idle("confirms.delay", "without retries");
    }
  }

  void check(const ConsumerSpec& consumer, const YamlNode& entry) {
    subject_ = "consumers." + entry.key;
    check_prefetch(consumer);
    check_prefetch_scope(consumer);
    if (consumer.queue_order == QueueOrder::listed && consumer.queues.size() == 1)
      idle("queue_order", "with one queue");
    if (consumer.poll && consumer.priority != 0)
      idle("priority", "with poll, which does not subscribe");
    const bool settles_late =
        consumer.on_failure == OnFailure::requeue || consumer.on_failure == OnFailure::reject;
    if (consumer.ack != AckMode::after && settles_late && entry.find("on_failure") != nullptr) {
      idle("on_failure", "unless ack is after: the message is acknowledged before it fails");
    }
    if (consumer.nacks_multiple && !settles_late)
      idle("failure.nack_multiple", "unless on_failure is requeue or reject");
    if (consumer.retry && consumer.retry->attempts == 1 && consumer.retry->local.attempts == 1)
      idle("retry", "with 1 attempt, which is the first");
    if (consumer.retry && consumer.retry->via &&
        consumer.retry->via_using == RetrySpec::Using::delay) {
      check_delay("retry.via.using", consumer.client, consumer.retry->via->exchange);
    }
    for (std::size_t i = 0; i < consumer.publishes.size(); ++i) {
      if (!consumer.publishes[i].delay) continue;
      check_delay(fmt::format("publishes.{}.delay", i), consumer.client,
                  consumer.publishes[i].exchange);
    }
  }

 private:
  void idle(std::string_view key, std::string_view when) {
    loading_.warn("no-effect", fmt::format("{}.{}", subject_, key),
                  fmt::format("{} has no effect {}", key, when));
  }

  void check_delay(std::string_view key, const ClientSpec& client, const std::string& exchange) {
    if (!delaying_.contains({client.vhost, exchange}))
      idle(key, "unless the exchange has the type x-delayed-message");
  }

  [[nodiscard]] bool is_overridden(const std::string& path) const {
    const YamlNode* resolved = loading_.root.find("resolved");
    const YamlNode* paths = resolved != nullptr ? resolved->find("overridden") : nullptr;
    return paths != nullptr && std::ranges::count(paths->children, path, &YamlNode::text) > 0;
  }

  void check_prefetch(const ConsumerSpec& consumer) {
    if (consumer.prefetch == 0 && !is_overridden(subject_ + ".prefetch")) return;
    const bool dispatch_decides = std::ranges::all_of(consumer.queues, [&](const std::string& id) {
      return dispatch_.at(id) == Dispatch::fair || dispatch_.at(id) == Dispatch::round_robin;
    });
    if (consumer.prefetch > 0 && consumer.ack == AckMode::automatic) {
      idle("prefetch", "under ack: auto, where nothing stays unacknowledged");
    } else if (consumer.prefetch > 0 && consumer.poll) {
      idle("prefetch", "with poll: basic.get ignores it");
    } else if (!dispatch_decides) {
      check_stall(consumer);
    } else if (is_overridden(subject_ + ".prefetch")) {
      idle("prefetch", "under dispatch: fair or round-robin, which choose it themselves");
    }
  }

  void check_prefetch_scope(const ConsumerSpec& consumer) {
    if (consumer.prefetch_scope != PrefetchScope::channel) return;
    const char* key = consumer.widens_prefetch ? "widen_prefetch" : "prefetch_scope";
    if (consumer.poll) {
      idle(key, "with poll: basic.get ignores the prefetch");
    } else if (consumer.ack == AckMode::automatic) {
      idle(key, "under ack: auto, where nothing stays unacknowledged");
    } else if (prefetch_under(dispatch_.at(consumer.queues.front()), consumer) == 0) {
      idle(key, "without a prefetch");
    }
  }

  void check_stall(const ConsumerSpec& consumer) {
    const bool is_shared = consumer.prefetch_scope == PrefetchScope::channel;
    const std::uint64_t credit = consumer.prefetch * (is_shared ? 1 : consumer.queues.size());
    const auto warn_if_below = [&](std::uint32_t needed, const char* key, const char* otherwise) {
      if (credit == 0 || credit >= needed || consumer.ack == AckMode::automatic) return;
      loading_.warn("stall", subject_ + ".prefetch",
                    fmt::format("prefetch {} is below {} {}, so the consumer waits for messages "
                                "that never come; raise it{}",
                                consumer.prefetch, key, needed, otherwise));
    };
    warn_if_below(consumer.ack_every, "ack_every", "");
    if (consumer.batch && consumer.batch->timeout == kNever)
      warn_if_below(consumer.batch->size, "batch.size", ", or add batch.timeout");
  }

  Loading& loading_;
  std::string subject_;
  std::map<std::string, Dispatch> dispatch_;
  std::set<std::pair<std::string, std::string>> delaying_;
};

}  // namespace

void warn_of_idle_settings(Loading& loading) {
  const Scenario& scenario = loading.scenario;
  IdleSettings idle(loading);
  for (std::size_t i = 0; i < scenario.producers.size(); ++i) {
    idle.check(scenario.producers[i], loading.root.find("producers")->children[i]);
  }
  std::vector<bool> is_used(scenario.resources.size());
  for (std::size_t i = 0; i < scenario.consumers.size(); ++i) {
    idle.check(scenario.consumers[i], loading.root.find("consumers")->children[i]);
    if (const auto resource = scenario.consumers[i].uses) is_used[*resource] = true;
  }
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    if (!is_used[i])
      loading.warn("no-effect", "resources." + scenario.resources[i].id, "no consumer uses it");
  }
}

}  // namespace brokersim
