#pragma once

#include <cstdint>

#include "engine/core/ring.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/metrics/meters.hpp"
#include "sim/scenario/spec/consumer.hpp"

namespace brokersim {

/// Something that workers share, such as a database: so many at once, the rest waiting in line.
class Resource {
 public:
  enum class Answer : std::uint8_t { granted, timed_out, down };

  /// One worker's dealings with the resource.
  class Lease {
   public:
    virtual ~Lease() = default;
    /// May come before request() returns.
    virtual void answered(Answer answer) = 0;

   private:
    friend class Resource;
    enum class State : std::uint8_t { none, waiting, holding };

    State state_ = State::none;
    /// Its place in the line, or the resource's `generation_` when it was granted.
    std::uint64_t number_ = 0;
  };

  Resource(Process& environment, const ResourceSpec& spec, ResourceMeters& meters);

  void request(Lease& lease);
  /// Gives up a slot or a place in the line. True if it held a slot that never went down.
  bool release(Lease& lease);

  [[nodiscard]] std::uint32_t capacity() const { return capacity_; }
  void set_capacity(std::uint32_t capacity);

 private:
  struct Waiter {
    /// Null if it has left.
    Lease* lease = nullptr;
    Time since = 0;
  };

  void count_busy(std::int64_t change);
  void grant(Lease& lease);
  Lease& take_first_waiter();
  void leave_line(Lease& lease);
  void serve_line();
  void go_down(Duration down_for);
  void watch_timeout();
  void time_out();

  const Scheduler& scheduler_;
  const ResourceSpec& spec_;
  ResourceMeters& meters_;
  std::uint32_t capacity_ = 0;
  /// Waiters that have left stay as gaps, but never at the front.
  Ring<Waiter> line_;
  std::uint64_t front_number_ = 0;
  /// Counts the times that an overload has taken the resource down.
  std::uint64_t generation_ = 0;
  Time down_until_ = 0;
  Timer<Resource, &Resource::time_out> timer_;
};

}  // namespace brokersim
