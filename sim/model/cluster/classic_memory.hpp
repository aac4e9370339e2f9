#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/cluster/replica.hpp"
#include "sim/model/cluster/resource_usage.hpp"

namespace brokersim::cluster {

/// What a classic queue takes. Its backlog is on disk, whether persistent or not, so memory goes
/// only to the head of the queue and to unacked messages. All are taken to have the mean size.
class ClassicMemory {
 public:
  /// A smaller body goes into the queue's own files, and not into the node's message store.
  static constexpr std::int64_t kLeastStoredBytes = 4096;

  void message_added() { ++arrivals_; }

  void message_removed(Time now) {
    if (passed_through_ > 0) --passed_through_;
    ++departures_;
    if (now - counting_since_ < kSecond) return;
    const Duration elapsed = now - std::exchange(counting_since_, now);
    head_ = std::min(kLongestHead, 1 + (2 * std::exchange(departures_, 0) * kSecond / elapsed));
  }

  /// Must follow each command.
  Footprint measure(const engine::Replica& replica) {
    const auto bytes = static_cast<std::int64_t>(replica.message_bytes());
    const auto count = static_cast<std::int64_t>(replica.message_count());
    const auto unacked = static_cast<std::int64_t>(replica.queue().unacked_count());
    const std::int64_t ready = std::max<std::int64_t>(count - unacked, 0);
    const std::int64_t arrivals = std::exchange(arrivals_, 0);
    passed_through_ = std::min(unacked, passed_through_ + (ready == 0 ? arrivals : 0));
    if (count == 0) return {};
    const std::int64_t size = bytes / count;
    const std::int64_t bodies = size <= kMostReadAheadBytes
                                    ? std::min(ready, head_) + unacked
                                    : (ready <= head_ ? ready : 1) + passed_through_;
    const std::int64_t index = size >= kLeastStoredBytes ? kStoreIndexBytes * count : 0;
    return {(bodies * size) + (kUnackedBytes * unacked) + index, bytes};
  }

 private:
  // From rabbit_variable_queue. A larger body is read from disk only to be sent.
  static constexpr std::int64_t kLongestHead = 2048;
  static constexpr std::int64_t kMostReadAheadBytes = 12'000;
  // Measured on 4.2.5. Most of what an unacked message takes is garbage on the queue's heap.
  static constexpr std::int64_t kStoreIndexBytes = 135;
  static constexpr std::int64_t kUnackedBytes = 4500;

  std::int64_t arrivals_ = 0;
  /// The unacked messages that were delivered as they arrived, and so were never read from disk.
  std::int64_t passed_through_ = 0;
  /// How many ready messages it keeps in memory: those of the next two seconds.
  std::int64_t head_ = 1;
  std::int64_t departures_ = 0;
  Time counting_since_ = 0;
};

}  // namespace brokersim::cluster
