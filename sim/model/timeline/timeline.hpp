#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/model/replication.hpp"
#include "sim/model/timeline/settings.hpp"

namespace brokersim {

/// Does what the scenario's timeline says, and undoes it after its `for`.
class Timeline {
 public:
  Timeline(World& world, Cast& cast);

  std::vector<TimelineMark> take_marks() { return std::move(marks_); }

 private:
  /// One entry, with the stream that draws its times and targets.
  struct Cue {
    const TimelineEntry& entry;
    Random random;
    std::uint64_t times_played = 0;

    Duration draw_gap();
    /// All of them for an entry with `at`, and one at random for an entry with `every`.
    template <typename T>
    std::vector<T> choose(const std::vector<T>& targets);
  };

  /// The entries that begin at one instant, and what ends at it.
  struct Instant {
    std::vector<std::uint32_t> beginning;
    std::vector<Undo> ending;
  };

  Instant& instant_at(Time time);
  void schedule(std::uint32_t cue, Time at);
  void play_instant();
  void play(std::uint32_t cue);

  std::vector<Undo> perform(const ClientFault& fault, Cue& cue);
  std::vector<Undo> perform(const QueueOperation& operation, Cue& cue);
  std::vector<Undo> perform(const SettingChange& change, Cue& cue);
  std::vector<Undo> perform(const NodeFault& fault, Cue& cue);
  std::vector<Undo> perform(const Partition& partition, Cue& cue);
  std::vector<Undo> perform(const NodeAlarm& alarm, Cue& cue);
  static std::vector<Client*> victims(const ClientGroup& group, const ClientFault& fault, Cue& cue);

  World& world_;
  Cast& cast_;
  Settings settings_;
  std::vector<Cue> cues_;
  std::map<Time, Instant> instants_;
  std::vector<TimelineMark> marks_;
};

}  // namespace brokersim
