#pragma once

#include <cstdint>

#include "engine/context.hpp"
#include "engine/queue/consumer.hpp"

namespace brokersim::engine {

/// reject-publish on a quorum queue. The queue never refuses a message that has reached it.
/// Once it is over its limit it tells the senders that it knows to stop, and later to go on.
class QuorumGate {
 public:
  QuorumGate(Context& context, QueueId queue)
      : context_(context), queue_(queue), built_at_(context.next_serial()) {}

  void close() { closed_at_ = context_.next_serial(); }
  void open() { closed_at_ = 0; }

  [[nodiscard]] bool knows(const Sender& sender) const {
    const auto state = sender.gate_states.find(queue_);
    return state != sender.gate_states.end() && state->second.known_since >= built_at_;
  }

  /// A new sender is let in unless the queue is `full` just then, even if others are waiting.
  bool admits(Sender& sender, bool full) {
    Sender::GateState& state = sender.gate_states[queue_];
    if (state.known_since < built_at_) {
      state.known_since = full ? built_at_ : context_.next_serial();
    }
    if (sender.batch != 0 && state.admitted_batch == sender.batch) return true;
    if (closed_at_ > state.known_since) return false;
    state.admitted_batch = sender.batch;
    return true;
  }

 private:
  Context& context_;
  QueueId queue_;
  std::uint64_t built_at_;
  /// 0 while it is open.
  std::uint64_t closed_at_ = 0;
};

}  // namespace brokersim::engine
