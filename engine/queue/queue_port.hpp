#pragma once

#include <cstdint>
#include <span>

#include "engine/explanation.hpp"
#include "engine/queue/consumer.hpp"

namespace brokersim::engine {

class QueueClient;

/// Names the publishes whose answers a QueueClient wants together.
using Ticket = std::uint64_t;
inline constexpr Ticket kNoAnswer = 0;

/// All that a channel asks of a queue, whatever its type and wherever it lives. On a lone node the
/// port is the Queue itself, which answers before the call returns. In a cluster it is a Session,
/// whose answers come when they have crossed the network.
class QueuePort {
 public:
  using Messages = std::span<const MessageId>;

  virtual ~QueuePort() = default;
  QueuePort(const QueuePort&) = delete;
  QueuePort& operator=(const QueuePort&) = delete;

  /// The queue keeps an envelope of its own. The answer is QueueClient::answered().
  virtual void publish(const Envelope& envelope, QueueClient& client, Ticket ticket) = 0;

  // The consumer's Receiver gets refused(), or else the answer named.
  /// subscribed(). The consumer is new, or was cancelled and still holds messages.
  virtual void consume(Consumer& consumer) = 0;
  /// cancelled(), after the consumer's last delivery.
  virtual void unsubscribe(Consumer& consumer) = 0;
  /// fetched(), after the delivery if there is one.
  virtual void fetch(Consumer& consumer) = 0;

  // The three ends of a delivery. Each returns the consumer's credit.
  virtual void settle(Consumer& consumer, Messages messages) = 0;
  virtual void requeue(Consumer& consumer, Messages messages) = 0;
  virtual void discard(Consumer& consumer, Messages messages) = 0;
  /// The channel can take more: its shared prefetch is no longer spent, its socket has room, or it
  /// has passed on what it was sent under no_ack.
  virtual void credit(Receiver& receiver) = 0;

  /// The consumer's channel is about to close, so what other channels requeue must not go to it.
  virtual void stop_deliveries(Consumer& consumer) = 0;
  /// A channel has closed. These are all of its consumers, those that hold nothing included.
  virtual void leave(std::span<Holding> holdings) = 0;

  [[nodiscard]] QueueId id() const { return id_; }
  [[nodiscard]] Duration consumer_timeout() const { return consumer_timeout_; }

 protected:
  QueuePort() = default;

  QueueId id_{};
  Duration consumer_timeout_ = kNever;
};

}  // namespace brokersim::engine
