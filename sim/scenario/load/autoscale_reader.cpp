#include <algorithm>
#include <optional>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/load/readers.hpp"

namespace brokersim {
namespace {

constexpr Duration kHpaPeriod = 15 * kSecond;

/// Kubernetes counts whole seconds, up to a limit of its own.
auto seconds_in(std::int64_t least, std::int64_t most) {
  return [=](const YamlNode& node) { return as_integer(node, least, most) * kSecond; };
}

std::vector<ScalingRules::Policy> read_scaling_policies(const YamlNode& list) {
  using Policy = ScalingRules::Policy;
  std::vector<Policy> policies;
  for (const YamlNode& item : items_of(list)) {
    Policy& policy = policies.emplace_back();
    MapReader::read(item, "a scaling policy", [&](MapReader& map) {
      map.required("type", policy.type, one_of<Policy::Type>({"Pods", "Percent"}));
      map.required("value", policy.value, integer_in<std::uint32_t>(1));
      map.required("periodSeconds", policy.period, seconds_in(1, 1800));
    });
  }
  if (policies.empty()) throw list.error("is empty", "add a policy, or remove it for the default");
  return policies;
}

void read_scaling_rules(MapReader& behavior, const char* key, ScalingRules& rules) {
  const YamlNode* node = behavior.find(key);
  if (node == nullptr) return;
  MapReader::read(*node, key, behavior.mistakes(), [&](MapReader& map) {
    map.optional("stabilizationWindowSeconds", rules.stabilization, seconds_in(0, 3600));
    map.optional("selectPolicy", rules.select,
                 one_of<ScalingRules::Select>({"Max", "Min", "Disabled"}));
    map.optional("policies", rules.policies, read_scaling_policies);
    map.optional("tolerance", rules.tolerance, as_share);
  });
}

/// What is left out has Kubernetes' default.
HpaSpec read_hpa(MapReader& map, const AutoscaleSpec& scale) {
  using Type = ScalingRules::Policy::Type;
  double tolerance = 0.1;
  map.optional("tolerance", tolerance, as_share);
  HpaSpec hpa{.up = {.tolerance = tolerance},
              .down = {.tolerance = tolerance, .stabilization = scale.cooldown}};
  const YamlNode* behavior = map.find("behavior");
  if (behavior == nullptr) return hpa;
  hpa.has_behavior = true;
  hpa.up.policies = {{Type::pods, 4, kHpaPeriod}, {Type::percent, 100, kHpaPeriod}};
  hpa.down.policies = {{Type::percent, 100, kHpaPeriod}};
  MapReader::read(*behavior, "behavior", map.mistakes(), [&](MapReader& inner) {
    read_scaling_rules(inner, "scaleUp", hpa.up);
    read_scaling_rules(inner, "scaleDown", hpa.down);
  });
  const YamlNode* down = behavior->find("scaleDown");
  if (scale.min > 0 && down != nullptr && down->find("stabilizationWindowSeconds") != nullptr) {
    map.refuse("cooldown", "is also given as scaleDown.stabilizationWindowSeconds", "keep one");
  }
  return hpa;
}

std::optional<AutoscaleSpec::Jobs> read_jobs(const YamlNode& node) {
  using Jobs = AutoscaleSpec::Jobs;
  if (node.is("accurate")) return Jobs::accurate;
  const bool is_on = as_word_index(node, {"false", "true", "default", "accurate"}) > 0;
  return is_on ? std::optional(Jobs::standard) : std::nullopt;
}

}  // namespace

AutoscaleSpec read_autoscale(const YamlNode& node) {
  using Metric = AutoscaleSpec::Metric;
  AutoscaleSpec spec;
  MapReader::read(node, "autoscale", [&](MapReader& map) {
    map.optional("jobs", spec.jobs, read_jobs);
    const bool names_hpa_rules = map.find("tolerance") != nullptr;
    const bool is_hpa = map.find("behavior") != nullptr || names_hpa_rules;
    if (spec.jobs) spec.min = 0;
    if (spec.jobs == AutoscaleSpec::Jobs::standard) spec.metric = Metric::total;
    if (is_hpa) spec.interval = kHpaPeriod;

    map.optional("min", spec.min, integer_in<std::uint32_t>(0, kMostInstances));
    map.required("max", spec.max,
                 integer_in<std::uint32_t>(std::max(spec.min, 1U), kMostInstances));
    map.optional("metric", spec.metric, one_of<Metric>({"ready", "total", "publish_rate"}));
    if (!spec.jobs || map.find("target") != nullptr) {
      map.required("target", spec.target, [&](const YamlNode& value) {
        const bool is_rate = spec.metric == Metric::publish_rate && !parse_number(value.text);
        return is_rate && as_rate(value) > 0 ? as_rate(value) : as_positive_number(value);
      });
    }
    map.optional("interval", spec.interval, as_positive_duration);
    map.optional("cooldown", spec.cooldown, as_duration);
    map.optional("startup", spec.startup, as_duration);
    if (spec.jobs) {
      for (const char* key : {"cooldown", "tolerance", "behavior"}) {
        map.refuse(key, "does not apply to jobs, which end by themselves", "remove it");
      }
    } else if (is_hpa) {
      spec.hpa = read_hpa(map, spec);
    }
  });
  return spec;
}

}  // namespace brokersim
