#pragma once

#include "engine/broker.hpp"
#include "engine/core/pipeline.hpp"

namespace brokersim::engine {

struct Consumer;

/// Brings into the cache what the broker is likely to read soon. It changes nothing, so a wrong
/// guess only wastes time, and the ids that it is given may be out of date. Each call answers one
/// that was made a few calls earlier, whose memory has arrived by then.
class CachePrefetcher {
 public:
  /// A delivery that is likely to come or, with no channel, a message that is likely to wait.
  struct Turn {
    ChannelId channel = kNone<ChannelId>;
    QueueId queue = kNone<QueueId>;
  };

  /// Broker::prefetcher() makes one.
  explicit CachePrefetcher(BrokerParts& node) : node_(node) {}

  // A turn without a queue is none. A std::optional would not stay in registers.
  /// The channel, unless it is kNone, will ack its oldest delivery. Gives the ready message that
  /// an ack is likely to make room for, or kNone.
  Body expect_ack(ChannelId channel);
  Turn expect_publish(ExchangeId exchange, Symbol key);
  /// Gives a consumer that waits further back in this one's line.
  Turn follow_line(ChannelId served);

 private:
  // Items hold no pointer to a channel or a queue, which may be deleted between two stages.
  struct Ack {
    ChannelId channel = kNone<ChannelId>;
    const Consumer* consumer = nullptr;
    explicit operator bool() const { return channel != kNone<ChannelId>; }
  };
  struct Publish {
    ExchangeId exchange = kNone<ExchangeId>;
    Symbol key{};
    explicit operator bool() const { return exchange != kNone<ExchangeId>; }
  };
  struct Offer {
    QueueId queue = kNone<QueueId>;
    /// Null if the message will wait.
    const Consumer* consumer = nullptr;
    explicit operator bool() const { return queue != kNone<QueueId>; }
  };

  Turn expect_offer(Offer offer);

  BrokerParts& node_;
  Pipeline<Ack> acks_;
  Pipeline<Publish> publishes_;
  Pipeline<Offer> offers_;
};

}  // namespace brokersim::engine
