#include "engine/stream/reader.hpp"

#include <algorithm>
#include <string>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/field_rules.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/routing/types/erlang_hash.hpp"

namespace brokersim::engine {
namespace {

constexpr unsigned kFilterBitWidth = 15;

std::uint32_t low_filter_bit(std::uint32_t bits) { return bits & ((1U << kFilterBitWidth) - 1); }
std::uint32_t high_filter_bit(std::uint32_t bits) { return bits >> kFilterBitWidth; }

std::uint64_t start_of_last_chunk(const Log& log) {
  if (log.size() == 0) return log.next_offset();
  const Segment& segment = log.newest_with_records();
  std::size_t position = segment.records.size() - 1;
  while (!segment.records[position].starts_chunk) --position;
  return segment.first_offset + position;
}

}  // namespace

std::uint32_t filter_bits_of(std::string_view value, std::uint32_t filter_bytes) {
  if (value.empty()) return 0;
  const std::uint32_t range = (filter_bytes * 8) - 1;
  const std::uint32_t low = ErlangHash().binary(value).value_below(range) + 1;
  const std::uint32_t high = ErlangHash().binary(value).end_of_list().value_below(range) + 1;
  return high << kFilterBitWidth | low;
}

ChunkFilter::ChunkFilter(const Table& arguments, std::uint32_t filter_bytes) {
  const Field* filter = find(arguments, "x-stream-filter");
  if (filter == nullptr) return;
  const auto* list = filter->as<Array>();
  is_active_ = list != nullptr || filter->as<std::string>() != nullptr;
  for (const Field& item : list != nullptr ? *list : Array{*filter}) {
    if (const auto* value = item.as<std::string>()) {
      wanted_.push_back(filter_bits_of(*value, filter_bytes));
    }
  }
  values_ = wanted_.size();
  const auto* unfiltered_too = find_as<bool>(arguments, "x-stream-match-unfiltered");
  if (unfiltered_too != nullptr && *unfiltered_too) wanted_.push_back(0);
}

bool ChunkFilter::matches(std::span<const LogRecord> chunk) const {
  const auto has_value = [](const LogRecord& record) { return record.filter_bits != 0; };
  if (std::ranges::none_of(chunk, has_value)) return wanted_.back() == 0;
  const auto is_set = [&](std::uint32_t bit) {
    return std::ranges::any_of(chunk, [&](const LogRecord& record) {
      return low_filter_bit(record.filter_bits) == bit ||
             high_filter_bit(record.filter_bits) == bit;
    });
  };
  return std::ranges::any_of(wanted_, [&](std::uint32_t bits) {
    return is_set(low_filter_bit(bits)) && is_set(high_filter_bit(bits));
  });
}

Result<std::uint64_t> starting_offset(const Table& arguments, const Log& log,
                                      const Context& context, const Resource& stream) {
  const Field* offset = find(arguments, "x-stream-offset");
  if (offset == nullptr) return log.next_offset();
  const auto offset_at = [&](std::int64_t seconds) {
    const Time date = std::clamp<std::int64_t>(seconds, 0, 2 * kNever / kSecond) * kSecond;
    return log.offset_at(date - context.settings.epoch);
  };
  if (const auto* number = offset->as<std::int64_t>()) {
    if (offset->type == FieldType::timestamp) return offset_at(*number);
    return std::max(static_cast<std::uint64_t>(std::max<std::int64_t>(*number, 0)),
                    log.first_offset());
  }
  if (const auto* table = offset->as<Table>()) {
    if (const auto* seconds = find_as<std::int64_t>(*table, "timestamp")) {
      return offset_at(*seconds);
    }
  } else if (const auto* text = offset->as<std::string>()) {
    if (*text == "first") return log.first_offset();
    if (*text == "last") return start_of_last_chunk(log);
    if (*text == "next") return log.next_offset();
    if (const auto age = age_of(*text)) return log.offset_at(context.now - *age);
  }
  const ReplyCode code = code_for_bad_age(*offset, ReplyCode::internal_error);
  const std::string reason =
      fmt::format("{{invalid_stream_offset_arg,{{longstr,{}}}}}", erlang_term_of(*offset));
  return refuse(code,
                code == ReplyCode::internal_error
                    ? kCrash
                    : invalid_argument("x-stream-offset", stream, reason),
                "x-stream-offset must be first, last, next, a number, a timestamp or an interval "
                "such as 30m, not {}",
                to_text(*offset));
}

}  // namespace brokersim::engine
