#include "sim/model/disk.hpp"

#include <utility>

namespace brokersim {

[[gnu::flatten]] void Disk::sync(std::uint64_t bytes, Action done) {
  writes_.extend() = {done.function, done.target, done.argument};
  const Duration cost = fsync_per_mb_ == 0 ? 0 : cost_of_bytes(fsync_per_mb_, bytes);
  if (syncing_ > 0 && began_at_ == scheduler_.now() && ends_at_ > began_at_) {
    // Writes of one instant go together.
    syncing_ = writes_.size();
    ends_at_ += cost;
    return;
  }
  waiting_cost_ += cost;
  if (!is_busy_) begin_sync();
}

void Disk::begin_sync() {
  is_busy_ = true;
  syncing_ = writes_.size();
  began_at_ = scheduler_.now();
  ends_at_ = began_at_ + fsync_ + std::exchange(waiting_cost_, 0);
  scheduler_.schedule(ends_at_, call<&Disk::end_sync>(this));
}

void Disk::end_sync() {
  if (ends_at_ > scheduler_.now())
    return scheduler_.schedule(ends_at_, call<&Disk::end_sync>(this));
  for (std::size_t left = std::exchange(syncing_, 0); left > 0; --left) {
    const Action done = writes_.take_front();
    if (done.function != nullptr) done();
  }
  is_busy_ = false;
  if (!writes_.empty()) begin_sync();
}

}  // namespace brokersim
