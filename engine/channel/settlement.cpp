#include "engine/channel/settlement.hpp"

#include <algorithm>
#include <tuple>

#include "engine/core/invariant.hpp"

namespace brokersim::engine {
namespace {

bool reaches_queue_first(const Consumer* left, const Consumer* right) {
  const auto rank = [](const Consumer& consumer) {
    return std::tuple<QueueId, bool, DeliveryTag, const std::string&, std::uint64_t>(
        consumer.queue != nullptr ? consumer.queue->id() : kNone<QueueId>, !consumer.is_get(),
        consumer.get_tag, consumer.tag, consumer.serial);
  };
  return rank(*left) < rank(*right);
}

}  // namespace

void sort_by_consumer(std::span<Pending> pendings) {
  const auto before = [](const Pending& left, const Pending& right) {
    if (left.consumer == right.consumer) return left.tag < right.tag;
    return reaches_queue_first(left.consumer, right.consumer);
  };
  if (!std::ranges::is_sorted(pendings, before)) std::ranges::sort(pendings, before);
}

void leave_queues(std::vector<Consumer*> consumers, std::vector<Pending> held) {
  std::ranges::sort(consumers, reaches_queue_first);
  sort_by_consumer(held);
  std::vector<MessageId> messages(held.size());
  std::ranges::transform(held, messages.begin(), &Pending::message);

  std::span<const MessageId> rest = messages;
  std::vector<Holding> holdings;
  for (std::size_t next = 0; next < consumers.size();) {
    QueuePort* queue = consumers[next]->queue;
    holdings.clear();
    for (; next < consumers.size() && consumers[next]->queue == queue; ++next) {
      const std::uint32_t count = consumers[next]->unacked;
      invariant(count <= rest.size(), "a consumer counts only deliveries that its channel holds");
      holdings.push_back({consumers[next], rest.first(count)});
      rest = rest.subspan(count);
    }
    if (queue != nullptr) queue->leave(holdings);
  }
  invariant(rest.empty(), "every unacked delivery is counted by its consumer");
}

}  // namespace brokersim::engine
