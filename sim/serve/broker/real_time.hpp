#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "engine/core/time.hpp"
#include "sim/input/quantities.hpp"

namespace boost::asio {
class io_context;
}

namespace brokersim::serve {

class ServedRun;

/// Steps a run by the wall clock, and sleeps until its next event. It works in short slices, so
/// sockets are served however far the run is behind.
class RealTime {
 public:
  using Callback = std::function<void()>;

  static constexpr double kHighestSpeed = 1e6;

  RealTime(boost::asio::io_context& io, Callback on_node_change);
  ~RealTime();
  RealTime(const RealTime&) = delete;
  RealTime& operator=(const RealTime&) = delete;

  /// Begins again from that run's time zero, at the speed of the wall clock. Null lets go of it.
  void follow(ServedRun* run);
  /// A handler is about to use the run. This brings it up to date, and steps it again afterwards.
  void enter();
  /// Runs what is due at once, without waiting for the present handler to end.
  void step();
  /// See ServedBroker::await().
  bool await(const std::function<bool()>& is_answered);

  [[nodiscard]] bool is_paused() const { return is_paused_; }
  [[nodiscard]] double speed() const { return speed_; }
  /// How far it can still be advanced.
  [[nodiscard]] Duration time_left() const;

  /// A pause also ends an advance that is under way.
  void set_paused(bool is_paused);
  void set_speed(double speed);
  void advance(Duration by, Callback done);
  /// The clock stops there.
  void end_at(Time end, Callback done);
  /// Calls back once the sockets have nothing more to read, or have had a quarter of a second.
  void after_input(Callback then);
  /// Calls back once the sockets have been given what is ready for them.
  void after_output(Callback then);

 private:
  using Wall = std::chrono::steady_clock;
  struct Alarm;

  [[nodiscard]] Time due() const;
  /// From now on, due() counts from the present.
  void anchor();
  bool run_events(const std::function<bool()>& work);
  void catch_up();
  bool settle(const std::function<bool()>& is_done, Duration extra_time);
  void settle();
  void sleep();
  void wait_for_quiet(Callback then, Wall::time_point deadline, int quiet_looks);

  boost::asio::io_context& io_;
  std::unique_ptr<Alarm> alarm_;
  Callback on_node_change_;
  ServedRun* run_ = nullptr;

  Wall::time_point wall_anchor_;
  Time anchor_ = 0;
  double speed_ = 1;
  bool is_paused_ = false;
  Time end_ = kLongestDuration;
  Callback on_end_;
  /// Where each advance that is under way ends, in ascending order.
  std::vector<std::pair<Time, Callback>> advances_;

  bool is_running_events_ = false;
  bool is_step_posted_ = false;
  bool is_behind_ = false;
  std::uint64_t uses_ = 0;
};

}  // namespace brokersim::serve
