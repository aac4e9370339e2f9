#include "sim/kernel/scheduler.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "sim/kernel/random.hpp"
#include "sim/kernel/timer.hpp"
#include "tests/support/catch.hpp"

namespace brokersim {
namespace {

/// Each event schedules up to two more, on either path, until the budget is spent.
struct Brood {
  Scheduler scheduler;
  Random random{RandomKey(7)};
  std::vector<std::pair<Time, std::size_t>> planned;
  std::vector<std::pair<Time, std::size_t>> seen;

  void spawn() {
    const Time at = scheduler.now() + static_cast<Duration>(random.below(40));
    const Action action = call<&Brood::happen>(this, planned.size());
    planned.emplace_back(at, planned.size());
    random.chance(0.5) ? scheduler.schedule(at, action) : scheduler.schedule_sorted(at, action);
  }

  void happen(std::size_t number) {
    seen.emplace_back(scheduler.now(), number);
    for (auto children = random.below(3); children > 0 && planned.size() < 20'000; --children) {
      spawn();
    }
  }
};

TEST_CASE("events run by time, and ties in the order of scheduling") {
  Brood brood;
  for (int i = 0; i < 500; ++i) brood.spawn();
  for (Time end = 0; end < 100'000; end += 333) REQUIRE(brood.scheduler.run_until(end, 10'000));

  std::ranges::sort(brood.planned);
  CHECK(brood.planned.size() > 5000);
  CHECK(brood.seen == brood.planned);
}

/// Thousands of events that each schedule one more, at a distance that changes over the run.
struct Crowd {
  Scheduler scheduler;
  Random random{RandomKey(11)};
  std::vector<std::pair<Time, std::size_t>> planned;
  std::vector<std::pair<Time, std::size_t>> seen;

  void plan(Time at) {
    scheduler.schedule(at, call<&Crowd::happen>(this, planned.size()));
    planned.emplace_back(at, planned.size());
  }

  void happen(std::size_t number) {
    const Time now = scheduler.now();
    seen.emplace_back(now, number);
    switch (seen.size() / 8000) {
      case 0: return plan(now + static_cast<Duration>(random.exponential() * 1e6));
      case 1: return plan((now / kHour + 1) * kHour);
      case 2: return plan(now + static_cast<Duration>(random.below(50)));
      case 3: return plan(now + (Duration{1} << random.below(50)));
      default: return;
    }
  }
};

TEST_CASE("a crowd of events keeps its order through bursts, lulls and changes of pace") {
  Crowd crowd;
  for (int i = 0; i < 2000; ++i) crowd.plan(i % 3);
  REQUIRE(crowd.scheduler.run_until(kNever, 100'000));

  std::ranges::sort(crowd.planned);
  CHECK(crowd.planned.size() > 30'000);
  CHECK(crowd.seen == crowd.planned);
}

TEST_CASE("a preview shows most events before they happen, and changes no order") {
  Crowd crowd;
  std::set<std::uint64_t> shown;
  crowd.scheduler.preview_with([&](const Action& action) {
    if (crowd.planned.at(action.argument).first >= crowd.scheduler.now())
      shown.insert(action.argument);
  });
  // An event in the far future must not keep nearer ones from being shown.
  crowd.plan(100 * kHour);
  for (int i = 0; i < 2000; ++i) crowd.plan(i % 3);
  REQUIRE(crowd.scheduler.run_until(kNever, 100'000));

  std::ranges::sort(crowd.planned);
  CHECK(crowd.seen == crowd.planned);
  CHECK(shown.size() > crowd.planned.size() / 2);
}

struct Server {
  Scheduler scheduler;
  /// What happened, and the clock then.
  std::vector<std::pair<char, Time>> log;

  void note(char what) { log.emplace_back(what, scheduler.now()); }
  void send(char what) {
    if (scheduler.run_ahead([&](Time) { note(what); })) return;
    scheduler.schedule_request(scheduler.arrival(), call<&Server::note>(this, what), true);
  }
};

TEST_CASE("a request passes the clients' events, but no barrier, no other request and no end") {
  Server server;
  Scheduler& scheduler = server.scheduler;
  scheduler.fix_hops(10);
  scheduler.allow_lookahead();
  for (const auto& [what, at] : {std::pair{'a', 1}, {'b', 3}, {'c', 12}, {'d', 21}, {'e', 45}}) {
    scheduler.schedule_in_client(at, call<&Server::send>(&server, what));
  }
  scheduler.schedule_in_client(5, call<&Server::note>(&server, 'x'));
  scheduler.schedule_in_client(25, call<&Server::note>(&server, 'y'));
  scheduler.schedule(22, call<&Server::note>(&server, 'B'));
  scheduler.run_until(50, 10);

  CHECK(server.log ==
        std::vector<std::pair<char, Time>>{
            {'a', 11}, {'b', 13}, {'x', 5}, {'B', 22}, {'c', 22}, {'y', 25}, {'d', 31}});
  CHECK(scheduler.next_event() == 55);
}

struct Alarm {
  Scheduler scheduler;
  Process process{scheduler};
  std::vector<Time> rang;
  void ring() { rang.push_back(scheduler.now()); }
  Timer<Alarm, &Alarm::ring> timer{process, this};
};

TEST_CASE("a timer rings once, at the time that was set last") {
  Alarm alarm;
  alarm.timer.set(10);
  alarm.timer.set(30);
  alarm.timer.set(20);
  alarm.scheduler.run_until(50, 10);
  alarm.timer.set(60);
  alarm.timer.cancel();
  alarm.scheduler.run_until(100, 10);
  CHECK(alarm.rang == std::vector<Time>{20});
}

TEST_CASE("a paused process catches up when it resumes") {
  Alarm alarm;
  alarm.timer.set(10);
  alarm.process.pause();
  alarm.scheduler.run_until(25, 10);
  alarm.process.resume();
  CHECK(alarm.rang == std::vector<Time>{25});
}

}  // namespace
}  // namespace brokersim
