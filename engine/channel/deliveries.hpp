#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/channel/consumer_timeout.hpp"
#include "engine/channel/responder.hpp"
#include "engine/channel/services.hpp"
#include "engine/channel/unacked.hpp"

namespace brokersim::engine {

/// The half of a channel that hands messages out: delivery tags, and what becomes of them.
class alignas(kCacheLine) Deliveries final : public Receiver {
 public:
  Deliveries(ChannelServices& services, ChannelId channel, Responder& responder);

  [[nodiscard]] ChannelId channel() const { return channel_; }

  void receive(Consumer& consumer, MessageId id, const Entry& entry,
               std::uint32_t delivery_count) override;
  void subscribed(Consumer& consumer) override;
  void cancelled(Consumer& consumer) override;
  void fetched(Consumer& consumer, std::optional<std::uint64_t> messages_left) override;
  void refused(Consumer& consumer, const Refusal& why) override;
  void expect_acks_within(Duration timeout) override { timeout_.watch(timeout); }
  void drop_deliveries(Queue& queue) override;
  void for_each_held(const Queue& queue, const std::function<void(MessageId)>& visit) override;
  void orphaned(Consumer& consumer) override;

  /// A consumer that belongs to this channel until release_if_finished() finds it so.
  Consumer& new_consumer(QueuePort* queue);
  void release_if_finished(Consumer& consumer);
  /// The subscription with that tag, or null.
  [[nodiscard]] Consumer* find_subscription(std::string_view tag) const;
  void name_subscription(Consumer& consumer) { by_tag_[consumer.tag] = &consumer; }
  [[nodiscard]] DeliveryTag next_tag() const { return last_tag_ + 1; }

  Status acknowledge(const Settle& settle);
  /// The same, only if it is for the oldest delivery alone, and takes effect at once.
  bool try_oldest(const Settle& settle);
  void requeue_all();
  /// 0 lifts the limit.
  void set_shared_prefetch(std::uint16_t limit);
  void obey(const Backpressure& pressure) { shared_prefetch_.backpressure = &pressure.is_on; }
  /// Tells the queues that the channel can take more.
  void wake_queues();

  /// From now on, verdicts wait for commit().
  void begin_transactions() { transactional_ = true; }
  void commit();
  void rollback();

  /// Ends every consumer and returns what it holds.
  void close();

  /// A quorum queue announces its deletion only to its publishers and present consumers, so a
  /// channel that only read from it earlier does not learn that it is gone.
  void remember(const Queue& queue) {
    if (queue.settings().type == QueueType::quorum) remembered_queues_.insert(queue.id());
  }
  [[nodiscard]] const std::unordered_set<QueueId>& remembered_queues() const {
    return remembered_queues_;
  }
  /// The ids must be in ascending order.
  void forget(const std::vector<QueueId>& queues) {
    std::erase_if(remembered_queues_,
                  [&](QueueId id) { return std::ranges::binary_search(queues, id); });
  }

 private:
  friend class CachePrefetcher;
  friend class Inspector;

  /// Consecutive uncommitted deliveries with one verdict, which end at this position.
  struct Run {
    Verdict verdict{};
    std::size_t end = 0;
  };

  /// As the channel's next delivery, without what annotations add.
  [[nodiscard]] Delivery describe(const Consumer& consumer, MessageId id, const Entry& entry,
                                  std::uint32_t delivery_count) const;
  void receive_in_steps(Consumer& consumer, MessageId id, const Entry& entry,
                        std::uint32_t delivery_count);
  void count(const Consumer& consumer, const Delivery& delivery);
  Status acknowledge_as_batch(const Settle& settle);
  void conclude(std::span<Pending> pendings, Verdict verdict);
  void conclude(Consumer& consumer, std::span<const MessageId> messages, Verdict verdict);
  void defer(std::span<const Pending> pendings, Verdict verdict);
  void return_shared_credit(std::int64_t count);

  // First what every message touches.
  Context& context_;
  EndpointClient& client_;
  ChannelNumber number_;
  ChannelId channel_;
  SharedPrefetch shared_prefetch_;
  bool transactional_ = false;
  DeliveryTag last_tag_ = 0;
  Unacked unacked_;
  ConsumerTimeout timeout_;

  ChannelServices& services_;
  Responder& responder_;
  std::size_t wakings_ = 0;
  /// The latest consumer of each tag, even if it was cancelled and only holds messages.
  std::map<std::string, Consumer*, std::less<>> by_tag_;
  std::unordered_set<QueueId> remembered_queues_;

  std::vector<Pending> uncommitted_;
  std::vector<Run> runs_;
  // Scratch space, kept for its capacity.
  std::vector<Pending> taken_;
  std::vector<MessageId> messages_;
  std::vector<QueuePort*> queues_;
};

}  // namespace brokersim::engine
