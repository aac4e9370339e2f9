#pragma once

#include <span>
#include <vector>

#include "engine/channel/unacked.hpp"
#include "engine/endpoint.hpp"
#include "engine/queue/queue_port.hpp"

namespace brokersim::engine {

/// Tells the consumer's queue what became of these messages.
inline void pass_verdict(Consumer& consumer, QueuePort::Messages messages, Verdict verdict) {
  if (verdict == Verdict::ack) return consumer.queue->settle(consumer, messages);
  if (verdict == Verdict::requeue) return consumer.queue->requeue(consumer, messages);
  consumer.queue->discard(consumer, messages);
}

/// RabbitMQ passes on a batch one consumer at a time: in each queue, first those of basic.get,
/// then by consumer tag.
void sort_by_consumer(std::span<Pending> pendings);

/// Takes a closed channel's consumers off their queues. `held` is all that they hold.
void leave_queues(std::vector<Consumer*> consumers, std::vector<Pending> held);

}  // namespace brokersim::engine
