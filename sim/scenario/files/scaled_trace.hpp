#pragma once

#include "sim/scenario/spec/producer.hpp"

namespace brokersim {

/// The trace with `factor` times as many rows in every stretch of its time: rows are repeated or
/// left out, evenly. Its length, its bursts and its mix of messages stay. At least one row is kept.
Trace scaled_trace(const Trace& trace, double factor);

}  // namespace brokersim
