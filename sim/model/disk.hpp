#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/core/ring.hpp"
#include "sim/kernel/distribution.hpp"
#include "sim/kernel/scheduler.hpp"

namespace brokersim {

inline Duration cost_of_bytes(Duration per_megabyte, std::uint64_t bytes) {
  return to_duration(static_cast<double>(per_megabyte) * static_cast<double>(bytes) * 1e-6);
}

/// A node's write-ahead log, which all of its quorum queues share. It makes one sync at a time.
/// Writes that come during a sync wait, and share the next.
class Disk {
 public:
  Disk(Scheduler& scheduler, Duration fsync, Duration fsync_per_mb)
      : scheduler_(scheduler), fsync_(fsync), fsync_per_mb_(fsync_per_mb) {}

  [[nodiscard]] bool takes_no_time() const { return fsync_ == 0 && fsync_per_mb_ == 0; }
  /// The actions are run in the order of these calls. One may be empty.
  void sync(std::uint64_t bytes, Action done);

 private:
  void begin_sync();
  void end_sync();

  Scheduler& scheduler_;
  Duration fsync_;
  Duration fsync_per_mb_;
  /// The first `syncing_` of them are in the sync that is under way.
  Ring<Action> writes_;
  std::size_t syncing_ = 0;
  Duration waiting_cost_ = 0;
  Time began_at_ = 0;
  Time ends_at_ = 0;
  bool is_busy_ = false;
};

}  // namespace brokersim
