// The input is a CSV file, read as a trace, as samples and as a rate over time.

#include <algorithm>

#include "sim/scenario/files/rate_file.hpp"
#include "sim/scenario/files/samples_file.hpp"
#include "sim/scenario/files/trace_file.hpp"
#include "tests/fuzz/fuzz.hpp"

void brokersim::fuzz::try_input(std::string_view text) {
  const std::filesystem::path file = as_file(text);
  accepts([&] {
    const Trace trace = read_trace(file, {}).trace;
    require(trace.time.at(0) >= 0 && std::ranges::is_sorted(trace.time), "times ascend from 0");
    require(trace.work.empty() || trace.work.size() == trace.time.size(), "columns are whole");
  });
  accepts([&] {
    for (const Phase& phase : read_rate_file(file, {}, {}).phases) {
      require(phase.length > 0 && phase.first_rate >= 0, "phases take time, at a rate");
    }
  });
  accepts([&] { read_samples(file, {Measure::duration, "work", ""}, {}); });
}
