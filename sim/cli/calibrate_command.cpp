#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>

#include "sim/cli/commands.hpp"
#include "sim/cli/target_options.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/results/replace_file.hpp"
#include "sim/scenario/profiles/profiles.hpp"
#include "sim/terminal/live_view.hpp"
#include "sim/terminal/progress_bar.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim::cli {
namespace {

struct CalibrateOptions {
  TargetOptions target;
  std::filesystem::path output;
  std::string duration = "90s";
  std::string description;
};

Duration read_probing_time(const std::string& text) {
  const Origin origin = origin_named("--duration");
  const Duration time = as_duration(parse_yaml_value(text, origin));
  if (time >= 3 * kSecond && time <= kHour) return time;
  throw InputError(origin, "is out of range", "give from 3s to 1h");
}

bool holds_a_profile(const std::filesystem::path& file) {
  try {
    return read_yaml(file).find("cores") != nullptr;
  } catch (const InputError&) {
    return false;
  }
}

/// A bad destination is refused now, and not after minutes of probing.
void check_profile_destination(const std::filesystem::path& file) {
  if (exists(file) && !(is_regular_file(file) && (is_empty(file) || holds_a_profile(file)))) {
    throw InputError(origin_named("-o"), file.string() + " exists, and is not a profile",
                     "name another file");
  }
  const std::filesystem::path folder = absolute(file).parent_path();
  if (!is_directory(folder) || access(folder.c_str(), W_OK) != 0) {
    throw InputError(origin_named("-o"), "cannot write in " + folder.string(),
                     "name a file in a folder that exists and is yours");
  }
}

std::string verdict_on(const std::vector<live::ProbeFit>& probes) {
  std::vector<double> errors;
  errors.reserve(probes.size());
  for (const live::ProbeFit& probe : probes) {
    errors.push_back(std::abs(probe.simulated / probe.measured - 1));
  }
  std::ranges::sort(errors);
  return fmt::format("Over {} probes, the fit's median error is {:.0f}% and its worst {:.0f}%.",
                     errors.size(), 100 * errors[errors.size() / 2], 100 * errors.back());
}

void print_fit(Page& page, const live::Calibration& calibration) {
  using Rows = std::vector<std::vector<std::string>>;
  Rows rates{{"flat out, messages a second", "real", "least", "most", "simulated", "error"}};
  Rows latencies{{"median latency", "real", "least", "most", "simulated", "error"}};
  for (const auto& [name, is_light, measured, least, most, simulated] : calibration.probes) {
    if (is_light) {
      latencies.push_back({name, human_duration(1 / measured), human_duration(1 / most),
                           human_duration(1 / least), human_duration(1 / simulated),
                           relative_error(measured, simulated)});
    } else {
      rates.push_back({name, human_number(measured), human_number(least), human_number(most),
                       human_number(simulated), relative_error(simulated, measured)});
    }
  }
  page.line(calibration.broker, Tone::heading);
  for (const Rows& rows : {rates, latencies}) {
    page.line();
    page.table(rows);
  }
  page.line();
  page.line(verdict_on(calibration.probes));
  if (calibration.policy_warning) page.item("Warning:", Tone::caution, *calibration.policy_warning);
}

live::Calibration calibrate_with_progress(const live::Target& target, Duration time) {
  ProgressBar bar;
  return live::calibrate(target, time, bar.callback());
}

void run_calibrate(const CalibrateOptions& options) {
  const live::Target target = options.target.read();
  const Duration time = read_probing_time(options.duration);
  check_profile_destination(options.output);
  live::Calibration calibration = calibrate_with_progress(target, time);
  calibration.profile.description =
      calibration.broker + (options.description.empty() ? "" : ", " + options.description);
  std::string comment =
      fmt::format("# From `brokersim calibrate`. {}\n", verdict_on(calibration.probes));
  if (calibration.policy_warning) comment += fmt::format("# {}\n", *calibration.policy_warning);
  replace_file(options.output, comment + profile_text(calibration.profile));
  Page page(stdout);
  print_fit(page, calibration);
  page.line("To use it, set broker.profile to " + absolute(options.output).string());
}

}  // namespace

void add_calibrate_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command = app.add_subcommand(
      "calibrate", "Drive a real broker flat out for two minutes, and fit a profile to it");
  command->footer(
      "It slows all else on that broker while it runs.\n\n"
      "Example:\n  brokersim calibrate --url amqp://localhost -o ours.yaml");
  auto options = std::make_shared<CalibrateOptions>();
  options->target.add_to(*command);
  command->add_option("-o,--output", options->output, "The profile to write")
      ->required()
      ->type_name("FILE");
  command->add_option("--duration", options->duration, "How long all probes take together (90s)")
      ->type_name("TIME");
  command->add_option("--description", options->description, "Of the hardware, for the profile")
      ->type_name("TEXT");
  command->callback([options] { run_calibrate(*options); });
}

}  // namespace brokersim::cli
