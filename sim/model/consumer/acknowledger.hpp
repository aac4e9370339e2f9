#pragma once

#include <cstdint>
#include <vector>

#include "engine/core/ring.hpp"
#include "sim/model/consumer/context.hpp"

namespace brokersim {

/// Tells the broker what became of deliveries, in the consumer's ack mode. Whatever is said about
/// a task of an earlier opening of the channel is void.
class Acknowledger {
 public:
  explicit Acknowledger(const ConsumerContext& context) : context_(context) {}

  /// Whether the broker still has the task, and will deliver it again unless it is acked.
  [[nodiscard]] bool can_requeue() const { return context_.spec.ack == AckMode::after; }

  void taken(Task* tasks) {
    if (context_.spec.ack == AckMode::before) [[unlikely]] {
      ack_at_once(tasks);
    }
  }

  void ack(const Task& task) {
    if (rarely(!is_answerable(task))) return;
    if (rarely(context_.spec.ack_every > 1)) return close(task.tag, Mark::owed);
    context_.channel.settle({task.tag});
  }

  /// Its second ack names a tag that is no longer outstanding, so the broker closes the channel.
  void ack_twice(const Task& task);
  void forget(const Task& task);
  void reject(const Task& task, bool requeue);
  /// Sends the acks that `ack_every` has held back.
  void flush();
  void channel_lost();

 private:
  enum class Mark : std::uint8_t { in_hand, owed, needs_no_ack };

  [[nodiscard]] bool is_answerable(const Task& task) const {
    return can_requeue() && context_.channel.owns(task);
  }
  void ack_at_once(Task* tasks);
  void close(engine::DeliveryTag tag, Mark mark);

  const ConsumerContext& context_;
  // For `ack_every`. An ack with `multiple` covers all earlier tags, so it may reach only as far
  // as the first task that is still in hand, which is where `marks_` begins.
  Ring<Mark> marks_;
  engine::DeliveryTag first_in_hand_ = 1;
  engine::DeliveryTag last_owed_ = 0;
  std::uint32_t owed_ = 0;
};

}  // namespace brokersim
