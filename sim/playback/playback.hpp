#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "sim/playback/topology.hpp"
#include "sim/results/event_log.hpp"

// What the page's picture plays. Each function plays a run's first replication again with tracing
// on, so a run that nobody watches pays nothing. The types are in analysis/page/src/api/types.ts.

namespace brokersim::playback {

inline constexpr int kPlaybackFormat = 1;
inline constexpr const char* kPlaybackFile = "playback.json";

/// Called with the share that is done.
using OnProgress = std::function<void(double share)>;

struct Bounds {
  /// A run with more steps is played only so far.
  std::uint64_t steps = 0;
  /// In all series together. A large scenario gets fewer frames.
  std::size_t numbers = 0;
  /// With more than 0, it comes with one window of single messages.
  std::size_t tracks = 0;
};

/// A `Playback`.
Json playback_of(const RunPlan& plan, const YamlPaths& paths, const Bounds& bounds,
                 const OnProgress& on_progress = {});

/// The `Messages` from one time up to another, or up to where there are too many.
Json messages_between(const RunPlan& plan, Time from, Time to, const OnProgress& on_progress = {});

/// The `Story` of a message and its children.
Json story_of(const RunPlan& plan, const MessageFilter& message,
              const OnProgress& on_progress = {});

/// The `PlaybackFile` of the first few plans.
void write_playback_file(const std::filesystem::path& folder, const PlanList& plans);

}  // namespace brokersim::playback
