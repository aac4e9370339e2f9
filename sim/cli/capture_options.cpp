#include "sim/cli/capture_options.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chrono>

#include "sim/capture/sources/management.hpp"
#include "sim/capture/sources/prometheus.hpp"
#include "sim/capture/sources/stored.hpp"
#include "sim/cli/target_options.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/text.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/scenario/files/timestamps.hpp"
#include "sim/terminal/environment.hpp"
#include "sim/terminal/interruption.hpp"
#include "sim/terminal/progress_bar.hpp"
#include "sim/terminal/text.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim::cli {
namespace {

constexpr Duration kLongestWatch = kDay;
constexpr Duration kLongestPastPeriod = 7 * kDay;

/// A date and time, `now` or `now-2h`.
Time parse_moment(const std::string& text, Time now, const char* option) {
  if (text == "now") return now;
  if (text.starts_with("now-")) {
    return now - as_duration(parse_yaml_value(text.substr(4), origin_named(option)));
  }
  if (const std::optional<Time> time = parse_timestamp(text)) return *time;
  throw InputError(origin_named(option), in_quotes(text) + " is not clearly a date and time",
                   "write it like 2025-03-07T14:30:00+01:00, or now-2h");
}

void store(const capture::Observations& observations, capture::CaptureFolder& folder) {
  folder.write(capture::kDefinitionsFile, observations.definitions);
  folder.write(capture::kObservationsFile, capture::observations_text(observations));
}

}  // namespace

void CaptureOptions::add_to(CLI::App& command) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  CLI::Option* folder = add("--from-folder", from_folder_, "DIR",
                            "Fit again from an earlier capture's observations, with no broker");
  const auto add_live = [&](const char* name, auto& value, const char* type, const char* help) {
    return add(name, value, type, help)->excludes(folder);
  };
  add_live("--url", url_, "URL", "The management API, with a login; or BROKERSIM_MANAGEMENT_URL");
  add_live("--vhost", vhost_, "NAME", "The virtual host; without it, all that the user may see");
  add_live("--for", watch_for_text_, "TIME",
           "How long to watch; 0, the default, takes the broker's last 10 minutes");
  add_live("--prometheus", prometheus_, "URL",
           "A Prometheus server that scrapes the broker; or BROKERSIM_PROMETHEUS_URL");
  add_live("--from", from_text_, "TIME", "The start of its period: 2025-03-07T14:30Z, or now-2h");
  add_live("--to", to_text_, "TIME", "The end of its period (now)");
  add_live("--cluster", cluster_, "NAME", "Which cluster, if it scrapes several");
  add("--durations", durations_text_, "[QUEUE=]FILE",
      "What handlers took: CSV, OTLP JSON, Celery events or a Prometheus histogram")
      ->allow_extra_args(false);
  add("-o,--output", output_, "DIR", "The folder to write");
  add_tls_options(command, http_.ca_file, http_.cert_file, http_.key_file);
  add_live("--timeout", timeout_text_, "TIME", "How long to wait for one reply (30s)");
}

void CaptureOptions::check() {
  if (!from_folder_) {
    check_sources();
    check_period();
    http_.timeout = parse_timeout(timeout_text_);
  }
  if (output().empty()) {
    throw InputError(origin_named("-o"), "no folder is named", "say where the capture is to go");
  }
  for (const std::string& text : durations_text_) {
    durations_.push_back(capture::DurationsFile::checked(text));
  }
}

void CaptureOptions::check_sources() {
  if (!url_) url_ = from_environment("BROKERSIM_MANAGEMENT_URL");
  if (!prometheus_ && from_text_) prometheus_ = from_environment("BROKERSIM_PROMETHEUS_URL");
  if (!prometheus_ && (from_text_ || to_text_ || cluster_)) {
    throw InputError(origin_named(from_text_ ? "--from"
                                  : to_text_ ? "--to"
                                             : "--cluster"),
                     "needs --prometheus", "give that too, or watch the broker with --for");
  }
  if (!url_ && !prometheus_) {
    throw InputError(origin_named("--url"), "no broker is named, and there is no default",
                     "give --url or set BROKERSIM_MANAGEMENT_URL; or give --prometheus or "
                     "--from-folder");
  }
}

void CaptureOptions::check_period() {
  if (watch_for_text_) {
    const Origin origin = origin_named("--for");
    if (prometheus_) throw InputError(origin, "is not for --prometheus", "give --from and --to");
    watch_for_ = as_duration(parse_yaml_value(*watch_for_text_, origin));
    if (watch_for_ > kLongestWatch) {
      throw InputError(origin, "is over the limit of a day", "use less, or --prometheus");
    }
  }
  if (!prometheus_) return;
  const Origin origin = origin_named("--from");
  if (!from_text_) throw InputError(origin, "is needed with --prometheus", "try --from now-1h");
  const Time now =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  from_ = parse_moment(*from_text_, now, "--from");
  to_ = parse_moment(to_text_.value_or("now"), now, "--to");
  if (to_ <= from_) {
    throw InputError(origin, "is not before --to",
                     "check both; a time without a zone is read as UTC");
  }
  if (to_ - from_ > kLongestPastPeriod) {
    throw InputError(origin, "the period is over the limit of 7 days", "choose its busiest part");
  }
}

capture::Observations CaptureOptions::ask_servers() const {
  capture::HttpSettings http = http_;
  http.is_interrupted = Interruption::is_asked;
  std::optional<ProgressBar> bar;
  const capture::Progress progress{[&](const std::string& text) {
                                     bar.reset();
                                     Page(stderr).line(text);
                                   },
                                   [&](double share) { (bar ? *bar : bar.emplace()).show(share); }};

  std::optional<capture::ManagementResult> management;
  if (url_) {
    const auto period = prometheus_ ? std::nullopt : std::optional(watch_for_);
    management = capture::observe_management({*url_, vhost_, http, period}, progress);
  }
  if (!prometheus_) return std::move(management->observations);
  progress.say(fmt::format("Reading {} from Prometheus, from {:%F %T} UTC.",
                           human_duration(to_seconds(to_ - from_)),
                           fmt::gmtime(static_cast<std::time_t>(from_ / kSecond))));
  return capture::observe_prometheus(
      {*prometheus_, vhost_, cluster_, http, to_seconds(from_), to_seconds(to_)},
      std::move(management), progress);
}

capture::Observations CaptureOptions::observe(capture::CaptureFolder& folder) const {
  // What a server gave cannot be had again, so Ctrl-C may not end the program before it is stored.
  std::optional<Interruption> interruption;
  if (!from_folder_) interruption.emplace();
  capture::Observations observations =
      from_folder_ ? capture::load_observations(*from_folder_) : ask_servers();
  if (!durations_.empty()) {
    capture::Observations without = observations;
    try {
      capture::set_durations(observations, durations_);
    } catch (const std::exception&) {
      if (from_folder_) throw;
      store(without, folder);
      Page(stderr).line(
          fmt::format("The observations are kept. Go on with: brokersim capture --from-folder {} "
                      "--durations FILE",
                      folder.path().string()));
      throw;
    }
  }
  store(observations, folder);
  return observations;
}

}  // namespace brokersim::cli
