#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/metrics/timeline_mark.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::playback {

/// Where each queue lives, as seen at the end of each frame.
class Homes {
 public:
  struct Move {
    Time at = 0;
    std::optional<NodeId> node;
  };

  void see(std::size_t queue, const Move& move);

  /// As in the page's `Playback`.
  [[nodiscard]] Json json(const Scenario& scenario) const;
  /// A mark for each time that queues got a new leader.
  [[nodiscard]] Json elections(const Scenario& scenario) const;

 private:
  /// In the order of the meters.
  std::vector<std::vector<Move>> moves_;
};

/// The page's `Mark`s, in the order of time.
Json marks_json(const Scenario& scenario, std::vector<TimelineMark> marks, const Homes& homes);

}  // namespace brokersim::playback
