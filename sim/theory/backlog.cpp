#include "sim/theory/backlog.hpp"

#include <cmath>
#include <numeric>

namespace brokersim::theory {
namespace {

Backlog unlimited_backlog(const System& system, double full_share) {
  const double load = system.arrival_rate / system.capacity();
  const double odds = full_share * load / (1 - load);
  const double share = odds / (1 + odds);
  const double mean_ready = share / (1 - load);
  return {share, mean_ready, system.arrival_rate, mean_ready / system.arrival_rate};
}

/// Each level is `load` times as likely as the one below. Powers are taken from the likelier end,
/// so that they cannot overflow.
std::vector<double> limited_levels(double load, std::uint64_t limit, double full_share) {
  const double peak = load > 1 ? static_cast<double>(limit) : 0;
  std::vector<double> levels(limit + 1);
  for (std::size_t ready = 0; ready <= limit; ++ready) {
    levels[ready] = full_share * std::pow(load, static_cast<double>(ready) - peak);
  }
  const double sum = std::accumulate(levels.begin() + 1, levels.end(), std::pow(load, -peak));
  for (double& level : levels) level /= sum;
  return levels;
}

/// The mean time that an arriving message spends ready, counting nothing for one that is dropped.
/// Little's law does not give it, because a dropped message waits too.
double wait_unless_dropped(const System& system, const std::vector<double>& levels) {
  struct ExpectedWait {
    double delivered = 0;
    /// The wait still to come, times the chance of delivery.
    double wait = 0;
  };
  const std::size_t limit = system.limit->ready;
  const double step = 1 / (system.arrival_rate + system.capacity());
  const double arrives = system.arrival_rate * step;
  const double departs = system.capacity() * step;

  // Follows one message, by the number ahead of it. Each pass has one fewer behind it than the
  // last; the first starts from `limit` behind, where it has been dropped.
  std::vector<ExpectedWait> expected_waits(limit);
  for (std::size_t most_ahead = 0; most_ahead < limit; ++most_ahead) {
    // An arrival at a full queue drops the head, and so moves this message up.
    if (most_ahead > 0) expected_waits[most_ahead] = expected_waits[most_ahead - 1];
    ExpectedWait after_departure{.delivered = 1};
    for (std::size_t ahead = 0; ahead <= most_ahead; ++ahead) {
      ExpectedWait& own = expected_waits[ahead];
      own.delivered = arrives * own.delivered + departs * after_departure.delivered;
      own.wait = arrives * own.wait + departs * after_departure.wait + step * own.delivered;
      after_departure = own;
    }
  }

  double wait = 0;
  for (std::size_t ready = 0; ready <= limit && limit > 0; ++ready) {
    wait += levels[ready] * expected_waits[std::min(ready, limit - 1)].wait;
  }
  return wait;
}

}  // namespace

Backlog backlog_of(const System& system, double full_share) {
  if (!system.limit) return unlimited_backlog(system, full_share);

  Backlog backlog{.levels = limited_levels(system.arrival_rate / system.capacity(),
                                           system.limit->ready, full_share)};
  for (std::size_t ready = 1; ready < backlog.levels.size(); ++ready) {
    backlog.share += backlog.levels[ready];
    backlog.mean_ready += static_cast<double>(ready) * backlog.levels[ready];
  }
  backlog.throughput = system.arrival_rate * (1 - backlog.levels.back());
  const double waiting = system.limit->overflow == LengthLimit::Overflow::drop_head
                             ? system.arrival_rate * wait_unless_dropped(system, backlog.levels)
                             : backlog.mean_ready;
  backlog.mean_wait = waiting / backlog.throughput;
  return backlog;
}

}  // namespace brokersim::theory
