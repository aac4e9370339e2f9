#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "sim/results/summary.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim {

/// What the answer's sentences need of one run. A sweep's whole entries would not all fit in
/// memory.
struct RunFacts {
  /// Keeps the totals, and the `expected` metrics.
  RunFacts(const Json& entry, const std::vector<std::string>& expected);

  [[nodiscard]] const Metric& operator[](const std::string& metric) const {
    static const Metric none;
    const auto found = metrics.find(metric);
    return found != metrics.end() ? found->second : none;
  }
  [[nodiscard]] std::string text(const std::string& metric) const {
    return human_estimate(metric, (*this)[metric]);
  }
  [[nodiscard]] bool has_done_all() const {
    return (*this)["total.unfinished"].value == 0 && (*this)["total.lost"].value == 0;
  }
  [[nodiscard]] bool is_sound() const {
    return growing.empty() && (*this)["total.lost"].value == 0;
  }

  std::string name;
  double duration_s = 0;
  bool was_cut_short = false, is_guess = false, is_doubtful = false;
  /// The path of a backlog that is still growing.
  std::string growing;
  std::size_t expectations = 0, failures = 0;
  std::string failure;
  std::map<std::string, Metric> metrics;
};

}  // namespace brokersim
