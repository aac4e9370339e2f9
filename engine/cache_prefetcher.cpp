#include "engine/cache_prefetcher.hpp"

#include "engine/broker_parts.hpp"
#include "engine/core/prefetch.hpp"

namespace brokersim::engine {
namespace {

/// Null once it has been deleted.
const Queue* queue_behind(const Consumer& consumer) {
  return static_cast<const Queue*>(consumer.queue);
}

const Deliveries& channel_behind(const Consumer& consumer) {
  return static_cast<const Deliveries&>(*consumer.receiver);
}

}  // namespace

Body CachePrefetcher::expect_ack(ChannelId channel) {
  // In a cluster, a channel's consumers lead to sessions and not to queues.
  if (node_.context.peers != nullptr) return kNone<Body>;
  const MessageStore& store = node_.context.messages;
  const auto on_channel = [&](const auto& stage) {
    return [&, stage](Ack& ack) {
      const Channel* found = node_.connections.find(ack.channel);
      return found != nullptr && stage(found->deliveries(), ack);
    };
  };
  const auto on_backlog = [](const auto& stage) {
    return [stage](const Ack& ack) {
      const Queue* queue = ack.consumer->subscribed ? queue_behind(*ack.consumer) : nullptr;
      return queue != nullptr && queue->ready_count() > 0 && stage(*queue);
    };
  };
  auto successor = kNone<Body>;
  acks_.advance(
      Ack{channel},
      [&](const Ack& ack) {
        node_.connections.prefetch_slot(ack.channel);
        return true;
      },
      on_channel([](const Deliveries& deliveries, const Ack&) {
        prefetch_front(deliveries, deliveries.timeout_.shortest_);
        return true;
      }),
      on_channel([](const Deliveries& deliveries, const Ack&) {
        deliveries.unacked_.prefetch_ends();
        __builtin_prefetch(deliveries.consumers.front());
        return true;
      }),
      on_channel([&](const Deliveries& deliveries, Ack& ack) {
        if (deliveries.unacked_.empty()) return false;
        const Pending& oldest = deliveries.unacked_.oldest();
        ack.consumer = oldest.consumer;
        const Queue* queue = queue_behind(*ack.consumer);
        if (queue == nullptr || oldest.message == kNone<MessageId>) return false;
        prefetch(store[oldest.message]);
        prefetch(*queue, queue->watcher_);
        if (ack.consumer->tier != nullptr) prefetch(*ack.consumer->tier);
        return true;
      }),
      on_backlog([](const Queue& queue) {
        queue.prefetch_backlog();
        return true;
      }),
      on_backlog([&](const Queue& queue) {
        const MessageId id = queue.peek();
        if (id != kNone<MessageId>) prefetch(store[id]);
        return true;
      }),
      on_backlog([&](const Queue& queue) {
        const MessageId id = queue.peek();
        if (id == kNone<MessageId>) return false;
        const Entry& entry = store[id];
        if (queue.ready_count() > 1) prefetch(store[entry.next]);
        successor = entry.envelope.body;
        return true;
      }));
  return successor;
}

CachePrefetcher::Turn CachePrefetcher::expect_publish(ExchangeId exchange, Symbol key) {
  if (node_.context.peers != nullptr) return {};
  const RouteCache& routes = node_.catalog.routes();
  const auto on_queue = [&](const auto& stage) {
    return [&, stage](const Publish& publish) {
      const auto* route = routes.find_shortcut(publish.exchange, publish.key);
      if (route != nullptr) stage(*route->queue);
      return route != nullptr;
    };
  };
  Offer offer;
  publishes_.advance(
      Publish{exchange, key},
      [&](const Publish& publish) {
        routes.prefetch_shortcut(publish.exchange, publish.key);
        return true;
      },
      on_queue([](const Queue& queue) { prefetch(queue, queue.watcher_); }),
      on_queue([](const Queue& queue) { __builtin_prefetch(queue.line_.in_turn_); }),
      on_queue([&](const Queue& queue) {
        const ConsumerTier* tier = queue.line_.in_turn_;
        offer = {queue.id(), tier != nullptr ? tier->waiting.front() : nullptr};
        if (offer.consumer == nullptr) queue.prefetch_backlog();
      }));
  return expect_offer(offer);
}

CachePrefetcher::Turn CachePrefetcher::follow_line(ChannelId served) {
  constexpr std::size_t kTurnsAhead = 8;
  constexpr std::size_t kMostSteps = 4 * kTurnsAhead;
  const Channel* channel = node_.connections.find(served);
  const Consumer* consumer = channel != nullptr ? channel->deliveries().consumers.front() : nullptr;
  if (consumer == nullptr || !consumer->in_line.linked()) return {};
  const Queue& queue = *queue_behind(*consumer);
  if (queue.subscriber_count() < kMostSteps) return {};
  // Each call asks for one more link of the line, so the walk seldom waits for memory.
  for (std::size_t step = 0, turns = 0; turns < kTurnsAhead && step < kMostSteps; ++step) {
    consumer = consumer->in_line.next;
    turns += static_cast<std::size_t>(consumer->credit > 0);
  }
  __builtin_prefetch(consumer->in_line.next);
  return expect_offer(Offer{queue.id(), consumer});
}

CachePrefetcher::Turn CachePrefetcher::expect_offer(Offer offer) {
  const auto is_served = [](const Offer& one) {
    return one.consumer != nullptr && one.consumer->subscribed && one.consumer->queue != nullptr;
  };
  Turn turn;
  offers_.advance(
      offer,
      [](const Offer& one) {
        __builtin_prefetch(one.consumer);
        return true;
      },
      [&](const Offer& one) {
        if (!is_served(one)) return true;
        const Deliveries& channel = channel_behind(*one.consumer);
        prefetch_front(channel, channel.timeout_.timer_);
        return true;
      },
      [&](const Offer& one) {
        turn = {kNone<ChannelId>, one.queue};
        if (!is_served(one)) return true;
        const Deliveries& channel = channel_behind(*one.consumer);
        channel.unacked_.prefetch_ends();
        node_.connections.prefetch_slot(turn.channel = channel.channel_);
        return true;
      });
  return turn;
}

}  // namespace brokersim::engine
