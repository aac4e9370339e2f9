#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/cluster/nodes.hpp"
#include "engine/cluster/placement_settings.hpp"
#include "engine/cluster/recovered_state.hpp"
#include "engine/core/time.hpp"

namespace brokersim::engine {

/// How much of a durable classic queue's history is written, and how much of that is synced.
/// The first version of the index syncs whatever it writes, and the second never does.
class ClassicStore {
 public:
  void set_version(IndexVersion version) { is_journal_ = version == IndexVersion::v1; }
  [[nodiscard]] bool syncs_writes() const { return is_journal_; }

  [[nodiscard]] HistoryMark written() const { return written_; }
  [[nodiscard]] HistoryMark synced() const { return synced_; }

  [[nodiscard]] bool buffer_is_full(HistoryMark now) const {
    const std::uint64_t messages = now.admitted - written_.admitted;
    const std::uint64_t acks = now.acked - written_.acked;
    if (is_journal_) return messages + acks > kJournalEntries;
    return messages >= kBufferedMessages || acks >= kBufferedAcks;
  }
  /// The second version deletes a segment file as soon as all its messages are acked.
  [[nodiscard]] bool is_current_when_empty() const { return !is_journal_; }
  void write(HistoryMark now) {
    written_ = now;
    if (is_journal_) sync();
  }
  /// The kernel has written its cache back.
  void sync() { synced_ = written_; }

  /// An idle queue writes its buffer: a journal after a fixed time, and else as it hibernates.
  [[nodiscard]] Duration writes_when_idle_for() const {
    return is_journal_ ? kJournalIdleDelay : idle_delay_;
  }
  /// A message has ended the queue's hibernation. The idle delay grows by 50%, where gen_server2
  /// adds a random 0 to 100%. After a long hibernation it is halved first.
  void woken(Duration idle) {
    if (is_journal_) return;
    if (idle > kLeastIdleDelay + kLongHibernation)
      idle_delay_ = std::max(kLeastIdleDelay, idle_delay_ / 2);
    idle_delay_ += idle_delay_ / 2;
  }

  /// What the disk holds after the node went down at that point of the queue's history.
  RecoveredState survive(NodeFailure failure, HistoryMark now) {
    if (failure == NodeFailure::stop) synced_ = written_ = now;
    if (failure == NodeFailure::power_off) written_ = synced_;
    synced_.acked = written_.acked;
    idle_delay_ = kLeastIdleDelay;
    return {.until = written_, .persistent_only = true, .flags_all = failure != NodeFailure::stop};
  }

 private:
  static constexpr std::uint64_t kBufferedMessages = 4096;
  static constexpr std::uint64_t kBufferedAcks = 2048;
  static constexpr std::uint64_t kJournalEntries = 32768;
  static constexpr Duration kJournalIdleDelay = 200 * kMillisecond;
  static constexpr Duration kLeastIdleDelay = kSecond;
  static constexpr Duration kLongHibernation = 10 * kSecond;

  bool is_journal_ = false;
  HistoryMark written_;
  HistoryMark synced_;
  Duration idle_delay_ = kLeastIdleDelay;
};

}  // namespace brokersim::engine
