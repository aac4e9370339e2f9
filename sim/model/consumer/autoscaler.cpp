#include "sim/model/consumer/autoscaler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brokersim {

Autoscaler::Autoscaler(ConsumerGroup& group, const AutoscaleSpec& spec)
    : scheduler_(group.services().scheduler), group_(group), spec_(spec), ordered_(group.count()) {
  wishes_.push_back({0, ordered_});
  scheduler_.schedule(spec.interval, call<&Autoscaler::decide>(this));
}

double Autoscaler::read_metric() {
  const ClientServices& services = group_.services();
  std::int64_t ready = 0;
  std::int64_t unacked = 0;
  Count enqueued = 0;
  for (const std::string& id : group_.spec().queues) {
    const QueueMeters& queue =
        services.recorder.meters().queues[services.queues.inventory().queue_index(id)];
    ready += queue.ready.value();
    unacked += queue.unacked.value();
    enqueued += queue.ever_enqueued;
  }
  const Count arrivals = enqueued - std::exchange(enqueued_before_, enqueued);
  switch (spec_.metric) {
    case AutoscaleSpec::Metric::ready: return static_cast<double>(ready);
    case AutoscaleSpec::Metric::total: return static_cast<double>(ready + unacked);
    case AutoscaleSpec::Metric::publish_rate: break;
  }
  return static_cast<double>(arrivals) / to_seconds(spec_.interval);
}

std::uint32_t Autoscaler::steadied(std::uint32_t wish) {
  while (!wishes_.empty() && wishes_.back().count <= wish) wishes_.pop_back();
  while (!wishes_.empty() && wishes_.front().at + spec_.cooldown <= scheduler_.now()) {
    wishes_.pop_front();
  }
  wishes_.push_back({scheduler_.now(), wish});
  return wishes_.front().count;
}

void Autoscaler::decide() {
  scheduler_.schedule(scheduler_.now() + spec_.interval, call<&Autoscaler::decide>(this));
  const double needed = std::ceil(read_metric() / spec_.target);
  const std::uint32_t count =
      steadied(static_cast<std::uint32_t>(std::clamp<double>(needed, spec_.min, spec_.max)));
  if (count > std::exchange(ordered_, count)) {
    scheduler_.schedule(scheduler_.now() + spec_.startup,
                        call<&Autoscaler::instances_started>(this, count));
  }
  group_.set_count(std::min(group_.count(), ordered_));
}

void Autoscaler::instances_started(std::uint32_t count) {
  group_.set_count(std::max(group_.count(), std::min(count, ordered_)));
}

}  // namespace brokersim
