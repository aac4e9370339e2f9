#include "sim/review/verdicts.hpp"

#include <numeric>

#include "sim/results/stored_summary.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim::review {
namespace {

Verdict verdict_of(const Json& checked) {
  const std::string metric = checked.at("metric");
  const bool holds = checked.at("holds");
  Verdict verdict{holds ? Verdict::Kind::holds : Verdict::Kind::fails, checked.at("that")};
  if (checked.contains("from_s"))
    verdict.expectation += " from " + human_duration(checked.at("from_s"));
  if (checked.contains("to_s"))
    verdict.expectation += " up to " + human_duration(checked.at("to_s"));
  if (checked.contains("in")) verdict.expectation += " in each replication";
  verdict.finding = "it is " + precise_value(metric, number_in(checked.at("value")));
  if (!holds)
    verdict.finding += ", against " + precise_value(metric, number_in(checked.at("bound")));
  if (checked.value("holds_in_part", false))
    verdict.finding += "; a part of the range gives the other verdict";
  return verdict;
}

}  // namespace

RunVerdicts verdicts_in(const Json& entry) {
  RunVerdicts found{entry.at("name")};
  if (entry.contains("error"))
    found.verdicts.push_back({Verdict::Kind::cut_short, "the run ends", entry.at("error")});
  for (const Json& checked : entry.at("expectations"))
    found.verdicts.push_back(verdict_of(checked));
  return found;
}

std::vector<std::size_t> judged_runs(const Summary& summary) {
  std::vector<std::size_t> runs(summary.runs);
  std::iota(runs.begin(), runs.end(), 0);
  const Json best = summary.heading.value("best", Json());
  if (best.is_null()) return runs;
  for (const std::size_t index : runs) {
    if (summary.entry(index).at("parameters") == best) return {index};
  }
  return runs;
}

}  // namespace brokersim::review
