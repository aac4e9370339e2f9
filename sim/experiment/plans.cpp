#include "sim/experiment/plans.hpp"

#include <utility>

#include "sim/experiment/expectations.hpp"

namespace brokersim {
namespace {

RunPlan make_plan(Scenario scenario, const Variant* variant) {
  std::erase_if(scenario.expectations, [&](const Expectation& expectation) {
    return expectation.variant && (variant == nullptr || *expectation.variant != variant->name);
  });
  require_known_metrics(scenario);
  if (variant == nullptr) return {.name = scenario.name, .scenario = std::move(scenario)};
  return {variant->name, variant->overrides, std::move(scenario)};
}

std::vector<Variant> all_points(const Grid& grid) {
  std::vector<Variant> points;
  points.reserve(grid.size());
  for (std::size_t index = 0; index < grid.size(); ++index) points.push_back(grid.point(index));
  return points;
}

}  // namespace

PlanList list_of(std::vector<RunPlan> plans) {
  const std::size_t count = plans.size();
  return {count, [plans = std::move(plans)](std::size_t index) { return plans[index]; }};
}

RunPlan plan_run(const ScenarioFile& file) { return make_plan(file.load(), nullptr); }

RunPlan plan_variant(const ScenarioFile& file, const Variant& variant) {
  return make_plan(file.with(variant.overrides).load(), &variant);
}

ScenarioFile with_variants_to_compare(const ScenarioFile& file, const std::vector<Axis>& axes) {
  if (!axes.empty()) return file.with_variants(all_points(Grid(axes)));
  if (!file.variants().empty()) return file;
  if (const auto usual = file.framework_variants(); !usual.empty())
    return file.with_variants(usual);
  return file.with_variants(
      all_points(Grid({parse_axis("dispatch=round-robin,fair,prefetch", "compare")})));
}

std::vector<RunPlan> plan_variants(const ScenarioFile& file) {
  std::vector<RunPlan> plans;
  for (const Variant& variant : file.variants()) plans.push_back(plan_variant(file, variant));
  return plans;
}

PlanList plan_points(const ScenarioFile& file, const Grid& grid, std::vector<std::size_t> points) {
  const std::size_t count = points.size();
  // Else each point would copy and check every value of every axis again.
  return {count, [file = file.with_sweep({}), grid, points = std::move(points)](std::size_t index) {
            return plan_variant(file, grid.point(points[index]));
          }};
}

}  // namespace brokersim
