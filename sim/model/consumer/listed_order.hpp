#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "sim/model/network/task.hpp"

namespace brokersim {

/// Keeps a list of tasks sorted by their queue's place in the consumer's `queue`, and each queue's
/// tasks in order of arrival. Others may take from the front of the list without telling it.
class ListedOrder {
 public:
  explicit ListedOrder(std::size_t queues) : runs_(queues) {}

  void insert(TaskList& list, Task& task, std::size_t place) {
    forget_taken(size_ - list.size());
    Task* before = nullptr;
    for (std::size_t earlier = 0; earlier <= place; ++earlier) {
      if (runs_[earlier].size > 0) before = runs_[earlier].last;
    }
    list.insert_after(before, task);
    runs_[place] = {&task, runs_[place].size + 1};
    size_ = list.size();
  }

 private:
  /// One queue's part of the list.
  struct Run {
    Task* last = nullptr;
    std::size_t size = 0;
  };

  void forget_taken(std::size_t taken) {
    for (Run& run : runs_) {
      const std::size_t part = std::min(run.size, taken);
      run.size -= part;
      taken -= part;
    }
  }

  std::vector<Run> runs_;
  /// Of the list, after the last insertion.
  std::size_t size_ = 0;
};

}  // namespace brokersim
