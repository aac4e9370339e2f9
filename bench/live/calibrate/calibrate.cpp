#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/live/amqp/blocking_channel.hpp"
#include "bench/live/calibrate/fit.hpp"
#include "bench/live/live.hpp"
#include "sim/scenario/profiles/profiles.hpp"

namespace brokersim::live {
namespace {

constexpr double kShareOfProbing = 0.85;
constexpr Duration kShortestProbeOfThree = 500 * kMillisecond;

template <typename Number>
Number median_of(std::vector<Number> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Duration time_to_connect(const BrokerAddress& address) {
  std::vector<Duration> times;
  EventLoop loop;
  for (int attempt = 0; attempt < 9; ++attempt) {
    const Time start = wall_clock();
    BlockingChannel channel(address, loop, "brokersim calibrate");
    times.push_back(wall_clock() - start);
    channel.close();
  }
  return median_of(times);
}

Duration with_three_digits(Duration time) {
  Duration unit = 1;
  while (time >= 1000 * unit) unit *= 10;
  return (time + unit / 2) / unit * unit;
}

/// A short probe can fall wholly into one pause of the broker, and is then played for longer.
LiveResult play_probe(const Probe& probe, Duration length, const Target& target) {
  constexpr Duration kLongEnough = 3 * kSecond;
  for (;; length *= 2) {
    LiveResult played = play({.scenario = lasting(probe, length)}, target, [](double) {});
    for (const Warning& warning : played.run.warnings) {
      if (warning.code == "not-cleaned-up") throw std::runtime_error(warning.message);
    }
    if (rates_of(probe, played.run)[0] > 0) return played;
    if (length < kLongEnough) continue;
    throw std::runtime_error(
        fmt::format("the broker confirmed nothing in the probe \"{}\"; see whether it has an "
                    "alarm, or is overloaded",
                    probe.name));
  }
}

}  // namespace

Calibration calibrate(const Target& target, Duration probing_time,
                      const std::function<void(double)>& on_progress) {
  const Duration connecting = time_to_connect(BrokerAddress(target));
  const std::vector<Probe> probes = make_probes();
  const Duration each = probing_time / std::ssize(probes);
  const int passes = each >= 3 * kShortestProbeOfThree ? 3 : 1;

  // Passes over all probes, so that a slow spell of the machine spoils one sample of each.
  Calibration result;
  std::vector<std::array<std::vector<double>, 2>> samples(probes.size());
  const std::size_t plays = passes * probes.size();
  for (std::size_t turn = 0; turn < plays; ++turn) {
    const std::size_t index = turn % probes.size();
    const LiveResult played = play_probe(probes[index], each / passes * 3 / 4, target);
    const Rates rates = rates_of(probes[index], played.run);
    for (std::size_t figure = 0; figure < rates.size(); ++figure) {
      samples[index].at(figure).push_back(std::fmax(rates.at(figure), 0));
    }
    result.broker = played.broker;
    for (const Warning& warning : played.run.warnings) {
      if (warning.code == "broker-policy" && !result.policy_warning) {
        result.policy_warning = fmt::format(
            "The profile may be wrong, since a policy seems to have changed the probe \"{}\". {}",
            probes[index].name, warning.message);
      }
    }
    on_progress(kShareOfProbing * static_cast<double>(turn + 1) / static_cast<double>(plays));
  }

  std::vector<Observation> observations;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    observations.push_back({probes[i], {median_of(samples[i][0]), median_of(samples[i][1])}});
  }
  Profile& profile = result.profile;
  profile = fit_profile(shipped_profile(), observations, [&](double share) {
    on_progress(kShareOfProbing + (1 - kShareOfProbing) * share);
  });
  // The handshake has four round trips.
  profile.connect = std::max<Duration>(connecting - 4 * profile.round_trip, 0);
  // One node cannot show it. Sending a message to a follower is taken to cost what sending it to a
  // consumer does.
  profile.replicate = profile.deliver;
  for (const ProfileCost& cost : kProfileCosts) {
    profile.*cost.member = with_three_digits(profile.*cost.member);
  }
  profile.cores = std::round(profile.cores * 100) / 100;

  const std::vector<Rates> predicted = predict(profile, observations);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const std::size_t figure = observations[i].measured[1] > 0 ? 1 : 0;
    const auto [least, most] = std::ranges::minmax(samples[i].at(figure));
    result.probes.push_back({probes[i].name, probes[i].is_light,
                             observations[i].measured.at(figure), least, most,
                             predicted[i].at(figure)});
  }
  return result;
}

}  // namespace brokersim::live
