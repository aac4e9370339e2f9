#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "engine/core/hints.hpp"
#include "engine/core/ring.hpp"
#include "engine/core/time.hpp"
#include "sim/kernel/action.hpp"
#include "sim/kernel/event_lane.hpp"
#include "sim/kernel/event_list.hpp"

namespace brokersim {

/// The virtual clock and its event list. Events run by time, and at one instant in the order in
/// which they were scheduled.
///
/// If every hop between the clients and their server takes the same time, no request can overtake
/// another. The server may then take a request as soon as it is sent, with the clock moved on to
/// its arrival, and the request needs no event. This is the lookahead of parallel simulation. Only
/// the clients' own events may be passed in that way: any other is a barrier.
class Scheduler {
 public:
  [[nodiscard]] Time now() const { return now_; }
  /// Until start(), a model is being set up, and may take its steps in no time.
  [[nodiscard]] bool has_started() const { return has_started_; }
  void start() { has_started_ = true; }

  void schedule(Time at, Action action) {
    add_barrier(at);
    schedule_in_client(at, action);
  }

  /// No hop that arrives then or later runs before that instant has come.
  void add_barrier(Time at) {
    if (looks_ahead_) keep_barrier(at);
  }

  /// For a hop to a client that no later one may pass.
  void add_barrier_at_arrival() { add_barrier(arrival()); }

  /// For an action that reaches the server only by sending requests, and reads nothing of it.
  void schedule_in_client(Time at, Action action) { list_.push_last(at, next_order_++, action); }

  /// For a hop. It is quick if times mostly come in ascending order.
  void schedule_sorted(Time at, Action action) {
    if (!lane_.takes(at)) [[unlikely]] {
      return schedule_unsorted(at, action.function, action.target, action.argument);
    }
    lane_.push({at, next_hop_order(), action});
  }

  /// Ahead of every event of that instant that schedule() made.
  void schedule_first(Time at, Action action);

  /// Promises that every hop takes this long. Unless that is no time, hops now follow the other
  /// events of their instant, so that their order does not depend on when they were scheduled.
  void fix_hops(Duration latency);
  [[nodiscard]] bool has_fixed_hops() const { return has_fixed_hops_; }
  // These two need fixed hops.
  [[nodiscard]] Duration latency() const { return latency_; }
  [[nodiscard]] Time arrival() const { return now_ + latency_; }
  /// Lets requests run ahead of the clock, which changes no result. It needs fixed hops.
  void allow_lookahead();

  /// A hop from a client to the server. It may run ahead only if it reads nothing of the client.
  void schedule_request(Time at, Action action, bool may_run_ahead) {
    looks_ahead_ ? queue_request(at, action.function, action.target, action.argument, may_run_ahead)
                 : schedule_sorted(at, action);
  }

  /// Whether a hop that is sent now arrives before any barrier.
  [[nodiscard]] bool is_clear_ahead() const { return now_ < send_ahead_before_; }

  /// Runs a request now, with the time of its arrival, unless something may have to come first.
  /// The client's event must end with this call.
  template <typename Arrive>
  bool run_ahead(const Arrive& arrive) {
    const Time sent = now_;
    if (rarely(sent >= send_ahead_before_) && (!is_instant_ || next_event() <= sent)) return false;
    arrive(now_ = sent + latency_);
    now_ = sent;
    return true;
  }

  /// Runs all events before `end`, and moves the clock there. Returns false, with the clock at
  /// that instant, if one instant takes more than `events_per_instant`; a later call goes on.
  bool run_until(Time end, std::uint64_t events_per_instant);

  void preview_with(EventList::Preview preview) { list_.preview_with(std::move(preview)); }

  /// kNever or later if there is none.
  [[nodiscard]] Time next_event() const {
    return std::min({lane_.next().at, list_.next().at,
                     requests_.empty() ? kNever : requests_.front().event.at});
  }

 private:
  struct Request {
    Event event;
    bool may_run_ahead = false;
  };

  std::uint64_t next_hop_order() { return next_order_++ | hop_order_; }
  // The action comes in parts, which stay in registers.
  void schedule_unsorted(Time at, Action::Function function, void* target, std::uint64_t argument);
  void queue_request(Time at, Action::Function function, void* target, std::uint64_t argument,
                     bool may_run_ahead);
  void run_requests(Time end);
  void keep_barrier(Time at);
  Time next_barrier();

  Time now_ = 0;
  std::uint64_t next_order_ = std::uint64_t{1} << 62U;
  std::uint64_t hop_order_ = 0;
  Duration latency_ = 0;
  /// A request that is sent before this meets no barrier and no waiting request.
  Time send_ahead_before_ = 0;
  bool has_fixed_hops_ = false;
  bool looks_ahead_ = false;
  /// Hops take no time, so a request may run at once if no other event is due.
  bool is_instant_ = false;
  bool has_started_ = false;
  Ring<Request> requests_;
  EventLane lane_;
  EventList list_;
  std::uint64_t next_first_order_ = 0;
  std::priority_queue<Time, std::vector<Time>, std::greater<>> barriers_;
};

}  // namespace brokersim
