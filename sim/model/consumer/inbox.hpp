#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sim/model/consumer/held_tasks.hpp"
#include "sim/model/consumer/listed_order.hpp"

namespace brokersim {

/// Deliveries that no worker has taken yet: those that wait for one, and those that are held.
class Inbox {
 public:
  /// `may_be_ready` is called when time alone has changed what is_ready() says.
  Inbox(const ConsumerContext& context, Subscriptions& subscriptions, Action may_be_ready);

  [[nodiscard]] std::size_t size() const { return waiting_.size() + (held_ ? held_->size() : 0); }

  /// Notes when the task has come, and draws its handling time. add() or pass_on() must follow.
  void receive(Task& task, Time arrival) const;
  void add(Task& task);
  /// For a task that was received earlier, and has counted as buffered since.
  void add_buffered(Task& task);
  /// The same before a task arrives. False if it must wait for its arrival.
  bool add_early(Task& task);
  /// For a plain task that a worker takes at once.
  void pass_on(Task& task) const {
    task.next = nullptr;
    context_.meters.buffer.record_wait(0);
  }
  /// Whether a worker can start: on one task, a full batch, or a batch that has waited enough.
  bool is_ready() {
    return waiting_.size() >= batch_size_ || (!waiting_.empty() && has_timed_out());
  }
  /// Up to one batch, as a chain. There must be a task.
  Task* take() { return rarely(batch_size_ > 1) ? take_batch() : &take_one(context_.now()); }

  Task& take_one(Time now);
  /// Null if none waits.
  [[nodiscard]] const Task* next() const { return waiting_.first(); }

  /// No more deliveries will come, so a batch need not wait to be full. It lasts until drop_all().
  void close() { is_closed_ = true; }
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  void drop_all();
  void drop_from(QueueId queue);
  void process_ended();

 private:
  friend class CachePrefetcher;

  Task* take_batch();
  void count(std::int64_t change, Time now) const;
  void hold(Task& task);
  void enqueue(Task& task);
  bool has_timed_out();
  void batch_timed_out() { may_be_ready_(); }

  const ConsumerContext& context_;
  std::size_t batch_size_;
  /// Null unless the queues have an order.
  std::unique_ptr<ListedOrder> order_;
  TaskList waiting_;
  /// Null until a task is held.
  std::unique_ptr<HeldTasks> held_;
  Subscriptions& subscriptions_;
  Action may_be_ready_;
  bool is_closed_ = false;
  Timer<Inbox, &Inbox::batch_timed_out> batch_timer_;
};

}  // namespace brokersim
