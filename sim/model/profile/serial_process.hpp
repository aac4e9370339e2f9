#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/core/ring.hpp"
#include "sim/model/disk.hpp"
#include "sim/model/profile/cores.hpp"

namespace brokersim {

/// One of the broker's processes, which does one thing at a time. It works in turns. A turn
/// takes up what is waiting, has a cost of its own, and shows its results when it ends. So a busy
/// process is more efficient than an idle one.
class SerialProcess {
 public:
  struct Work {
    Duration cost = 0;
    /// May be empty.
    Action done;
    /// If there is a next process, or a disk to sync so many bytes, `done` waits for that too.
    SerialProcess* next = nullptr;
    Disk* disk = nullptr;
    std::uint32_t bytes = 0;
    /// Urgent work goes ahead of all other work.
    bool is_urgent = false;
  };

  /// A turn takes up no further work once it has more than `longest_turn` of it.
  SerialProcess(Scheduler& scheduler, Duration turn_cost, Duration longest_turn)
      : scheduler_(scheduler), turn_cost_(turn_cost), longest_turn_(longest_turn) {}

  /// From its next turn on.
  void run_on(Cores& cores) { cores_ = &cores; }
  void post(const Work& work);
  /// The count leaves out urgent work.
  [[nodiscard]] std::size_t waiting() const { return mailbox_.size(); }
  /// For work that turned up while it was doing other work. The next turn pays.
  void charge(Duration cost) { debt_ += cost; }

 private:
  void begin_turn();
  void end_turn();

  Scheduler& scheduler_;
  Duration turn_cost_;
  Duration longest_turn_;
  Cores* cores_ = nullptr;
  Ring<Work> mailbox_;
  Ring<Work> urgent_;
  Ring<Work> in_turn_;
  Duration debt_ = 0;
  bool is_awake_ = false;
};

}  // namespace brokersim
