#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/serve/management/call.hpp"

namespace brokersim::serve::api {

/// Writes counters and levels with their rates, and with the samples that the query asks for. All
/// times are the simulation's. Several histories give their sum.
class Figures {
 public:
  using Histories = std::vector<const engine::History*>;

  explicit Figures(const Call& call);

  /// Whether the query leaves out all but the settings.
  [[nodiscard]] bool are_disabled() const { return are_disabled_; }
  /// `messages`, `messages_ready` and `messages_unacknowledged`.
  void add_levels(Json& target, const Histories& histories) const;

  // Each adds `message_stats`, unless no message has moved yet.
  void add_queue_counters(Json& target, const engine::History* history) const;
  void add_exchange_counters(Json& target, const engine::History* history) const;
  /// Also for virtual hosts and the overview, which sum their channels.
  void add_channel_counters(Json& target, const Histories& histories) const;

 private:
  struct Range {
    Duration age = 0;
    Duration step = 0;
  };
  struct Column {
    std::string name;
    std::vector<engine::Figure> summed;
  };

  static std::optional<Range> range_in(const Call& call, const std::string& kind);
  void add(Json& target, const Column& column, const Histories& histories,
           const std::optional<Range>& range) const;
  void add_counters(Json& target, const std::vector<Column>& columns,
                    const Histories& histories) const;
  static std::vector<Column> with_deliveries(std::vector<Column> columns);
  /// The last time up to now whose date is a multiple of the step.
  [[nodiscard]] Time last_multiple_of(Duration step) const;

  Time now_;
  Time epoch_;
  bool are_disabled_;
  std::optional<Range> lengths_;
  std::optional<Range> rates_;
};

}  // namespace brokersim::serve::api
