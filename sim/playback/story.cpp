#include <fmt/format.h>

#include <map>
#include <string>
#include <string_view>

#include "sim/playback/playback.hpp"

namespace brokersim::playback {
namespace {

/// In these, {0} is the producer, {1} the exchange, {2} the queue, {3} the consumer and {4} the
/// relay.
std::string_view wording_of(const Step& step) {
  static const std::map<std::string_view, std::string_view> wordings{
      {"due", "It falls due at {0}."},
      {"published", "{0} publishes it."},
      {"published-again", "{0} publishes it again."},
      {"confirmed", "The broker confirms it."},
      {"nacked", "The broker nacks it."},
      {"confirm-timeout", "{0} stops waiting for its confirm."},
      {"committed", "Its transaction is committed."},
      {"uncommitted", "It waits for its transaction's commit."},
      {"abandoned", "{0} gives up on it."},
      {"routed", "Exchange {1} routes it."},
      {"to-alternate", "No binding of {1} matches, so it goes to the alternate exchange."},
      {"unmatched", "No binding of {1} matches."},
      {"returned", "The broker returns it to its sender."},
      {"delayed", "Exchange {1} delays it."},
      {"enqueued", "It joins queue {2}."},
      {"delivered", "Queue {2} delivers it."},
      {"redelivered", "Queue {2} delivers it again."},
      {"requeued", "It goes back to queue {2}."},
      {"acked", "Queue {2} gets its ack."},
      {"expired", "It expires in queue {2}."},
      {"dropped", "Queue {2} is full, and drops it."},
      {"rejected", "It is rejected, and leaves queue {2}."},
      {"over-delivery-limit", "It is over the delivery limit of queue {2}."},
      {"purged", "It is purged from queue {2}."},
      {"deleted", "It is deleted with queue {2}."},
      {"wiped", "A node's failure wipes it from queue {2}."},
      {"recovered", "Queue {2} has a copy that outlives the failure."},
      {"fetched", "{3} fetches it, and keeps it until its next poll."},
      {"received", "It reaches the buffer of {3}."},
      {"handling", "A worker of {3} begins on it."},
      {"failed", "The handling fails."},
      {"republished", "{3} publishes it for a retry."},
      {"parked", "{3} gives up, and parks it."},
      {"replied", "{3} replies."},
      {"ack-forgotten", "{3} forgets to ack it."},
      {"acked-twice", "{3} acks it twice."},
      {"let-go", "{3} drops it from its buffer."},
      {"interrupted", "The handling is interrupted."},
      {"duplicate", "{3} completes it, but it was done before."},
      {"shovelled", "Shovel {4} forwards it."},
      {"federated", "Federation link {4} forwards it."},
      {"completed", "{3} completes it."},
      {"discarded", "It is discarded."},
      {"lost", "It is lost."},
      {"unroutable", "It reaches no queue."},
      {"missed", "Stream {2} drops it before a reader has read it."},
      {"skipped", "A reader of {2} skips it."}};
  if (step.what == "published" && !step.consumer.empty())
    return "{3} publishes a message that follows from it.";
  const auto found = wordings.find(step.what);
  return found != wordings.end() ? found->second : step.what;
}

std::string part_of_step(const Step& step) {
  if (!step.consumer.empty()) return fmt::format("consumers.{}", step.consumer);
  if (!step.relay.empty())
    return fmt::format("{}.{}", step.what == "shovelled" ? "shovels" : "federation", step.relay);
  if (!step.queue.empty()) return fmt::format("queues.{}", step.queue);
  if (!step.exchange.empty()) return fmt::format("exchanges.{}", step.exchange);
  return fmt::format("producers.{}", step.producer);
}

}  // namespace

Json story_of(const RunPlan& plan, const MessageFilter& message, const OnProgress& on_progress) {
  constexpr std::size_t kMostSteps = 200;
  Json steps = Json::array();
  std::size_t more = 0;
  double done = 0;
  ReplicationHooks hooks{.series = SeriesWanted::none};
  if (on_progress) hooks.on_progress = [&](double share) { on_progress(done += share); };
  hooks.on_step = [&](const Step& step) {
    if (!message.matches(step)) return;
    if (steps.size() == kMostSteps) {
      ++more;
      return;
    }
    const std::string text = fmt::format(fmt::runtime(wording_of(step)), step.producer,
                                         step.exchange, step.queue, step.consumer, step.relay);
    steps.push_back({{"at_s", to_seconds(step.at)},
                     {"event", step.what},
                     {"part", part_of_step(step)},
                     {"text", text}});
    if (!step.consumer.empty()) steps.back()["instance"] = step.consumer_instance;
  };
  replicate(plan.scenario, 0, hooks);
  return {
      {"message", fmt::format("{}:{}:{}", message.producer, message.instance, message.sequence)},
      {"steps", steps},
      {"more", more}};
}

}  // namespace brokersim::playback
