#pragma once

#include <cstdint>

namespace brokersim::engine {

/// A point in a queue's history: how many messages it had taken in, and how many acks.
struct HistoryMark {
  std::uint64_t admitted = 0;
  std::uint64_t acked = 0;

  bool operator==(const HistoryMark&) const = default;
};

/// The part of a queue that a disk or a mirror has. Acks after `until` have not reached it, so it
/// still has those messages.
struct RecoveredState {
  HistoryMark until;
  /// A mirror that joined late lacks this many of the first messages.
  std::uint64_t missed = 0;
  bool persistent_only = false;
  /// The disk or mirror cannot tell which messages were delivered, so all count as redelivered.
  bool flags_all = false;
};

}  // namespace brokersim::engine
