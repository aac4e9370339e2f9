#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "sim/capture/describe/describing.hpp"
#include "sim/capture/describe/sendings.hpp"
#include "sim/input/text.hpp"

namespace brokersim::capture {
namespace {

/// A higher share would keep a message in the system almost for ever.
constexpr double kMostFailing = 0.95;
/// If more of a queue's messages seem to come from its own consumers, they are not retries.
constexpr double kMostRepublished = 0.6;

/// The broker counts no rejections, but they are the deliveries that are neither acked nor held.
void find_rejections(Describing& work, std::size_t index) {
  DescribedGroup& group = work.description.groups[index];
  const SeenGroup& seen = work.seen[index];
  if (!seen.acks) return;
  double delivered = 0;
  double unsettled = 0;
  double redelivered = 0;
  double blur = 0;
  double most_held = 0;
  for (const std::size_t queue : group.queues) {
    if (work.description.queues[queue].is_stream) return;
    const double own = total_of(work.gains(queue, &ObservedQueue::delivered)) +
                       total_of(work.gains(queue, &ObservedQueue::got));
    Counts held;
    for (std::size_t i = 0; i <= work.intervals.size(); ++i)
      held.push_back(work.level(queue, &ObservedQueue::unacked, work.intervals.start_of(i)));
    delivered += own;
    unsettled +=
        own - total_of(work.gains(queue, &ObservedQueue::acked)) - (held.back() - held.front());
    redelivered += total_of(work.gains(queue, &ObservedQueue::redelivered));
    blur += std::ranges::max(held) - std::ranges::min(held);
    most_held += std::ranges::max(held);
  }
  // A consumer that leaves gives back what it holds, and that is no failure.
  const auto departures = std::ranges::count_if(seen.instances, [](const SeenInstance& instance) {
    return instance.presence.until.has_value();
  });
  const double given_back = std::min(
      redelivered, most_held * static_cast<double>(departures) / std::max(seen.most_instances, 1));
  const double failed = unsettled - given_back;
  const double requeued = redelivered - given_back;
  if (delivered <= 0) return;
  if (requeued >= 3 && requeued >= failed / 2) {
    group.failures = {{std::min(requeued / delivered, kMostFailing),
                       {Basis::inferred, "deliveries that came again"}},
                      Failures::Answer::requeue};
  } else if (failed > blur + 2 + 0.002 * delivered) {
    group.failures = {{std::min(failed / delivered, kMostFailing),
                       {Basis::inferred, "deliveries that were neither acked nor held"}},
                      Failures::Answer::reject};
  }
}

const char* words_for(Sending::Sign sign) {
  switch (sign) {
    case Sending::Sign::own_channel: return "its own channels publish them";
    case Sending::Sign::own_connection: return "its own connections publish them";
    case Sending::Sign::own_host: return "they are published from its hosts";
    case Sending::Sign::matching_channels: break;
  }
  return "for each instance, a channel publishes as many as it acks";
}

/// Finds the routes that take what a group publishes. The broker does not say, but a route's
/// counts rise and fall with those of the channels that feed it.
class SendingPlacer {
 public:
  SendingPlacer(Describing& work, Sending sending)
      : work_(work),
        group_(work.description.groups[sending.group]),
        sending_(std::move(sending)),
        handled_(total_of(work.seen[sending_.group].handled)),
        sent_(total_of(sending_.counts)) {}

  /// Whether it found a route for any of it.
  bool place() {
    if (!follows_handlings()) return false;
    while (is_left()) {
      CountedRoute* route =
          best_route([&](const Counts& counts) { return is_all_from_group(counts); });
      const bool is_whole = route != nullptr;
      if (!is_whole)
        route = best_route([&](const Counts& counts) { return holds_the_rest(counts); });
      if (route == nullptr) break;
      const Counts taken = is_whole ? route->counts : sending_.counts;
      put_down_to_group(route->route, total_of(taken));
      const double left = total_of(route->counts) - total_of(taken);
      take_from(route->counts, taken);
      scale_to(route->counts, left);
      route->evidence = {Basis::inferred, "what was published, less what consumers published"};
      take_from(sending_.counts, taken);
    }
    if (is_left() && sending_.sign == Sending::Sign::own_channel) {
      work_.description.notes.push_back(fmt::format(
          "The consumers {} also published {:.0f} messages that could not be followed. They may be "
          "replies, or be counted as new traffic.",
          in_quotes(group_.id), total_of(sending_.counts)));
    }
    return total_of(sending_.counts) < sent_;
  }

 private:
  [[nodiscard]] bool is_left() const { return total_of(sending_.counts) > 2 + 0.05 * sent_; }

  /// A process that consumes may also publish for other reasons, such as web requests.
  [[nodiscard]] bool follows_handlings() const {
    if (sending_.sign == Sending::Sign::own_channel) return true;
    const double likeness = correlation(sending_.counts, work_.seen[sending_.group].handled);
    if (sending_.sign == Sending::Sign::matching_channels) return likeness > least_correlation();
    const double each = sent_ / handled_;
    const bool is_whole_number = each > 0.5 && std::abs(each - std::round(each)) < 0.03 * each;
    return is_whole_number || group_.framework.value == "celery" || likeness > 0.5;
  }

  [[nodiscard]] bool is_all_from_group(const Counts& route) const {
    const double total = total_of(route);
    const double rest = total_of(sending_.counts);
    if (std::abs(total - rest) <= 1 + 0.03 * rest) {
      return correlation(route, sending_.counts) > std::min(least_correlation(), 0.4) ||
             distance_between(route, sending_.counts) <= 0.1 * rest;
    }
    return total < rest && excess_of(route, sending_.counts) <= 0.1 * total &&
           covariance(route, sending_.counts) > 0.6 * covariance(route, route) &&
           correlation(route, sending_.counts) > least_correlation();
  }

  [[nodiscard]] bool holds_the_rest(const Counts& route) const {
    return excess_of(sending_.counts, route) <= 0.1 * total_of(sending_.counts) &&
           correlation(route, sending_.counts) > least_correlation();
  }

  /// Two standard errors of the correlation of unrelated counts.
  [[nodiscard]] double least_correlation() const {
    return 2 / std::sqrt(static_cast<double>(work_.intervals.size()));
  }

  CountedRoute* best_route(const auto& fits) {
    const std::string& vhost = work_.description.queues[group_.queues.front()].name.vhost;
    CountedRoute* best = nullptr;
    double least = 0;
    for (CountedRoute& route : work_.routes) {
      if (route.route.exchange.vhost != vhost || total_of(route.counts) < 1 || !fits(route.counts))
        continue;
      if (!may_send(route.route, std::min(total_of(route.counts), total_of(sending_.counts))))
        continue;
      const double distance = distance_between(route.counts, sending_.counts) /
                              std::max(correlation(route.counts, sending_.counts), 0.1);
      if (best == nullptr || distance < least) std::tie(best, least) = std::pair(&route, distance);
    }
    return best;
  }

  /// Whether messages on that route come back to the group: by waiting in queues that nobody reads,
  /// or, if `through_stages`, also by other groups.
  [[nodiscard]] bool comes_back(const Route& route, bool through_stages) const {
    std::vector<std::size_t> pending = route.queues;
    std::set<std::size_t> seen;
    while (!pending.empty()) {
      const std::size_t index = pending.back();
      pending.pop_back();
      if (!seen.insert(index).second) continue;
      if (std::ranges::count(group_.queues, index) > 0) return true;
      const DescribedQueue& queue = work_.description.queues[index];
      if (!queue.is_consumed)
        std::ranges::copy(queue.dead_letter_queues, std::back_inserter(pending));
      if (!through_stages) continue;
      for (const std::size_t reader : work_.readers[index]) {
        for (const Forwarding& next : work_.description.groups[reader].forwards)
          std::ranges::copy(next.route.queues, std::back_inserter(pending));
      }
    }
    return false;
  }

  [[nodiscard]] bool stays(const Route& route) const {
    return std::ranges::any_of(route.queues, [&](std::size_t queue) {
      return std::ranges::count(group_.queues, queue) > 0;
    });
  }

  /// A group cannot be the source of all its own messages, however well the counts agree.
  [[nodiscard]] bool may_send(const Route& route, double messages) const {
    if (!comes_back(route, true)) return true;
    const bool is_sure = sending_.sign == Sending::Sign::own_channel && !stays(route);
    return comes_back(route, false) &&
           messages / handled_ <= (is_sure ? kMostFailing : kMostRepublished);
  }

  void put_down_to_group(const Route& route, double messages) {
    const Evidence evidence{Basis::inferred, words_for(sending_.sign)};
    if (!comes_back(route, true)) {
      const double successes =
          handled_ * (1 - (group_.failures ? group_.failures->share.value : 0));
      const double share = messages / successes;
      const double blur = 0.02 + 1 / static_cast<double>(work_.intervals.size());
      const bool is_whole = share > 0.5 && std::abs(share - std::round(share)) < blur * share;
      group_.forwards.push_back({route, {is_whole ? std::round(share) : share, evidence}});
      return;
    }
    const double share = messages / handled_;
    if (group_.failures && group_.failures->answer == Failures::Answer::republish) {
      // A further delay queue, for later attempts. The scenario has one for all.
      group_.failures->share.value = std::min(group_.failures->share.value + share, kMostFailing);
      return;
    }

    group_.failures = {{share, evidence},
                       Failures::Answer::republish,
                       stays(route) ? std::nullopt : std::optional(route),
                       {0, {Basis::assumed, "the broker cannot see it"}}};
  }

  Describing& work_;
  DescribedGroup& group_;
  /// What is not yet placed.
  Sending sending_;
  double handled_;
  double sent_;
};

}  // namespace

void find_failures_and_stages(Describing& work) {
  for (std::size_t group = 0; group < work.seen.size(); ++group) find_rejections(work, group);
  // Channels can match the instances of several groups, and belong to the nearest.
  std::set<const ObservedChannel*> claimed;
  for (const Sending& sending : find_sendings(work)) {
    const auto is_claimed = [&](const ObservedChannel* channel) {
      return claimed.contains(channel);
    };
    if (std::ranges::none_of(sending.channels, is_claimed) && SendingPlacer(work, sending).place())
      claimed.insert(sending.channels.begin(), sending.channels.end());
  }
  for (DescribedGroup& group : work.description.groups) {
    // A handling that is published again has not succeeded.
    if (!group.failures || group.failures->answer != Failures::Answer::republish) continue;
    for (Forwarding& next : group.forwards) {
      const double share = next.share.value / (1 - group.failures->share.value);
      next.share.value = std::abs(share - 1) < 0.05 ? 1 : share;
    }
  }
}

}  // namespace brokersim::capture
