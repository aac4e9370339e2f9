#pragma once

#include <cstddef>
#include <vector>

#include "sim/model/consumer/context.hpp"

namespace brokersim {

/// Deliveries that no worker has taken yet: those that wait for one, and those on hold.
class Inbox {
 public:
  /// `may_be_ready` is called when time alone has changed what is_ready() says.
  Inbox(const ConsumerContext& context, Action may_be_ready);

  [[nodiscard]] std::size_t size() const { return waiting_.size() + held_.size(); }

  void add(Task& task);
  /// Whether a worker can start: on one task, a full batch, or a batch that has waited enough.
  bool is_ready() {
    return waiting_.size() >= batch_size_ || (!waiting_.empty() && has_timed_out());
  }
  /// Up to one batch, as a chain. There must be a task.
  Task* take() { return rarely(batch_size_ > 1) ? take_batch() : &take_one(); }

  void drop_all();

 private:
  friend class CachePrefetcher;

  Task* take_batch();
  Task& take_one();
  void hold(Task& task);
  bool has_timed_out();
  void end_holds();
  void batch_timed_out() { may_be_ready_(); }

  const ConsumerContext& context_;
  std::size_t batch_size_;
  TaskList waiting_;
  /// A heap, with the first that is due on top.
  std::vector<Task*> held_;
  Action may_be_ready_;
  Timer<Inbox, &Inbox::end_holds> hold_timer_;
  Timer<Inbox, &Inbox::batch_timed_out> batch_timer_;
};

}  // namespace brokersim
