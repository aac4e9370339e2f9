#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/channel/unacked.hpp"
#include "engine/endpoint.hpp"
#include "engine/queue/queue.hpp"

namespace brokersim::engine {

class Session;

/// What a queue needs to know of a channel's consumer.
struct ConsumerRequest {
  explicit ConsumerRequest(Consumer* at_channel = nullptr);

  /// The channel's own record, which only the channel's end of the session may follow.
  Consumer* original = nullptr;
  std::uint64_t serial = 0;
  std::string tag;
  DeliveryTag get_tag = 0;
  std::int64_t priority = 0;
  std::uint16_t prefetch = 0;
  bool no_ack = false;
  bool exclusive = false;
};

/// A channel as a queue in a cluster knows it: the queue's end of a session. The queue must be able
/// to take messages back without the channel, so this has its own record of each consumer and of
/// what it holds. Deliveries are numbered; the number of one that was taken back means nothing.
class RemoteChannel final : public Receiver {
 public:
  explicit RemoteChannel(Session& session) : session_(session) {}

  void skip_numbers_of(const RemoteChannel& other) {
    last_number_ = std::max(last_number_, other.last_number_);
  }

  // The channel's commands.
  void consume(Queue& queue, const ConsumerRequest& request);
  void unsubscribe(Queue& queue, const ConsumerRequest& request);
  void fetch(Queue& queue, const ConsumerRequest& request);
  /// Takes that many of the numbers, of which a channel keeps the low 32 bits. They all belong to
  /// one consumer.
  void settle(Ring<MessageId>& numbers, std::uint32_t count, Verdict verdict);

  void stop_deliveries();
  /// Requeues all that the channel holds, and ends its consumers.
  void leave();
  /// Starts again the subscriptions that leave() ended.
  void resubscribe(Queue& queue);
  /// Adds one for resubscribe() to start.
  void inherit(const ConsumerRequest& request) { subscriptions_.push_back(request); }
  void forget_subscriptions() { subscriptions_.clear(); }

 private:
  struct Record : Consumer {
    Consumer* original = nullptr;
  };

  Record& record_for(Queue& queue, const ConsumerRequest& request);
  void release_if_finished(Consumer& consumer);

  void receive(Consumer& consumer, MessageId id, const Entry& entry,
               std::uint32_t delivery_count) override;
  void subscribed(Consumer& consumer) override;
  void cancelled(Consumer& consumer) override;
  void fetched(Consumer& consumer, std::optional<std::uint64_t> messages_left) override;
  void refused(Consumer& consumer, const Refusal& why) override;
  void expect_acks_within(Duration timeout) override;
  void drop_deliveries(Queue& queue) override;
  void for_each_held(const Queue& queue, const std::function<void(MessageId)>& visit) override;
  void orphaned(Consumer& consumer) override;

  Session& session_;
  /// By serial.
  std::unordered_map<std::uint64_t, Record> records_;
  std::vector<ConsumerRequest> subscriptions_;
  bool is_resubscribing_ = false;
  /// By number.
  Unacked held_;
  std::uint64_t last_number_ = 0;
  /// Scratch space, kept for its capacity.
  std::vector<MessageId> messages_;
};

}  // namespace brokersim::engine
