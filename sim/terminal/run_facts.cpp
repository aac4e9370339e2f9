#include "sim/terminal/run_facts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/results/stored_summary.hpp"

namespace brokersim {

RunFacts::RunFacts(const Json& entry, const std::vector<std::string>& expected) {
  const Json& parameters = entry.at("parameters");
  const std::string own = entry.at("name");
  const bool is_policy = parameters.value("dispatch", Json()) == own;
  name = !is_policy          ? "“" + own + "”"
         : own == "prefetch" ? "dispatch by prefetch"
                             : own + " dispatch";
  duration_s = number_in(entry.at("duration_s"));
  was_cut_short = entry.contains("error");
  is_guess = entry.contains("alternatives");
  for (const Json& warning : entry.at("warnings")) {
    if (warning.at("code") == "unstable" && growing.empty()) growing = warning.at("subject");
    is_doubtful = is_doubtful || warning.at("code") == "within-noise";
  }
  for (const Json& checked : entry.at("expectations")) {
    ++expectations;
    if (checked.at("holds") == true || failures++ > 0) continue;
    failure = fmt::format(
        "{} (it is {})", checked.at("that").get<std::string>(),
        human_value(checked.at("metric").get<std::string>(), number_in(checked.at("value"))));
  }
  for (const auto& [metric, figure] : entry.at("metrics").get_ref<const Json::object_t&>()) {
    if (!metric.starts_with("total.") && std::ranges::count(expected, metric) == 0) continue;
    metrics[metric] = metric_from(figure);
  }
}

}  // namespace brokersim
