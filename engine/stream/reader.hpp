#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "engine/amqp/refusals.hpp"
#include "engine/amqp/table.hpp"
#include "engine/context.hpp"
#include "engine/stream/log.hpp"

namespace brokersim::engine {

struct Consumer;

/// The two bits that a value sets in a chunk's Bloom filter of that size, as LogRecord keeps them.
/// The empty text stands for no value.
std::uint32_t filter_bits_of(std::string_view value, std::uint32_t filter_bytes);

/// The chunks that a subscription's x-stream-filter and x-stream-match-unfiltered let through.
class ChunkFilter {
 public:
  ChunkFilter() = default;
  ChunkFilter(const Table& arguments, std::uint32_t filter_bytes);

  [[nodiscard]] bool is_active() const { return is_active_; }
  /// It is a list without any text.
  [[nodiscard]] bool is_empty_list() const { return is_active_ && values_ == 0; }
  [[nodiscard]] bool matches(std::span<const LogRecord> chunk) const;

 private:
  bool is_active_ = false;
  std::size_t values_ = 0;
  /// The last alone decides on a chunk in which no message has a value.
  std::vector<std::uint32_t> wanted_;
};

/// Where a subscription's x-stream-offset makes it begin. That may be beyond the end of the log.
Result<std::uint64_t> starting_offset(const Table& arguments, const Log& log,
                                      const Context& context, const Resource& stream);

/// A subscription's place in a stream.
struct StreamReader {
  Consumer* consumer = nullptr;
  ChunkFilter filter;
  std::uint64_t next_offset = 0;
  /// It has none while it waits for an offset beyond the end of the log.
  std::uint64_t next_index = std::numeric_limits<std::uint64_t>::max();
  /// The segment that it has open, and may finish even if retention deletes it. Null once it has
  /// finished a deleted one.
  const Segment* segment = nullptr;
  /// It is inside a chunk that its filter has let through, up to this offset.
  std::uint64_t chunk_end = 0;
};

}  // namespace brokersim::engine
