#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "engine/amqp/ids.hpp"
#include "engine/amqp/result.hpp"
#include "engine/amqp/table.hpp"
#include "engine/cluster/nodes.hpp"
#include "engine/core/hints.hpp"
#include "engine/core/intrusive_list.hpp"
#include "engine/core/prefetch.hpp"
#include "engine/core/time.hpp"
#include "engine/message/envelope.hpp"

namespace brokersim::engine {

class Queue;
class QueuePort;
class Receiver;
struct ConsumerTier;
struct StreamReader;

/// A subscription of a channel to a queue, or one basic.get. It lasts until it has ended and holds
/// no unacked message. The channel owns it and the queue keeps its counts.
struct alignas(kCacheLine) Consumer {
  Receiver* receiver = nullptr;
  /// Null for a direct reply-to, and once the queue is deleted or out of reach.
  QueuePort* queue = nullptr;
  /// How many more messages it may be sent.
  std::int64_t credit = 0;
  std::uint32_t unacked = 0;
  ConsumerId id{};
  bool subscribed = false;
  bool no_ack = false;
  bool exclusive = false;
  /// 0 is no limit.
  std::uint16_t prefetch = 0;
  // Its place in the queue's ConsumerLine. A plain delivery and its ack read no further.
  Link<Consumer> in_line;
  ConsumerTier* tier = nullptr;

  /// The delivery tag of a basic.get; 0 for a subscription.
  DeliveryTag get_tag = 0;
  std::int64_t priority = 0;
  /// Its order of subscription.
  std::uint64_t serial = 0;
  std::string tag;

  std::size_t chooser_position = 0;
  std::uint64_t left_line_at = 0;

  Link<Consumer> in_queue;
  Link<Consumer> in_channel;

  // For streams.
  NodeId node = 0;
  /// Those of basic.consume, during QueuePort::consume().
  const Table* arguments = nullptr;
  StreamReader* reader = nullptr;

  [[nodiscard]] bool is_get() const { return rarely(!subscribed) && get_tag != 0; }
  [[nodiscard]] bool finished() const { return !subscribed && unacked == 0; }
};

/// Messages that one consumer holds, in order of delivery.
struct Holding {
  Consumer* consumer = nullptr;
  std::span<const MessageId> messages;
};

/// The limits that all consumers of a channel share: basic.qos with `global`, and a full socket.
struct SharedPrefetch {
  /// 0 is no limit.
  std::uint16_t limit = 0;
  std::int64_t used = 0;
  /// Null unless the connection has a Backpressure.
  const bool* backpressure = nullptr;

  [[nodiscard]] bool active() const { return rarely(limit != 0); }
  [[nodiscard]] bool held_back() const { return rarely(backpressure != nullptr) && *backpressure; }
  [[nodiscard]] bool spent() const { return (active() && used >= limit) || held_back(); }
};

/// A channel, as the queues that it consumes from see it.
class Receiver {
 public:
  virtual ~Receiver() = default;

  /// `delivery_count` is the value of the x-delivery-count header, or 0.
  virtual void receive(Consumer& consumer, MessageId id, const Entry& entry,
                       std::uint32_t delivery_count) = 0;
  // The answers to the calls of QueuePort.
  virtual void subscribed(Consumer& consumer) = 0;
  virtual void cancelled(Consumer& consumer) = 0;
  /// The number left is as the queue's type counts them, or nothing if the queue was empty.
  virtual void fetched(Consumer& consumer, std::optional<std::uint64_t> messages_left) = 0;
  virtual void refused(Consumer& consumer, const Refusal& why) = 0;

  /// A queue from which the channel may hold messages now has this consumer timeout.
  virtual void expect_acks_within(Duration timeout) = 0;
  /// The queue is being deleted: each of its unacked messages must go to Queue::drop_delivered().
  virtual void drop_deliveries(Queue& queue) = 0;
  virtual void for_each_held(const Queue& queue, const std::function<void(MessageId)>& visit) = 0;
  /// The consumer's queue is gone.
  virtual void orphaned(Consumer& consumer) = 0;

  /// Never null while it has a consumer.
  SharedPrefetch* shared_prefetch = nullptr;
  IntrusiveList<Consumer, &Consumer::in_channel> consumers;
};

/// A publisher, as the quorum queues that it publishes to see it.
struct Sender {
  /// Both are serials: see Context::next_serial().
  struct GateState {
    std::uint64_t known_since = 0;
    std::uint64_t admitted_batch = 0;
  };

  std::map<QueueId, GateState> gate_states;
  /// Not 0 while it sends messages that leave together, before any answer can arrive.
  std::uint64_t batch = 0;
};

}  // namespace brokersim::engine
