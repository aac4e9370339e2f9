#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "sim/model/consumer/subscriptions.hpp"
#include "sim/model/consumer/token_bucket.hpp"

namespace brokersim {

/// Deliveries that no worker may take yet. Each waits first for its time (`hold`, `due_in` or a
/// retry's countdown), and then for its class's `rate_limit`.
class HeldTasks {
 public:
  /// `release` gets each task when its wait is over. `on_released` follows, if a timer ended it.
  HeldTasks(const ConsumerContext& context, Subscriptions& subscriptions,
            std::function<void(Task&)> release, Action on_released);

  [[nodiscard]] std::size_t size() const;
  void add(Task& task);
  /// Gives up all of them, and leaves the prefetch as it is.
  void move_all_to(TaskList& list);
  /// A new process begins with a token in each bucket.
  void refill_buckets();

 private:
  [[nodiscard]] Time due_time(const Task& task) const;
  void end_holds();
  void pass_rate_limit(Task& task);
  void use_tokens(TokenBucket& bucket);
  void token_arrived(std::uint32_t message_class);

  const ConsumerContext& context_;
  Subscriptions& subscriptions_;
  std::function<void(Task&)> release_;
  Action on_released_;
  /// A heap, with the first that is due on top.
  std::vector<Task*> scheduled_;
  /// By message class.
  std::map<std::uint32_t, TokenBucket> buckets_;
  Timer<HeldTasks, &HeldTasks::end_holds> timer_;
};

}  // namespace brokersim
