#include "sim/serve/broker/real_time.hpp"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <exception>

#include "sim/serve/broker/served_run.hpp"

namespace brokersim::serve {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::nanoseconds;

constexpr milliseconds kSlice{1};
/// Events that are closer than this share one wake-up.
constexpr microseconds kShortestSleep{100};
/// Memory may be freed by a socket, of which the run hears nothing.
constexpr milliseconds kLongestSleepWhenFull{100};
constexpr std::chrono::hours kLongestSleep{1};

/// On RabbitMQ a request that comes just after a leader's crash waits for the next leader.
constexpr Duration kTimeForElection = 2 * kSecond;

constexpr microseconds kLookInterval{250};
/// A socket's handler may come just after the first look.
constexpr int kQuietLooks = 2;
constexpr milliseconds kLongestWaitForQuiet{250};

}  // namespace

struct RealTime::Alarm {
  boost::asio::steady_timer timer;
  Wall::time_point set_for = Wall::time_point::max();
};

RealTime::RealTime(boost::asio::io_context& io, Callback on_node_change)
    : io_(io),
      alarm_(std::make_unique<Alarm>(Alarm{boost::asio::steady_timer(io)})),
      on_node_change_(std::move(on_node_change)) {}

RealTime::~RealTime() = default;

void RealTime::follow(ServedRun* run) {
  run_ = run;
  wall_anchor_ = Wall::now();
  anchor_ = 0;
  speed_ = 1;
  is_paused_ = is_behind_ = false;
  if (run == nullptr) return;
  for (auto& [target, done] : advances_) target = 0;
  enter();
}

Time RealTime::due() const {
  const auto passed = static_cast<double>(nanoseconds(Wall::now() - wall_anchor_).count());
  const double more = is_paused_ ? 0 : std::min(passed * speed_, static_cast<double>(end_));
  return std::min(anchor_ + static_cast<Time>(more), end_);
}

void RealTime::enter() {
  if (is_running_events_ || run_ == nullptr) return;
  ++uses_;
  if (std::exchange(is_step_posted_, true)) return;
  boost::asio::post(io_, [this] {
    is_step_posted_ = false;
    step();
  });
  if (!is_behind_) catch_up();
}

bool RealTime::run_events(const std::function<bool()>& work) {
  is_running_events_ = true;
  try {
    const bool result = work();
    is_running_events_ = false;
    return result;
  } catch (...) {
    // A run cannot go on from the middle of an event, even if a front end catches this.
    boost::asio::post(io_, [error = std::current_exception()] { std::rethrow_exception(error); });
    throw;
  }
}

void RealTime::catch_up() {
  is_behind_ = !run_events(
      [this] { return run_->run_to(std::max(due(), run_->now()), Wall::now() + kSlice); });
}

bool RealTime::await(const std::function<bool()>& is_answered) {
  return settle(is_answered, is_paused_ ? 0 : kTimeForElection);
}

bool RealTime::settle(const std::function<bool()>& is_done, Duration extra_time) {
  const bool has_answer = run_events([&] { return run_->settle(is_done, extra_time); });
  anchor_ += std::max<Duration>(run_->now() - due(), 0);
  return has_answer;
}

void RealTime::settle() {
  settle([] { return false; }, 0);
}

void RealTime::step() {
  if (is_running_events_ || run_ == nullptr) return;
  catch_up();
  const auto has_arrived = [this] {
    return !advances_.empty() && advances_.front().first <= run_->now();
  };
  // Nothing else would bring a paused cluster's answers, or what the end of an advance has caused.
  if (!is_behind_ && ((run_->take_input() && is_paused_) || has_arrived())) settle();
  if (run_->attend()) on_node_change_();
  while (has_arrived()) {
    const Callback done = std::move(advances_.front().second);
    advances_.erase(advances_.begin());
    done();
  }
  if (on_end_ && run_->now() >= end_) after_output(std::exchange(on_end_, nullptr));
  sleep();
}

void RealTime::sleep() {
  nanoseconds length = run_->is_full() ? nanoseconds(kLongestSleepWhenFull) : kLongestSleep;
  const Time next = run_->next_event();
  if (is_behind_ || next <= run_->now()) {
    length = {};
  } else if (!is_paused_ && run_->now() < end_) {
    const double wait = static_cast<double>(std::min(next, end_) - due()) / speed_;
    length = nanoseconds(static_cast<Duration>(
        std::clamp(wait, static_cast<double>(nanoseconds(kShortestSleep).count()),
                   static_cast<double>(length.count()))));
  }
  const Wall::time_point wake_at = Wall::now() + length;
  // Waking too early is harmless, and setting a timer takes a system call.
  if (wake_at >= alarm_->set_for) return;
  alarm_->timer.expires_at(alarm_->set_for = wake_at);
  alarm_->timer.async_wait([this](const boost::system::error_code& error) {
    if (error) return;
    alarm_->set_for = Wall::time_point::max();
    step();
  });
}

// The controls.

void RealTime::anchor() {
  enter();
  // What a high speed has left undone is given up.
  anchor_ = std::max(run_->now(), advances_.empty() ? 0 : advances_.back().first);
  wall_anchor_ = Wall::now();
}

Duration RealTime::time_left() const {
  return kLongestDuration - std::max(run_->now(), advances_.empty() ? 0 : advances_.back().first);
}

void RealTime::set_paused(bool is_paused) {
  for (auto& [target, done] : advances_) target = is_paused ? 0 : target;
  anchor();
  is_paused_ = is_paused;
}

void RealTime::set_speed(double speed) {
  anchor();
  speed_ = speed;
}

void RealTime::advance(Duration by, Callback done) {
  enter();
  // A TTL counts from when a message reaches its queue.
  if (!is_behind_ && !is_paused_) settle();
  anchor();
  anchor_ = std::min(anchor_ + by, end_);
  advances_.emplace_back(anchor_, std::move(done));
}

void RealTime::end_at(Time end, Callback done) {
  end_ = end;
  on_end_ = std::move(done);
}

void RealTime::after_input(Callback then) {
  wait_for_quiet(std::move(then), Wall::now() + kLongestWaitForQuiet, 0);
}

void RealTime::after_output(Callback then) { boost::asio::post(io_, std::move(then)); }

void RealTime::wait_for_quiet(Callback then, Wall::time_point deadline, int quiet_looks) {
  if (quiet_looks == kQuietLooks || Wall::now() > deadline) return then();
  const auto timer = std::make_shared<boost::asio::steady_timer>(io_, kLookInterval);
  timer->async_wait([this, timer, then = std::move(then), deadline, quiet_looks,
                     uses = uses_](const boost::system::error_code& /*error*/) mutable {
    wait_for_quiet(std::move(then), deadline, uses == uses_ ? quiet_looks + 1 : 0);
  });
}

}  // namespace brokersim::serve
