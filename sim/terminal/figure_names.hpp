#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Metrics and parts, as a sentence names them.

namespace brokersim {

struct FigureName {
  enum class Better : std::uint8_t { lower, higher, neither };

  /// "p99 latency", "the backlog of queue work".
  std::string phrase;
  Better better{};
};

/// Nothing for a metric that is seldom anyone's question.
std::optional<FigureName> name_of_figure(std::string_view metric);

/// "queue work" for `queues.work`.
std::string name_of_part(std::string_view path);

}  // namespace brokersim
