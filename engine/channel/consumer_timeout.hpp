#pragma once

#include <algorithm>

#include "engine/amqp/refusals.hpp"
#include "engine/channel/responder.hpp"
#include "engine/channel/unacked.hpp"
#include "engine/context.hpp"
#include "engine/queue/queue_port.hpp"

namespace brokersim::engine {

/// RabbitMQ looks at a channel's oldest unacked delivery once a minute. This keeps to the same
/// grid, but sets its timer only for the first tick at which that delivery could be overdue.
class ConsumerTimeout {
 public:
  ConsumerTimeout(Context& context, const Unacked& unacked, Responder& responder)
      : context_(context),
        unacked_(unacked),
        ticking_since_(context.now),
        active_at_(context.now),
        responder_(responder),
        timer_(context.deadlines, [this] { check(); }) {}

  [[nodiscard]] bool watches(Duration timeout) const { return timeout >= shortest_; }
  /// The channel holds, or may hold, a delivery with this timeout.
  void watch(Duration timeout) {
    if (usually(watches(timeout)) || unacked_.empty()) return;
    shortest_ = timeout;
    schedule();
  }

  /// Must precede each change to the unacked deliveries. A channel that is idle and holds none
  /// hibernates, and its minutes start afresh when it wakes.
  void note_activity() {
    if (rarely(context_.now - active_at_ > kIdleBeforeHibernation) && unacked_.empty()) {
      ticking_since_ = context_.now;
      shortest_ = kNever;
    }
    active_at_ = context_.now;
  }

  /// The same for a channel that is known to hold a delivery, and so is awake.
  void note_ack() { active_at_ = context_.now; }

  /// Older deliveries have come back, so each must be given to watch() again.
  void start_over() { shortest_ = kNever; }

 private:
  friend class CachePrefetcher;

  static constexpr Duration kTick = kMinute;
  /// RabbitMQ draws this at random, usually between 1 and 2 seconds.
  static constexpr Duration kIdleBeforeHibernation = 1500 * kMillisecond;

  void schedule() {
    const Time due = std::max(context_.now, unacked_.oldest().delivered_at + shortest_);
    timer_.set_by(due + kTick - ((due - ticking_since_) % kTick));
  }

  void check() {
    if (unacked_.empty()) {
      shortest_ = kNever;
      return;
    }
    const Pending& oldest = unacked_.oldest();
    const QueuePort* queue = oldest.consumer->queue;
    const Duration timeout = queue != nullptr ? queue->consumer_timeout()
                                              : context_.settings.consumer_timeout.value_or(kNever);
    // The timer may have been set before the channel last hibernated.
    const bool is_tick = (context_.now - ticking_since_) % kTick == 0;
    if (is_tick && oldest.delivered_at + timeout < context_.now) {
      responder_.fail(refuse(
          ReplyCode::precondition_failed,
          on_wire("delivery acknowledgement on channel {} timed out. Timeout value used: {} ms. "
                  "This timeout value can be configured, see consumers doc guide to learn more",
                  responder_.number(), timeout / kMillisecond),
          "a delivery was not acknowledged within the consumer timeout"));
    } else {
      schedule();
    }
  }

  Context& context_;
  const Unacked& unacked_;
  Time ticking_since_;
  Time active_at_;
  /// The least timeout of any delivery since the timer last found none.
  Duration shortest_ = kNever;
  Responder& responder_;
  Timer timer_;
};

}  // namespace brokersim::engine
