#include "sim/model/consumer/hpa.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>

namespace brokersim {

Hpa::Hpa(const AutoscaleSpec& spec, const HpaSpec& rules, std::uint32_t at_start)
    : spec_(spec),
      rules_(rules),
      lowest_(rules.up.stabilization, at_start),
      highest_(rules.down.stabilization, at_start) {
  for (const ScalingRules* direction : {&rules.up, &rules.down}) {
    for (const ScalingRules::Policy& policy : direction->policies) {
      longest_period_ = std::max(longest_period_, policy.period);
    }
  }
}

std::uint32_t Hpa::decide(Time now, double needed, std::uint32_t current) {
  if (needed > 0) last_active_ = now;
  if (current == 0) return needed > 0 ? 1 : 0;
  if (spec_.min == 0 && needed == 0 && now - last_active_ >= spec_.cooldown) return 0;
  const double allowed = stabilize_and_limit(now, recommend(needed, current), current);
  const double count = std::clamp<double>(allowed, std::max(spec_.min, 1U), spec_.max);
  if (count != current) remember({now, count - current});
  return static_cast<std::uint32_t>(count);
}

std::uint32_t Hpa::recommend(double needed, std::uint32_t current) const {
  const double ratio = needed / current;
  if (ratio >= 1 - rules_.down.tolerance && ratio <= 1 + rules_.up.tolerance) return current;
  return static_cast<std::uint32_t>(
      std::min<double>(std::ceil(needed), std::numeric_limits<std::uint32_t>::max()));
}

double Hpa::stabilize_and_limit(Time now, std::uint32_t recommended, std::uint32_t current) {
  const std::uint32_t highest = highest_.add(now, recommended);
  if (!rules_.has_behavior) return std::min(highest, std::max(2 * current, 4U));
  const double stable = std::clamp(current, lowest_.add(now, recommended), highest);
  return std::clamp(stable, current - largest_step(rules_.down, -1, now, current),
                    current + largest_step(rules_.up, 1, now, current));
}

double Hpa::largest_step(const ScalingRules& rules, double direction, Time now,
                         std::uint32_t current) const {
  if (rules.select == ScalingRules::Select::disabled) return 0;
  std::optional<double> chosen;
  for (const ScalingRules::Policy& policy : rules.policies) {
    double before = current;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].at > now - policy.period) before -= steps_[i].change;
    }
    // A percentage is rounded away from the count, so it always allows one instance.
    const double in_period = policy.type == ScalingRules::Policy::Type::pods
                                 ? policy.value
                                 : std::ceil(before * policy.value / 100);
    const double left = in_period - direction * (current - before);
    const bool wants_most = rules.select == ScalingRules::Select::max;
    if (!chosen || (wants_most ? left > *chosen : left < *chosen)) chosen = left;
  }
  return std::max(chosen.value_or(0), 0.0);
}

void Hpa::remember(Step step) {
  while (!steps_.empty() && steps_.front().at <= step.at - longest_period_) steps_.pop_front();
  steps_.push_back(step);
}

}  // namespace brokersim
