#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>

#include "engine/amqp/ids.hpp"
#include "engine/core/prefetch.hpp"
#include "engine/core/time.hpp"

namespace brokersim {

/// A delivery, from when the broker sends it until its client has done with it. It stays in one
/// place all that time, and belongs to the link, an inbox or a worker.
struct alignas(kCacheLine) Task {
  /// The next of its chain: in a list, a worker's batch or the pool.
  Task* next = nullptr;
  engine::DeliveryTag tag = 0;
  Time received = 0;
  /// When its `hold` ended.
  Time due = 0;
  /// The length of its first attempt, drawn in advance. A later change of settings makes it void.
  Duration handling_time = 0;
  engine::Body body{};
  engine::QueueId queue{};
  engine::Symbol routing_key{};
  /// Which opening of the channel its tag belongs to.
  std::uint32_t opening = 0;
  /// It is a first delivery that takes some time, wants no reply, and is not held.
  bool is_plain = false;
  /// Otherwise the three rare members are all 0, and their cache line need not be touched.
  bool has_rare_members = false;
  std::uint32_t earlier_deliveries = 0;

  engine::Symbol reply_to{};
  std::uint32_t deaths = 0;
  /// From a stream: the low bits of its offset and, once a reader has it, of its StreamIndex.
  std::uint32_t place_in_stream = 0;
};

/// Visits a chain, which may be null. The visitor may move the task elsewhere.
template <typename Visit>
void each_task(Task* chain, const Visit& visit) {
  while (chain != nullptr) visit(*std::exchange(chain, chain->next));
}

class TaskPool {
 public:
  /// With whatever it last held.
  Task& acquire() {
    if (free_ == nullptr) [[unlikely]] {
      extend();
    }
    return *std::exchange(free_, free_->next);
  }

  void release(Task& task) { task.next = std::exchange(free_, &task); }

 private:
  [[gnu::cold, gnu::noinline]] void extend() { release(all_.emplace_back()); }

  Task* free_ = nullptr;
  std::deque<Task> all_;
};

/// Tasks, first in first out, linked through themselves.
class TaskList {
 public:
  TaskList() = default;
  TaskList(const TaskList&) = delete;
  TaskList& operator=(const TaskList&) = delete;

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Task& front() const { return *front_; }
  /// Null if it is empty.
  [[nodiscard]] const Task* first() const { return front_; }
  void prefetch_back() const { prefetch(*end_); }

  void push_back(Task& task) {
    task.next = nullptr;
    *std::exchange(end_, &task.next) = &task;
    ++size_;
  }

  /// Behind a task of this list, or at the front if `before` is null.
  void insert_after(Task* before, Task& task) {
    Task** link = before != nullptr ? &before->next : &front_;
    task.next = std::exchange(*link, &task);
    if (end_ == link) end_ = &task.next;
    ++size_;
  }

  Task& take_front() {
    Task& task = *front_;
    front_ = std::exchange(task.next, nullptr);
    // A branch would often be mispredicted.
    end_ = std::array{end_, &front_}[static_cast<std::size_t>(--size_ == 0)];
    return task;
  }

  /// As a chain.
  Task* take_all() {
    end_ = &front_;
    size_ = 0;
    return std::exchange(front_, nullptr);
  }

 private:
  Task* front_ = nullptr;
  Task** end_ = &front_;
  std::size_t size_ = 0;
};

}  // namespace brokersim
