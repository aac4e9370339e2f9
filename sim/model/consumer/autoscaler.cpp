#include "sim/model/consumer/autoscaler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brokersim {

Autoscaler::Autoscaler(ConsumerGroup& group, const AutoscaleSpec& spec)
    : scheduler_(group.services().scheduler),
      group_(group),
      spec_(spec),
      metric_(group, spec),
      ordered_(group.count()),
      cooldown_(spec.cooldown, ordered_) {
  if (spec.hpa) hpa_.emplace(spec, *spec.hpa, ordered_);
  scheduler_.schedule(spec.interval, call<&Autoscaler::decide>(this));
}

std::uint32_t Autoscaler::choose_count() {
  const double needed = metric_.instances_needed();
  if (hpa_) return hpa_->decide(scheduler_.now(), needed, ordered_);
  const double count = std::clamp<double>(std::ceil(needed), spec_.min, spec_.max);
  return cooldown_.add(scheduler_.now(), static_cast<std::uint32_t>(count));
}

void Autoscaler::decide() {
  scheduler_.schedule(scheduler_.now() + spec_.interval, call<&Autoscaler::decide>(this));
  const std::uint32_t count = choose_count();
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
