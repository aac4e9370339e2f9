#include "sim/playback/playback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "sim/metrics/limit_exceeded.hpp"
#include "sim/playback/frames.hpp"
#include "sim/playback/marks.hpp"
#include "sim/results/output_file.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim::playback {
namespace {

constexpr std::size_t kMostFrames = 300;
constexpr std::size_t kFewestFrames = 30;
constexpr std::size_t kMostInstancesOfOne = 32;
constexpr std::size_t kMostInstances = 1000;
constexpr std::size_t kMostTracks = 2000;
/// From `due` to `acked`, through an exchange and with a confirm.
constexpr double kUsualSteps = 10;

/// Ends a replay that has given what it can.
struct Enough {
  Time at = 0;
};

/// Nothing that happens depends on how a run is measured or when it ends, so this is its beginning.
Scenario beginning_of(Scenario scenario, Duration length, Duration interval) {
  scenario.duration = length;
  scenario.warmup = 0;
  scenario.expectations.clear();
  scenario.sample_interval = std::max<Duration>(interval, 1);
  return scenario;
}

std::function<void(double)> summed(const OnProgress& on_progress) {
  if (!on_progress) return nullptr;
  return [&on_progress, done = 0.0](double share) mutable { on_progress(done += share); };
}

/// The shortest of 1, 2 or 5 times a power of ten that needs no more frames. With any other length,
/// a steady round rate would seem to waver.
Duration round_frame(Duration length, std::size_t most_frames) {
  for (Duration power = 1;; power *= 10) {
    for (const Duration frame : {power, 2 * power, 5 * power}) {
      if (std::cmp_less_equal(length / frame, most_frames)) return frame;
    }
  }
}

/// The first fault, or else the start of what is measured.
Time most_telling_time(const Scenario& scenario, Time until) {
  Time first = kNever;
  for (const TimelineEntry& entry : scenario.timeline)
    first = std::min(first, entry.at.value_or(kNever));
  if (first < until) return std::max<Time>(0, first - until / kMostFrames);
  return scenario.warmup < until ? scenario.warmup : 0;
}

Json totals_json(const std::vector<Series>& series, const FrameRecorder& recorder) {
  Json totals = recorder.totals();
  for (const auto& [key, name] :
       {std::pair("p50_ms", "total.latency_ms.p50"), std::pair("p99_ms", "total.latency_ms.p99")}) {
    Json& values = totals[key] = Json::array();
    for (const float value : std::ranges::find(series, name, &Series::name)->values)
      values.push_back(short_number(value));
  }
  return totals;
}

bool is_too_large_for_a_report(const Scenario& scenario) {
  constexpr std::size_t kMostQueues = 2000;
  constexpr std::size_t kMostClients = 20'000;
  std::size_t clients = 0;
  for (const ClientSpec* client : all_clients(scenario)) clients += client->count;
  return scenario.topology.queues.size() > kMostQueues || clients > kMostClients;
}

/// Throws Enough if there are too many steps.
Json play_until(Time until, const RunPlan& plan, const YamlPaths& paths, const Bounds& bounds,
                const OnProgress& on_progress) {
  const Scenario& scenario = plan.scenario;
  Graph graph(scenario);
  const std::size_t instances_of_one = std::clamp<std::size_t>(
      kMostInstances / std::max<std::size_t>(scenario.consumers.size(), 1), 1, kMostInstancesOfOne);
  std::size_t series = graph.edges().size() + (2 * graph.parts().size()) + 1;
  for (std::uint32_t index = 0; index < scenario.consumers.size(); ++index) {
    const std::size_t instances = most_instances(scenario, {ClientRef::Role::consumer, index});
    // The others have no series, but are read for each frame too.
    series += 3 + (4 * std::min(instances_of_one, instances)) + (instances / kMostInstancesOfOne);
  }
  const Duration frame =
      round_frame(until, std::clamp(bounds.numbers / series, kFewestFrames, kMostFrames));
  const Time frames = until / frame;
  until = frame * frames;

  MessageWindow window(bounds.tracks > 0 ? most_telling_time(scenario, until) : kNever, until,
                       bounds.tracks);
  if (bounds.tracks == 0) window.close(0);
  FrameRecorder recorder(graph, frame, instances_of_one);
  Tracker tracker(graph, window, recorder);
  Homes homes;
  std::uint64_t steps = 0;
  Time now = 0;
  ReplicationHooks hooks{.on_progress = summed(on_progress), .series = SeriesWanted::latency};
  hooks.on_step = [&](const Step& step) {
    if (++steps > bounds.steps) throw Enough{step.at};
    tracker.take(step);
  };
  for (Time end = frame; end <= until; end += frame) hooks.reading_times.push_back(end);
  hooks.on_reading = [&](Time end, const Meters& meters) { recorder.end_frame(now = end, meters); };
  hooks.on_home = [&](std::size_t queue, std::optional<NodeId> node) {
    homes.see(queue, {now, node});
  };
  Replication played = replicate(beginning_of(scenario, until, frame), 0, hooks);
  if (!window.is_closed()) tracker.close_window(until);

  Json playback = Json::object();
  playback.get_ref<Json::object_t&>().reserve(12);
  playback["name"] = plan.name;
  playback["topology"] = topology_json(scenario, graph, paths);
  playback["frame_s"] = to_seconds(frame);
  playback["frames"] = frames;
  playback["until_s"] = to_seconds(until);
  playback["edges"] = recorder.edges();
  playback["parts"] = recorder.parts(scenario);
  playback["totals"] = totals_json(played.series, recorder);
  playback["homes"] = homes.json(scenario);
  playback["marks"] = marks_json(scenario, std::move(played.marks), homes);
  if (bounds.tracks > 0) playback["messages"] = window.json(graph);
  return playback;
}

}  // namespace

Json playback_of(const RunPlan& plan, const YamlPaths& paths, const Bounds& bounds,
                 const OnProgress& on_progress) {
  const Scenario& scenario = plan.scenario;
  const auto steps_until = [&](Time end) {
    double messages = 0;
    for (const ProducerSpec& producer : scenario.producers) messages += messages_due(producer, end);
    return kUsualSteps * messages;
  };
  Time until = scenario.duration;
  while (until > kMillisecond && steps_until(until) > static_cast<double>(bounds.steps))
    until -= until / 8;
  try {
    return play_until(until, plan, paths, bounds, on_progress);
  } catch (const Enough& enough) {
    if (enough.at < 2) throw LimitExceeded("too many messages are sent at once to play them");
    return play_until(enough.at - 1, plan, paths, bounds, on_progress);
  }
}

Json messages_between(const RunPlan& plan, Time from, Time to, const OnProgress& on_progress) {
  to = std::clamp<Time>(to, 1, plan.scenario.duration);
  Graph graph(plan.scenario);
  MessageWindow window(std::min(from, to), to, kMostTracks);
  Tracker::Listener nobody;
  Tracker tracker(graph, window, nobody);
  ReplicationHooks hooks{.on_progress = summed(on_progress), .series = SeriesWanted::latency};
  hooks.on_step = [&](const Step& step) {
    tracker.take(step);
    if (window.is_closed()) throw Enough{step.at};
  };
  try {
    replicate(beginning_of(plan.scenario, to, to / kMostFrames), 0, hooks);
    tracker.close_window(to);
  } catch (const Enough&) {
    return window.json(graph);
  }
  return window.json(graph);
}

void write_playback_file(const std::filesystem::path& folder, const PlanList& plans) {
  constexpr std::size_t kMostRuns = 8;
  const std::size_t count = std::min(plans.count, kMostRuns);
  // It is for a report, which should neither keep its reader waiting nor be too large to send.
  const Bounds bounds{.steps = 8'000'000 / std::max<std::size_t>(count, 4),
                      .numbers = 300'000 / std::max<std::size_t>(count, 1),
                      .tracks = 500};
  std::vector<std::future<std::string>> runs;
  runs.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    runs.push_back(
        std::async(std::launch::async, [&bounds, plan = plans.at(index)]() -> std::string {
          if (is_too_large_for_a_report(plan.scenario)) return "";
          try {
            return on_one_line(playback_of(plan, {}, bounds));
          } catch (const LimitExceeded&) {
            return "";
          }
        }));
  }
  std::string text;
  for (std::future<std::string>& run : runs) {
    const std::string played = run.get();
    if (!played.empty()) text.append(text.empty() ? "\n" : ",\n").append(played);
  }
  if (!text.empty())
    write_file(folder / kPlaybackFile,
               fmt::format("{{\"format\":{},\"runs\":[{}\n]}}\n", kPlaybackFormat, text));
}

}  // namespace brokersim::playback
