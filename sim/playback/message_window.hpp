#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/playback/graph.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::playback {

/// The page's `StopState`.
enum class State : std::uint8_t {
  waiting,
  sent,
  routed,
  ready,
  buffered,
  handling,
  failed,
  done,
  stored,
  forwarded,
  dead_lettered,
  dropped,
  lost
};

/// Where a message is from a moment on.
struct Stop {
  Time at = 0;
  PartIndex part = 0;
  std::uint32_t instance = 0;
  State state{};
};

struct MessageName {
  PartIndex producer = 0;
  std::uint32_t instance = 0;
  std::uint64_t sequence = 0;

  bool operator==(const MessageName&) const = default;
};

/// Keeps the tracks of single messages for a stretch of time, which ends early once it is full.
class MessageWindow {
 public:
  using Track = std::optional<std::uint32_t>;

  MessageWindow(Time from, Time to, std::size_t most_tracks)
      : from_(from), to_(to), most_tracks_(most_tracks) {}

  [[nodiscard]] Time from() const { return from_; }
  [[nodiscard]] bool covers(Time time) const { return !is_closed_ && time >= from_; }
  /// Whether a step at that time is the first that it cannot take.
  [[nodiscard]] bool ends_before(Time time) const {
    return !is_closed_ && (time >= to_ || (is_full() && time > latest_));
  }
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  void close(Time time);

  /// Nothing if there are too many, as in a burst at one instant.
  Track begin(const MessageName& message);
  void add(Track track, const Stop& stop);
  /// A message that a queue let go of is only later seen to be a dead letter.
  void end_as_dead_letter(Track track);

  /// A message waits in that part all the while, and so has no track.
  void leave_out(PartIndex part) { ++left_out_[part]; }

  /// The page's `Messages`.
  [[nodiscard]] Json json(const Graph& graph) const;

 private:
  static constexpr std::size_t kStopsForEachTrack = 12;

  [[nodiscard]] bool is_full() const {
    return tracks_.size() >= most_tracks_ || stops_ >= kStopsForEachTrack * most_tracks_;
  }

  Time from_, to_;
  std::size_t most_tracks_;
  std::vector<std::pair<MessageName, std::vector<Stop>>> tracks_;
  std::map<PartIndex, std::size_t> left_out_;
  std::size_t stops_ = 0;
  Time latest_ = 0;
  bool is_closed_ = false;
};

}  // namespace brokersim::playback
