#include "sim/capture/describe/scenario_text.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>
#include <string_view>
#include <utility>

#include "sim/capture/describe/id_maker.hpp"
#include "sim/capture/describe/known_topology.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_writer.hpp"

namespace brokersim::capture {
namespace {

constexpr const char* kExpirationComment = "inferred: from how many messages waited to expire";

std::string as_yaml(const std::string& text) { return to_yaml_line(YamlNode::string(text)); }

/// With three significant digits or more, and never an exponent.
std::string short_number(double value) {
  if (value <= 0) return "0";
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(value))), 0, 12);
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string short_time(double seconds) {
  return seconds >= 1 ? short_number(seconds) + "s" : short_number(1000 * seconds) + "ms";
}

std::string exact_time(double seconds) {
  return duration_text(std::llround(1000 * seconds) * kMillisecond);
}

std::string percentage(double share) { return short_number(100 * share) + "%"; }

std::string comment_for(const Evidence& evidence) {
  const char* word = evidence.basis == Basis::measured   ? "measured"
                     : evidence.basis == Basis::inferred ? "inferred"
                                                         : "assumed";
  return evidence.how.empty() ? word : fmt::format("{}: {}", word, evidence.how);
}

/// One of the settings that make up a Setup, under the key that the group's framework has for it.
struct SetupSetting {
  std::string key;
  std::string value;
  Evidence evidence;
  bool differs_between_setups = false;
};

std::vector<SetupSetting> bare_settings(const DescribedGroup& group, const Setup& setup) {
  const std::string& framework = group.framework.value;
  const std::string workers = std::to_string(setup.concurrency);
  const std::string prefetch = std::to_string(setup.prefetch);
  const bool is_automatic = setup.ack == AckMode::automatic;
  if (framework == "celery") {
    Evidence multiplier = group.prefetch;
    if (multiplier.basis != Basis::assumed) {
      multiplier = {
          group.concurrency.basis,
          fmt::format("with the concurrency, it gives the {} prefetch of {}",
                      multiplier.basis == Basis::measured ? "measured" : "inferred", prefetch)};
    }
    return {{"worker_concurrency", workers, group.concurrency},
            {"worker_prefetch_multiplier", std::to_string(setup.prefetch / setup.concurrency),
             multiplier},
            {"task_acks_late", setup.ack == AckMode::after ? "true" : "false", group.ack}};
  }
  if (framework == "symfony") return {};
  if (framework == "spring") {
    if (is_automatic) return {{"acknowledge-mode", "none", group.ack}};
    return {{"prefetch", prefetch, group.prefetch}};
  }
  if (framework == "masstransit")
    return {{"PrefetchCount", prefetch, group.prefetch},
            {"ConcurrentMessageLimit", workers, group.concurrency}};

  std::vector<SetupSetting> settings;
  if (!is_automatic && !group.poll) settings.push_back({"prefetch", prefetch, group.prefetch});
  settings.push_back({"concurrency", workers, group.concurrency});
  settings.push_back({"ack",
                      is_automatic                  ? "auto"
                      : setup.ack == AckMode::after ? "after"
                                                    : "before",
                      group.ack});
  return settings;
}

std::vector<SetupSetting> settings_of(const DescribedGroup& group, const Setup& setup) {
  std::vector<SetupSetting> settings = bare_settings(group, setup);
  for (const Setup& other : group.setups) {
    const std::vector<SetupSetting> others = bare_settings(group, other);
    for (std::size_t i = 0; i < settings.size(); ++i)
      settings[i].differs_between_setups |= others[i].value != settings[i].value;
  }
  return settings;
}

bool is_unknown(const DescribedGroup& group) {
  return !group.handling_is_measured || group.setups.size() > 1;
}

std::string label_of(const DescribedGroup& group, const Setup& setup) {
  const auto differs = [&](auto member) {
    return std::ranges::any_of(group.setups,
                               [&](const Setup& other) { return other.*member != setup.*member; });
  };
  std::vector<std::string> parts;
  if (differs(&Setup::concurrency))
    parts.push_back(
        fmt::format("{} worker{}", setup.concurrency, setup.concurrency == 1 ? "" : "s"));
  if (differs(&Setup::prefetch)) parts.push_back(fmt::format("prefetch {}", setup.prefetch));
  if (differs(&Setup::ack))
    parts.emplace_back(setup.ack == AckMode::after ? "late acks" : "early acks");
  return fmt::format("{}", fmt::join(parts, ", "));
}

class ScenarioWriter {
 public:
  ScenarioWriter(const Description& description, const std::vector<Finding>& findings)
      : description_(description), findings_(findings) {}

  std::string write() && {
    write_head();
    const auto has_backlog = [](const DescribedQueue& queue) { return queue.backlog > 0; };
    if (!description_.flows.empty() || std::ranges::any_of(description_.queues, has_backlog))
      text_ += "\nproducers:\n";
    for (const DescribedFlow& flow : description_.flows) write_flow(flow);
    write_backlogs();
    if (!description_.groups.empty()) text_ += "\nconsumers:\n";
    std::size_t next = 0;
    for (const DescribedGroup& group : description_.groups)
      write_group(group,
                  is_unknown(group) && next < findings_.size() ? &findings_[next++] : nullptr);
    write_timeline();
    text_ += "\n";
    write_comment("Say what you need, and `run`, `compare` and `tune` will check it:");
    write_comment("expect: [total.wait_ms.p95 < 1s]");
    return std::move(text_);
  }

 private:
  void write_comment(std::string_view sentences) {
    constexpr std::size_t kWidth = 100;
    const std::string safe = printable(sentences);
    std::string line = "#";
    for (const std::string_view word : split(safe, ' ')) {
      if (line.size() > 1 && line.size() + word.size() >= kWidth)
        text_ += std::exchange(line, "#") + "\n";
      line.append(" ").append(word);
    }
    text_ += line + "\n";
  }

  void write_line(std::size_t depth, const std::string& line, const std::string& comment = "") {
    const std::string indented = std::string(2 * depth, ' ') + line;
    text_ += comment.empty() ? indented + "\n"
                             : fmt::format("{:<42}  # {}\n", indented, printable(comment));
  }

  void write_value(std::size_t depth, std::string_view key, const std::string& value,
                   const std::string& comment = "") {
    write_line(depth, fmt::format("{}: {}", key, value), comment);
  }

  void write_head() {
    write_comment(
        fmt::format("Captured from a running broker at {:%F %T} UTC. Each number is measured, "
                    "inferred from what was measured, or assumed. Correct what you know better: "
                    "`brokersim fit` checks it.",
                    fmt::gmtime(static_cast<std::time_t>(description_.started_at))));
    for (const std::string& note : description_.notes) {
      text_ += "#\n";
      write_comment(note);
    }
    text_ += "\n";
    write_value(0, "name", as_yaml(description_.vhost != "/" ? description_.vhost : "captured"));
    write_value(0, "definitions", kTopologyFile);
    if (description_.vhost != "/") write_value(0, "vhost", as_yaml(description_.vhost));
    write_value(0, "duration", exact_time(description_.duration),
                "measured: the period that was watched");
    write_value(0, "load", "1", "1.3 is 30% more traffic than was measured");
    write_value(0, "network", "{latency: 0.5ms}", "assumed");
    write_value(0, "measure_wait", "true");
  }

  void write_vhost(const std::string& vhost) {
    if (vhost != description_.vhost) write_value(2, "vhost", as_yaml(vhost));
  }

  /// The queue whose handling time the route's messages bring, or null.
  [[nodiscard]] const DescribedQueue* work_on(const std::vector<std::size_t>& queues) const {
    for (const std::size_t queue : queues) {
      if (description_.queues[queue].durations_are_work) return &description_.queues[queue];
    }
    return nullptr;
  }

  [[nodiscard]] std::optional<double> expiration_in(const std::vector<std::size_t>& queues) const {
    return queues.size() == 1 ? description_.queues[queues.front()].expiration : std::nullopt;
  }

  void write_message(std::size_t depth, const std::vector<std::size_t>& queues) {
    if (const DescribedQueue* queue = work_on(queues)) {
      write_value(depth, "work", fmt::format("{{samples: {}}}", file_of(description_, *queue)),
                  comment_for(queue->durations.evidence));
    }
    if (const std::optional<double> expiration = expiration_in(queues))
      write_value(depth, "expiration", short_time(*expiration), kExpirationComment);
    for (const std::size_t queue : queues) {
      if (const std::optional<double> bytes = description_.queues[queue].message_bytes)
        return write_value(depth, "size", fmt::format("{:.0f}", *bytes),
                           "measured: the mean, in bytes");
    }
  }

  void write_route(std::size_t depth, const Route& route) {
    const bool is_default = route.exchange.name.empty();
    if (!is_default) write_value(depth, "exchange", as_yaml(route.exchange.name));
    if (!route.routing_key.empty()) {
      write_value(depth, "routing_key", as_yaml(route.routing_key),
                  route.queues.empty() ? "assumed: any key that reaches no queue"
                  : is_default         ? ""
                                       : "assumed: any key that reaches the same queues");
    }
    if (!route.headers.is_null())
      write_value(depth, "headers", to_yaml_line(route.headers),
                  "assumed: any that reach the same queues");
    write_message(depth, route.queues);
  }

  void write_flow(const DescribedFlow& flow) {
    flow_ids_.make(flow.id);
    write_line(1, as_yaml(flow.id) + ":");
    write_vhost(flow.route.exchange.vhost);
    write_route(2, flow.route);
    const std::string file = file_of(description_, flow);
    const std::string mean = short_number(flow.rate.value) + "/s";
    const std::string comment =
        fmt::format("{}; {} on average", comment_for(flow.rate.evidence), mean);
    if (!flow.arrivals.empty()) {
      write_value(2, "trace", file, comment);
      if (!flow.is_even) write_value(2, "under_load", "resample");
      return;
    }
    if (flow.curve.size() == 1) {
      write_value(2, "rate", mean, comment_for(flow.rate.evidence));
    } else {
      std::vector<std::string> phases;
      for (const RateStep& step : flow.curve)
        phases.push_back(fmt::format("{{for: {}, rate: {}/s}}", exact_time(step.length),
                                     short_number(step.rate)));
      write_value(2, "rate",
                  file.empty() ? fmt::format("[{}]", fmt::join(phases, ", "))
                               : fmt::format("{{file: {}}}", file),
                  comment);
      write_value(2, "repeat", "true");
    }
    write_value(2, "arrivals", flow.is_even ? "constant" : "poisson",
                flow.is_even
                    ? "inferred: the counts hardly vary"
                    : fmt::format("assumed: bursts within {} cannot be seen",
                                  short_time(std::max(std::round(description_.interval), 1.0))));
  }

  void write_backlogs() {
    for (std::size_t index = 0; index < description_.queues.size(); ++index) {
      const DescribedQueue& queue = description_.queues[index];
      if (queue.backlog == 0) continue;
      write_line(1, as_yaml(flow_ids_.make("backlog-of-" + queue.id)) + ":");
      write_vhost(queue.name.vhost);
      write_value(2, "routing_key", as_yaml(queue.name.name));
      write_message(2, {index});
      write_value(2, "messages", std::to_string(queue.backlog),
                  "measured: what it held at the start");
      write_value(2, "under_load", "fixed");
    }
  }

  void write_queues(const DescribedGroup& group) {
    std::vector<std::string> ids;
    YamlNode declare;
    for (const std::size_t index : group.queues) {
      const DescribedQueue& queue = description_.queues[index];
      ids.push_back(as_yaml(queue.id));
      for (const YamlNode& section : queue.declaration.children) {
        if (YamlNode* own = declare.find(section.key)) {
          std::ranges::copy(section.children, std::back_inserter(own->children));
        } else {
          declare.add(section.key, section);
        }
      }
    }
    write_vhost(description_.queues[group.queues.front()].name.vhost);
    write_value(2, "queue",
                ids.size() == 1 ? ids.front() : fmt::format("[{}]", fmt::join(ids, ", ")));
    if (declare.is_null()) return;
    write_line(2, "declare:", "each instance has a queue of its own");
    for (const YamlNode& section : declare.children)
      write_value(3, section.key, to_yaml_line(section));
  }

  void write_setup(const DescribedGroup& group, const Finding* finding) {
    const Setup& setup = group.setups.at(finding != nullptr ? finding->concurrency : 0);
    const std::vector<SetupSetting> settings = settings_of(group, setup);
    const std::string& framework = group.framework.value;
    const std::string sign = comment_for(group.framework.evidence);
    if (!framework.empty() && settings.empty()) return write_value(2, "framework", framework, sign);
    if (!framework.empty()) {
      write_line(2, "framework:", sign);
      write_line(3, framework + ":");
    }
    std::string fitted = finding != nullptr ? finding->concurrency_note : "";
    const bool is_fitted = !fitted.empty();
    const std::string basis =
        fitted.substr(0, fitted.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    for (const SetupSetting& setting : settings) {
      write_value(framework.empty() ? 2 : 4, setting.key, setting.value,
                  is_fitted && setting.differs_between_setups
                      ? std::exchange(fitted, basis + ": as above")
                      : comment_for(setting.evidence));
    }
    if (group.prefetch_is_shared && framework != "celery")
      write_value(2, "prefetch_scope", "channel", comment_for({group.prefetch.basis}));
    if (group.poll)
      write_value(2, "poll", short_time(group.poll->value), comment_for(group.poll->evidence));
  }

  void write_service(const DescribedGroup& group, const Finding* finding) {
    if (!group.service.value.empty()) {
      write_value(2, "service", fmt::format("{{samples: {}}}", file_of(description_, group)),
                  comment_for(group.service.evidence));
    } else if (finding != nullptr && !finding->service.empty()) {
      write_value(2, "service", finding->service, finding->service_note);
    } else if (!group.handling_is_measured) {
      write_value(
          2, "service",
          fmt::format("{{lognormal: {{mean: {0}, stddev: {0}}}}}", short_time(group.rough_service)),
          "assumed: a guess, not fitted");
    }
  }

  void write_failures(const Failures& failures) {
    const std::string share = comment_for(failures.share.evidence);
    if (!failures.are_replayed)
      write_value(2, "failure", fmt::format("{{chance: {}}}", percentage(failures.share.value)),
                  share);
    if (failures.answer != Failures::Answer::republish) {
      const char* answer = failures.answer == Failures::Answer::reject    ? "reject"
                           : failures.answer == Failures::Answer::requeue ? "requeue"
                                                                          : "discard";
      return write_value(2, "on_failure", answer, "inferred: from the broker's counters");
    }
    write_line(2, "retry:");
    write_value(3, "attempts", "100", "assumed: a limit cannot be seen");
    if (failures.via) {
      write_value(
          3, "via",
          fmt::format("{{exchange: {}, routing_key: {}}}", as_yaml(failures.via->exchange.name),
                      as_yaml(failures.via->routing_key)),
          share);
      if (description_.queues[failures.via->queues.front()].sheds) return;
      if (const std::optional<double> expiration = expiration_in(failures.via->queues))
        return write_value(3, "delay", short_time(*expiration), kExpirationComment);
    } else {
      write_value(3, "via", "{using: due_in}", "inferred: it goes back to its own queue");
    }
    write_value(3, "delay", short_time(failures.delay.value), comment_for(failures.delay.evidence));
  }

  void write_forwards(const std::vector<Forwarding>& forwards) {
    constexpr double kMostCopies = 100;
    write_line(2, "publishes:");
    for (const Forwarding& next : forwards) {
      const double share = std::min(next.share.value, kMostCopies);
      for (int copy = 0; copy < share; ++copy) {
        write_line(3, "- chance: " + percentage(std::min(share - copy, 1.0)),
                   comment_for(next.share.evidence));
        write_route(4, next.route);
      }
    }
  }

  void write_group(const DescribedGroup& group, const Finding* finding) {
    write_line(1, as_yaml(group.id) + ":");
    write_queues(group);
    write_value(2, "count", std::to_string(group.count.value),
                comment_for(group.count.evidence) +
                    (group.count_changes.empty() ? "" : "; the timeline changes it"));
    if (group.priority != 0) write_value(2, "priority", std::to_string(group.priority), "measured");
    write_setup(group, finding);
    write_service(group, finding);
    if (group.failures) write_failures(*group.failures);
    if (!group.forwards.empty()) write_forwards(group.forwards);
  }

  void write_timeline() {
    std::vector<std::pair<double, std::string>> entries;
    for (const DescribedGroup& group : description_.groups) {
      for (const CountChange& change : group.count_changes) {
        entries.emplace_back(
            change.at, fmt::format("- {{at: {}, set: {{{}: {}}}}}", exact_time(change.at),
                                   as_yaml("consumers." + group.id + ".count"), change.count));
      }
    }
    if (entries.empty()) return;
    std::ranges::sort(entries);
    text_ += "\n";
    write_comment(
        "Consumers came or went. To try another `count` for the whole run, remove its entries.");
    write_line(0, "timeline:");
    for (const auto& [at, entry] : entries) write_line(1, entry, "measured");
  }

  const Description& description_;
  const std::vector<Finding>& findings_;
  IdMaker flow_ids_;
  std::string text_;
};

}  // namespace

std::vector<Unknown> unknowns(const Description& description) {
  std::vector<Unknown> found;
  for (const DescribedGroup& group : description.groups) {
    if (!is_unknown(group)) continue;
    Unknown& unknown = found.emplace_back(Unknown{group.id, group.handling_is_measured});
    if (group.setups.size() == 1) continue;
    const std::string& framework = group.framework.value;
    const std::string place = fmt::format("consumers.{}.{}", group.id,
                                          framework.empty() ? "" : "framework." + framework + ".");
    for (const Setup& setup : group.setups) {
      ConcurrencyOption option{.workers = static_cast<std::uint32_t>(setup.concurrency),
                               .weight = setup.weight};
      option.label = label_of(group, setup);
      for (const SetupSetting& setting : settings_of(group, setup)) {
        if (setting.differs_between_setups)
          option.settings.emplace_back(place + setting.key, setting.value);
      }
      unknown.concurrency.push_back(std::move(option));
    }
  }
  return found;
}

std::string scenario_text(const Description& description, const std::vector<Finding>& findings) {
  return ScenarioWriter(description, findings).write();
}

}  // namespace brokersim::capture
