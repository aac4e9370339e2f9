#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sim/kernel/scheduler.hpp"
#include "sim/metrics/timeline_mark.hpp"
#include "sim/scenario/spec/cluster.hpp"

namespace brokersim::cluster {

/// What nodes do of their own accord, such as raising an alarm or pausing, for the plots to shade.
class Episodes {
 public:
  Episodes(const Scheduler& scheduler, const ClusterSpec& spec)
      : scheduler_(scheduler), spec_(spec) {}

  /// It lasts to the end of the run, unless the result is given to end().
  std::size_t begin(std::string_view what, NodeId node) {
    if (marks_.size() == kMostMarks) return kMostMarks;
    marks_.push_back({.at = scheduler_.now(),
                      .until = kNever,
                      .label = std::string(what) + " nodes." + spec_.nodes[node].id,
                      .target = node});
    return marks_.size() - 1;
  }

  void end(std::size_t episode) {
    if (episode < kMostMarks) marks_[episode].until = scheduler_.now();
  }

  /// For what also happens for a moment in every burst, and is then not worth showing.
  void end_unless_brief(std::size_t episode) {
    end(episode);
    if (episode == kMostMarks || scheduler_.now() - marks_[episode].at >= kBrief) return;
    marks_[episode].label.clear();
    while (!marks_.empty() && marks_.back().label.empty()) marks_.pop_back();
  }

  /// Those that have not ended last until now.
  [[nodiscard]] std::vector<TimelineMark> marks() const {
    std::vector<TimelineMark> shown = marks_;
    std::erase_if(shown, [](const TimelineMark& mark) { return mark.label.empty(); });
    for (TimelineMark& mark : shown) {
      if (mark.until == kNever) mark.until = scheduler_.now();
    }
    return shown;
  }

 private:
  static constexpr Duration kBrief = 100 * kMillisecond;

  const Scheduler& scheduler_;
  const ClusterSpec& spec_;
  std::vector<TimelineMark> marks_;
};

}  // namespace brokersim::cluster
