#include "sim/model/consumer/subscriptions.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace brokersim {
namespace {

/// RabbitMQ has one dispatch algorithm. "Round-robin" and "fair" are only choices of prefetch.
std::uint16_t prefetch_under(Dispatch dispatch, const ConsumerSpec& spec) {
  if (dispatch == Dispatch::round_robin) return 0;
  if (dispatch != Dispatch::fair) return spec.prefetch;
  const std::uint64_t each_worker = std::max(spec.batch ? spec.batch->size : 1, spec.ack_every);
  return static_cast<std::uint16_t>(std::min<std::uint64_t>(
      spec.concurrency * each_worker, std::numeric_limits<std::uint16_t>::max()));
}

}  // namespace

Subscriptions::Subscriptions(const ConsumerContext& context, const ClientDeclarer* declarer,
                             Action may_poll)
    : context_(context), may_poll_(may_poll), pause_timer_(context.process, this) {
  const ConsumerSpec& spec = context.spec;
  for (const std::string& id : spec.queues) {
    const QueueSpec* own = declarer != nullptr ? declarer->queue(id) : nullptr;
    const QueueSpec& queue = context.services.queues.inventory().queue(id);
    const std::string& name = (own != nullptr ? *own : queue).declaration.name;
    engine::Subscription subscription{.queue = name,
                                      .consumer_tag = std::to_string(sources_.size()),
                                      .no_ack = spec.ack == AckMode::automatic};
    if (spec.priority != 0) {
      engine::set(subscription.arguments, "x-priority", {std::int64_t{spec.priority}});
    }
    sources_.push_back({context.services.queues.add(id, name), std::move(subscription),
                        prefetch_under(queue.dispatch, spec)});
  }
}

std::size_t Subscriptions::setup_round_trips() const {
  if (polls()) return 0;
  const auto with_prefetch =
      std::ranges::count_if(sources_, [](const Source& source) { return source.prefetch > 0; });
  return sources_.size() + static_cast<std::size_t>(with_prefetch);
}

/// All queues are checked first, so a consumer with one that is missing takes from none.
void Subscriptions::add_setup(std::vector<engine::Method>& methods) const {
  for (const Source& source : sources_) {
    methods.emplace_back(
        engine::QueueDeclaration{.name = source.subscription.queue, .passive = true});
  }
  if (polls()) return;
  std::uint16_t prefetch = 0;
  for (const Source& source : sources_) {
    if (std::exchange(prefetch, source.prefetch) != source.prefetch) {
      methods.emplace_back(engine::SetPrefetch{prefetch});
    }
    methods.emplace_back(source.subscription);
  }
}

void Subscriptions::cancel() {
  if (polls() || !context_.channel.is_open()) return;
  for (const Source& source : sources_) {
    context_.channel.send(engine::Cancel{source.subscription.consumer_tag});
  }
}

[[gnu::noinline]] void Subscriptions::poll() {
  if (is_getting_ || pause_timer_.armed() || !context_.channel.is_open()) return;
  is_getting_ = true;
  const Source& source = sources_[next_to_poll_++ % sources_.size()];
  context_.channel.send(engine::Get{source.queue, source.subscription.no_ack});
}

[[gnu::noinline]] void Subscriptions::poll_answered(bool found_message) {
  is_getting_ = false;
  empty_in_a_row_ = found_message ? 0 : empty_in_a_row_ + 1;
  if (empty_in_a_row_ < sources_.size()) return;
  empty_in_a_row_ = 0;
  pause_timer_.set_after(context_.spec.poll.value_or(0));
}

void Subscriptions::channel_lost() {
  is_getting_ = false;
  empty_in_a_row_ = 0;
  pause_timer_.cancel();
}

}  // namespace brokersim
