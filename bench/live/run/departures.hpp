#pragma once

#include <cstdint>

#include "engine/explanation.hpp"

namespace brokersim::live {

/// The messages that left one queue without an ack.
struct Departures {
  /// By a consumer.
  std::uint64_t rejected = 0;
  /// By the broker, whether or not it dead-lettered them. For a queue that cannot be counted at the
  /// end, these are all that were not delivered.
  std::uint64_t dropped = 0;
  /// Those of the dropped for which the scenario has no rule.
  std::uint64_t unexplained = 0;
};

/// The most that a run asked of any queue. A limit above these cannot have changed its figures.
struct PeakDemand {
  /// In all queues together, since dead letters enter a queue unseen.
  std::uint64_t messages = 0;
  std::uint32_t size_bytes = 0;
  /// Of one message from one queue.
  std::uint32_t deliveries = 0;

  [[nodiscard]] bool reaches_length_limit(const engine::QueueSettings& rules) const {
    // A broker may count a message's properties against max-length-bytes.
    constexpr std::int64_t kMostBytesBeyondBody = 512;
    const auto length = static_cast<std::int64_t>(messages);
    return (rules.max_length && length >= *rules.max_length) ||
           (rules.max_length_bytes &&
            length * (size_bytes + kMostBytesBeyondBody) >= *rules.max_length_bytes);
  }
};

}  // namespace brokersim::live
