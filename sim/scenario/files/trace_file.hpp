#pragma once

#include <filesystem>
#include <vector>

#include "sim/scenario/files/table_doubts.hpp"
#include "sim/scenario/spec/producer.hpp"

namespace brokersim {

struct TraceFile {
  Trace trace;
  std::vector<Doubt> doubts;
  /// About blank cells of `work_ms`, which are a doubt only if the producer has no `work`.
  std::vector<Doubt> blank_work;
};

/// Visits those that have a cell for each row, unless they are empty.
template <typename Action>
void for_each_column(Trace& trace, const Action& action) {
  action(trace.time);
  action(trace.work);
  action(trace.routing_key);
  action(trace.size);
  action(trace.priority);
  action(trace.expiration);
  action(trace.delay);
  action(trace.failures);
}

/// Throws InputError.
TraceFile read_trace(const std::filesystem::path& file, const Origin& asked_at);

}  // namespace brokersim
