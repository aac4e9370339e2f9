#include "sim/experiment/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include "sim/experiment/growth.hpp"
#include "sim/experiment/run_length.hpp"
#include "sim/experiment/unfinished.hpp"
#include "sim/experiment/warm_up.hpp"
#include "sim/experiment/wording.hpp"
#include "sim/model/inventory.hpp"
#include "sim/scenario/advice/traps.hpp"
#include "sim/scenario/profiles/profiles.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim {
namespace {

/// How much of one queue's process, or of the whole node, those rates of small messages need.
double share_of_one_queue(const Profile& profile, const QueueSpec& queue, double enqueued,
                          double delivered) {
  const auto* type = engine::find_as<std::string>(queue.declaration.arguments, "x-queue-type");
  const bool is_quorum = type != nullptr && *type == "quorum";
  const double in_queue =
      enqueued * to_seconds(is_quorum ? profile.quorum_enqueue : profile.classic_enqueue) +
      delivered * to_seconds(is_quorum ? profile.quorum_dispatch : profile.classic_dispatch);
  const double in_connections =
      enqueued * to_seconds(profile.publish) + delivered * to_seconds(profile.deliver);
  return std::max(in_queue, (in_queue + in_connections) / profile.cores);
}

class WarningFinder {
 public:
  WarningFinder(const RunResult& run, const TrendTally& trend, const Meters& merged)
      : run_(run),
        scenario_(run.plan.scenario),
        inventory_(scenario_),
        metrics_(run.metrics),
        trend_(trend),
        merged_(merged) {}

  std::vector<Warning> warnings() && {
    const Growth growth = find_growth(run_, trend_);
    warnings_ = growth.warnings;
    // A backlog that never settles has no end of its warm-up to find.
    if (growth.warnings.empty()) add(judge_warm_up(scenario_, whole_backlog()));
    if (!growth.is_overload) add(judge_run_length(scenario_, trend_, merged_));
    check_ceilings();
    if (!add(judge_batch(run_, trend_)) && growth.warnings.empty()) {
      add(judge_leftover(run_, trend_));
    }
    check_flow_control();
    check_readers();
    check_discards();
    check_total("lost", "losing",
                "got lost: a crash or a closed channel left no copy to deliver again, or a dead "
                "letter found its target out of reach");
    check_total("unroutable", "unroutable", "matched no binding, and reached no queue");
    check_traffic();
    add_causes();
    check_samples();
    return std::move(warnings_);
  }

 private:
  bool add(const std::optional<Warning>& warning) {
    if (warning) warnings_.push_back(*warning);
    return warning.has_value();
  }

  [[nodiscard]] Slices whole_backlog() const {
    Slices whole{};
    for (const QueueSpec& queue : inventory_.queues()) {
      add_slices(whole, trend_.backlog("queues." + queue.id));
    }
    for (const ProducerSpec& producer : scenario_.producers) {
      add_slices(whole, trend_.backlog("producers." + producer.client.id));
    }
    for (const ReaderMeters& reader : merged_.readers) {
      add_slices(whole, trend_.backlog("readers." + reader.id));
    }
    return whole;
  }

  [[nodiscard]] bool is_stream(const QueueSpec& queue) const {
    return queue_type(queue, scenario_.topology) == "stream";
  }

  void check_ceilings() {
    if (scenario_.broker.profile) return;
    const double seconds = to_seconds(scenario_.duration - scenario_.warmup);
    for (const QueueSpec& queue : inventory_.queues()) {
      if (is_stream(queue)) continue;
      const std::string path = "queues." + queue.id;
      const double enqueued = metrics_.value(path + ".enqueued") / seconds;
      const double delivered = metrics_.value(path + ".delivered") / seconds;
      const double load = share_of_one_queue(shipped_profile(), queue, enqueued, delivered);
      if (!(load > 1)) continue;
      warnings_.push_back(
          {"beyond-broker", path,
           fmt::format("{} takes {:.0f} messages a second, where the measured broker would manage "
                       "at most {:.0f}. This run's broker works in no time; set broker.profile to "
                       "{}, or to your own from `brokersim calibrate`.",
                       path, enqueued, enqueued / load, kShippedProfileName)});
    }
  }

  /// Without a fault, flow control only paces a publisher that sends as fast as it can.
  void check_flow_control() {
    const auto affects_nodes = [](const TimelineEntry& entry) {
      return std::holds_alternative<NodeFault>(entry.action) ||
             std::holds_alternative<Partition>(entry.action);
    };
    if (!scenario_.simulates_nodes || std::ranges::none_of(scenario_.timeline, affects_nodes)) {
      return;
    }
    for (const NodeSpec& node : scenario_.cluster.nodes) {
      const std::string path = "nodes." + node.id;
      const double seconds = metrics_.value(path + ".flow_s");
      if (seconds < 1) continue;
      warnings_.push_back(
          {"flow-control", path,
           fmt::format("Flow control stopped publishers on {} for {:.0f} s, because a queue did "
                       "not keep up. That stops a whole connection, so any messages for healthy "
                       "queues on it waited too.",
                       path, seconds)});
    }
  }

  void check_readers() {
    for (const ReaderMeters& reader : merged_.readers) {
      const std::string path = "consumers." + reader.id;
      if (const double missed = metrics_.value(path + ".missed"); missed > 0) {
        warnings_.push_back({"missing", path,
                             fmt::format("{} left the stream before {} had read them. Retain "
                                         "more, or read faster.",
                                         messages_text(missed), path)});
      }
      if (const double skipped = metrics_.value(path + ".skipped"); skipped > 0) {
        const bool is_group =
            std::ranges::count(merged_.log_groups, reader.id, &LogGroupMeters::id) > 0;
        warnings_.push_back(
            {"skipping", path,
             fmt::format(
                 "{} skipped {} when it subscribed again. To read them, use {}.", path,
                 messages_text(skipped),
                 is_group ? "auto_offset_reset: earliest" : "offset: stored with ack: after")});
      }
    }
    for (const LogGroupMeters& group : merged_.log_groups) {
      if (group.poll_timeouts == 0) continue;
      const std::string path = "consumers." + group.id;
      warnings_.push_back(
          {"slow-poll", path,
           fmt::format("A member of {} was busy for longer than max_poll_interval, and left its "
                       "group. Lower max_poll_records, or raise the interval.",
                       path)});
    }
    for (const QueueSpec& queue : inventory_.queues()) {
      const std::string path = "queues." + queue.id;
      if (!scenario_.broker.profile || !is_stream(queue) || metrics_.value(path + ".enqueued") == 0)
        continue;
      warnings_.push_back({"no-effect", path,
                           fmt::format("A profile has no costs for streams, so the work of {} "
                                       "itself takes no time. Only that of connections does.",
                                       path)});
    }
  }

  void check_discards() {
    const double discarded = metrics_.value("total.discarded");
    double left_by_readers = 0;
    for (const ReaderMeters& reader : merged_.readers) {
      for (const char* name : {".missed", ".skipped"}) {
        left_by_readers += metrics_.value("consumers." + reader.id + name);
      }
    }
    // Those have warnings of their own. Means over replications do not add up exactly.
    if (discarded <= left_by_readers * (1 + 1e-9)) return;
    std::string subject = "total";
    double most = 0;
    for (const QueueSpec& queue : inventory_.queues()) {
      const auto count = [&](const char* name) {
        return metrics_.value("queues." + queue.id + name);
      };
      const double shed =
          count(".expired") + count(".dropped") + count(".rejected") - count(".dead_lettered");
      if (shed <= most || is_stream(queue)) continue;
      most = shed;
      subject = "queues." + queue.id;
    }
    warnings_.push_back(
        {"discarding", subject,
         fmt::format("{} ended without a success{}. Latency leaves them out.",
                     messages_text(discarded), most > 0 ? ", mostly in " + subject : "")});
  }

  void check_total(const std::string& metric, const char* code, const char* what_happened) {
    const double count = metrics_.value("total." + metric);
    if (count == 0) return;
    warnings_.push_back(
        {code, "total", fmt::format("{} {}.", messages_text(count), what_happened)});
  }

  void check_traffic() {
    for (const char* sign : {"generated", "completed", "unfinished", "discarded", "lost"}) {
      if (metrics_.value(std::string("total.") + sign) > 0) return;
    }
    warnings_.push_back({"no-traffic", "total",
                         "No message was sent after the warm-up. Check the producers, their rates "
                         "and the duration."});
  }

  /// Those of `check`'s traps that would explain what went wrong.
  void add_causes() {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kCauses{
        {{"unroutable", "unroutable"},
         {"unroutable", "alternate-missing"},
         {"discarding", "dead-letter-missing"},
         {"discarding", "dead-letter-unroutable"},
         {"unstable", "stall"}}};
    std::set<std::string_view> wanted;
    for (const auto& [symptom, cause] : kCauses) {
      if (std::ranges::count(warnings_, symptom, &Warning::code) > 0) wanted.insert(cause);
    }
    if (wanted.empty()) return;
    for (Warning& trap : find_traps(scenario_)) {
      if (wanted.contains(trap.code)) warnings_.push_back(std::move(trap));
    }
  }

  /// Of the percentiles that tables show, and those that an expectation names.
  void check_samples() {
    // If the median has too few samples, the higher percentiles need no warning of their own.
    if (has_few_samples("total.latency_ms.p50") || has_few_samples("total.latency_ms.p99")) return;
    std::set<std::string> expected;
    for (const Expectation& expectation : scenario_.expectations)
      expected.insert(expectation.metric);
    for (const std::string& name : expected) has_few_samples(name);
  }

  bool has_few_samples(const std::string& name) {
    const Metric& metric = *metrics_.find(name);
    // Where every replication gives the same, more of them would not help.
    const bool all_agree = estimate_mean(metric.values).ci95 == 0;
    if (std::isnan(metric.value) || !(metric.samples_above < 10) || all_agree) return false;
    warnings_.push_back({"few-samples", name,
                         fmt::format("{} is rough: fewer than 10 samples lie above it. Run for "
                                     "longer, or with more replications.",
                                     name)});
    return true;
  }

  const RunResult& run_;
  const Scenario& scenario_;
  Inventory inventory_;
  const Metrics& metrics_;
  const TrendTally& trend_;
  const Meters& merged_;
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> find_warnings(const RunResult& run, const TrendTally& trend,
                                   const Meters& merged) {
  return WarningFinder(run, trend, merged).warnings();
}

}  // namespace brokersim
