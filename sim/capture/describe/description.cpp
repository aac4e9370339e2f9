#include "sim/capture/describe/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/capture/describe/describing.hpp"
#include "sim/capture/describe/id_maker.hpp"

namespace brokersim::capture {
namespace {

std::string flow_stem(const Description& description, const Route& route) {
  if (route.queues.size() == 1) return "to-" + description.queues[route.queues.front()].id;
  return (route.queues.empty() ? "unroutable-in-" : "to-") + route.exchange.name;
}

bool are_even(const std::vector<Arrival>& arrivals) {
  Counts gaps;
  for (std::size_t i = 1; i < arrivals.size(); ++i)
    gaps.push_back(arrivals[i].at - arrivals[i - 1].at);
  if (gaps.empty()) return false;
  return std::sqrt(std::max(covariance(gaps, gaps), 0.0)) <
         0.5 * total_of(gaps) / static_cast<double>(gaps.size());
}

void make_flows(Describing& work) {
  IdMaker ids;
  for (CountedRoute& counted : work.routes) {
    const double messages = counted.arrivals.empty() ? total_of(counted.counts)
                                                     : static_cast<double>(counted.arrivals.size());
    if (messages < 0.5) continue;
    DescribedFlow flow{.id = ids.make(flow_stem(work.description, counted.route)),
                       .route = counted.route,
                       .rate = {messages / work.intervals.duration(), counted.evidence},
                       .arrivals = std::move(counted.arrivals)};
    if (!flow.arrivals.empty()) {
      flow.is_even = are_even(flow.arrivals);
    } else if (flow.rate.evidence.basis == Basis::assumed) {
      flow.curve = {{work.intervals.duration(), flow.rate.value}};
    } else {
      shape_flow(flow, counted.counts, work.intervals);
    }
    work.description.flows.push_back(std::move(flow));
  }
}

std::optional<double> mean_body_bytes(const ObservedQueue& queue) {
  double bytes = 0;
  double messages = 0;
  for (const Sample& sample : queue.bytes.samples) {
    bytes += sample.value;
    messages += queue.ready.value_at(sample.at) + queue.unacked.value_at(sample.at);
  }
  return bytes > 0 && messages > 0 ? std::optional(bytes / messages) : std::nullopt;
}

/// Messages that leave a queue which nobody reads have expired, and Little's law says after what
/// time.
void find_expirations(Describing& work) {
  for (std::size_t index = 0; index < work.description.queues.size(); ++index) {
    DescribedQueue& queue = work.description.queues[index];
    if (queue.is_consumed || queue.sheds || queue.dead_letter_queues.empty() ||
        queue.observed.empty())
      continue;
    const Series& ready = work.observations.queues[queue.observed.front()].ready;
    const double published = total_of(work.gains(index, &ObservedQueue::published));
    if (published > 0 && ready.increase() < published / 2)
      queue.expiration = std::max(ready.mean() * work.intervals.duration() / published, 0.001);
  }
}

void find_backlogs(Describing& work) {
  // Each takes memory in every replication.
  constexpr double kMostBacklog = 5e6;
  Counts backlogs;
  for (std::size_t index = 0; index < work.description.queues.size(); ++index) {
    DescribedQueue& queue = work.description.queues[index];
    if (!queue.observed.empty())
      queue.message_bytes = mean_body_bytes(work.observations.queues[queue.observed.front()]);
    int workers = 0;
    for (const std::size_t reader : work.readers[index]) {
      const DescribedGroup& group = work.description.groups[reader];
      workers += group.count.value * group.setups.front().concurrency;
    }
    const double ready = work.level(index, &ObservedQueue::ready, 0);
    const double held = ready + work.level(index, &ObservedQueue::unacked, 0);
    const bool can_be_filled = !queue.is_stream && queue.declaration.is_null();
    backlogs.push_back(can_be_filled && (ready > 0 || held > workers) ? held : 0);
  }
  double most = kMostBacklog;
  const auto kept = [&] {
    double sum = 0;
    for (const double backlog : backlogs) sum += std::min(backlog, most);
    return sum;
  };
  while (kept() > kMostBacklog) most = std::floor(most / 2);
  if (kept() < total_of(backlogs)) {
    work.description.notes.push_back(fmt::format(
        "The queues held {:.0f} messages at the start. To save memory, each begins with at most "
        "{:.0f} here.",
        total_of(backlogs), most));
  }
  for (std::size_t index = 0; index < backlogs.size(); ++index) {
    work.description.queues[index].backlog =
        static_cast<std::uint64_t>(std::llround(std::min(backlogs[index], most)));
  }
}

/// Keeps the workers half busy.
void guess_services(Describing& work) {
  for (std::size_t index = 0; index < work.seen.size(); ++index) {
    DescribedGroup& group = work.description.groups[index];
    const double workers = work.seen[index].mean_count * group.setups.front().concurrency;
    const double handled = total_of(work.seen[index].handled);
    if (handled > 0 && workers > 0)
      group.rough_service = 0.5 * workers * work.intervals.duration() / handled;
  }
}

}  // namespace

Counts Describing::gains(std::size_t queue, Series ObservedQueue::* counter) const {
  Counts sum = intervals.zeros();
  for (const std::size_t observed : description.queues[queue].observed)
    add_to(sum, intervals.gains(observations.queues[observed].*counter));
  return sum;
}

Counts Describing::deliveries(std::size_t queue) const {
  Counts sum = gains(queue, &ObservedQueue::delivered);
  for (const auto counter :
       {&ObservedQueue::delivered_no_ack, &ObservedQueue::got, &ObservedQueue::got_no_ack}) {
    add_to(sum, gains(queue, counter));
  }
  return sum;
}

double Describing::level(std::size_t queue, Series ObservedQueue::* series, double at) const {
  double sum = 0;
  for (const std::size_t index : description.queues[queue].observed) {
    const ObservedQueue& observed = observations.queues[index];
    if (is_present(observed.presence, at)) sum += (observed.*series).value_at(at);
  }
  return sum;
}

bool Describing::lacks(std::string_view subject) const {
  return std::ranges::any_of(observations.gaps,
                             [&](const Gap& gap) { return gap.subject == subject; });
}

Description describe(const Observations& observations) {
  Describing work(observations);
  work.description.started_at = observations.started_at;
  work.description.duration = work.intervals.duration();
  work.description.interval = work.intervals.length();
  for (const Gap& gap : observations.gaps) work.description.notes.push_back(gap.text);
  if (observations.nodes.size() > 1) {
    work.description.notes.push_back(
        fmt::format("The broker has {} nodes, and the scenario has one. To try their failures, add "
                    "a `cluster`.",
                    observations.nodes.size()));
  }

  find_groups(work);
  count_routes(work);
  find_failures_and_stages(work);
  use_durations(work);
  list_setups(work);
  make_flows(work);
  find_expirations(work);
  find_backlogs(work);
  guess_services(work);
  return std::move(work.description);
}

}  // namespace brokersim::capture
