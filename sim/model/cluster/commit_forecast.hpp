#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/cluster/raft.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/model/cluster/fabric.hpp"

namespace brokersim::cluster {

class RaftGroup;

/// Works out when a healthy Raft group's entries commit, so that a commit is their only event.
///
/// It needs links with a constant latency and syncs of a fixed length, and it starts when the group
/// is at rest. Before anything else happens to the group, a node or a link, it is revoked: Raft is
/// told how far each member has got, and the appends, syncs and replies that are under way become
/// events. So a fault finds the same state as if all of them had been events.
class CommitForecast final : Forecast {
 public:
  CommitForecast(Fabric& fabric, const ClusterSpec& spec, engine::Raft& raft, RaftGroup& group);

  [[nodiscard]] bool is_active() const { return leader_ != kNoNode; }
  /// Returns false if the entry is left for Raft.
  bool submit(NodeId leader, const engine::LogEntry& entry);
  [[nodiscard]] bool has_event() const { return timer_.has_event(); }

 private:
  /// A member has one sync at a time. What it gets meanwhile, it writes when that has ended.
  struct Member {
    NodeId node = 0;
    Disk* disk = nullptr;
    Time writes_at = 0;
    Time synced_at = 0;

    /// When it will have synced an entry that it gets at that time.
    Time store(Time at) {
      if (at < writes_at) return synced_at;
      writes_at = std::max(at, synced_at);
      return synced_at = disk->book(writes_at);
    }
  };

  /// An entry is booked once its followers' disks are.
  struct TimedEntry {
    engine::LogEntry entry;
    Time submitted = 0;
    /// Until it is booked, the earliest that is possible.
    Time committed = 0;
    /// The leader has heard from every member.
    Time finished = 0;
    /// By place in `members_`.
    std::array<Time, engine::kMostNodes> synced{};
  };

  bool begin(NodeId leader);
  /// It must be the first that is not booked.
  void book(TimedEntry& timed);
  void write_arrived() override { book(entries_[booked_]); }
  void commit();
  void keep_unfinished(const TimedEntry& timed);
  void forget_finished(Time past);
  void revoke() override;
  void hand_back(std::size_t place, Time past);

  Fabric& fabric_;
  Forecasts& forecasts_;
  Scheduler& scheduler_;
  engine::Raft& raft_;
  RaftGroup& group_;
  Duration fsync_time_;
  /// To the followers; 0 if there are none.
  Duration latency_ = 0;
  NodeId leader_ = kNoNode;
  /// The leader comes first.
  std::vector<Member> members_;
  /// Those that are not committed yet. The first `booked_` are booked.
  Ring<TimedEntry> entries_;
  std::size_t booked_ = 0;
  /// Committed entries for which the leader was still waiting to hear from a member.
  Ring<TimedEntry> unfinished_;
  std::uint64_t committed_ = 0;
  Time last_commit_ = -1;
  /// For the oldest entry that is not committed.
  QueueTimer<CommitForecast, &CommitForecast::commit> timer_;
};

}  // namespace brokersim::cluster
