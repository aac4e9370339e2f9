#pragma once

#include <cstdint>

#include "engine/amqp/refusals.hpp"
#include "engine/channel/responder.hpp"
#include "engine/queue/queue_client.hpp"

namespace brokersim::engine {

/// Whether the method is to be tried again, from its start, when its connection is next woken.
inline bool is_postponed(const Status& status) {
  return !status.ok() && status.refusal().closes == Closes::nothing;
}

/// Holds a channel's method back until the cluster can serve it: until the metadata store has
/// agreed to a change, or a queue's node is in reach. The checks give success, a real refusal, or
/// one for which is_postponed() holds.
class MethodGate {
 public:
  MethodGate(Context& context, const QueueClient& client, Responder& responder);

  [[nodiscard]] NodeId node() const { return client_.node(); }

  Status consent_to_change();
  Status reach(QueueId queue, const Resource& resource);
  /// Waits until the queue has run all that the channel has sent to it.
  Status catch_up(QueueId queue);
  /// The method is over.
  void reset();

 private:
  Status wait_at_most(Duration timeout);

  Context& context_;
  const QueueClient& client_;
  Responder& responder_;
  std::uint64_t proposal_ = 0;
  bool has_consent_ = false;
  bool has_timed_out_ = false;
  Timer timer_;
};

/// Asked before a new exchange or queue, and before any binding.
inline Status consent_to_change(const Context& context) {
  return context.gate != nullptr ? context.gate->consent_to_change() : Status();
}

}  // namespace brokersim::engine
