#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/results/summary.hpp"

namespace brokersim::review {

/// An expectation of one run, or the limit that cut the run short.
struct Verdict {
  enum class Kind : std::uint8_t { holds, fails, cut_short };

  Kind kind{};
  /// As it was written, with its window of time.
  std::string expectation;
  /// What was measured: "it is 311 ms".
  std::string finding;
};

struct RunVerdicts {
  std::string run;
  std::vector<Verdict> verdicts;
};

RunVerdicts verdicts_in(const Json& entry);

/// The runs that decide the exit status. `tune` is judged by its answer, and not by the values that
/// it rejected on the way.
std::vector<std::size_t> judged_runs(const Summary& summary);

}  // namespace brokersim::review
