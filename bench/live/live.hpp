#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/run_result.hpp"

namespace brokersim::live {

/// A real broker, and how to reach it.
struct Target {
  /// It may hold a password, so it is never printed.
  std::string url;
  std::string ca_file = "/etc/ssl/certs/ca-certificates.crt";
  std::string cert_file;
  std::string key_file;
  /// How long to wait for a connection, an answer or a heartbeat.
  Duration timeout = 10 * kSecond;
};

struct LiveResult {
  /// What a client cannot see is null.
  RunResult run;
  /// As the broker says: "RabbitMQ 4.2.5".
  std::string broker;
};

/// Throws InputError for a bad URL or file, without connecting.
void check_target(const Target& target);

/// Throws InputError, naming each part of the scenario that no client of a broker can bring about.
void check_playable(const Scenario& scenario, const Origin& file);

/// Logs in once, and returns the heartbeat of a client that asks for `wanted`. A broker can lower
/// it.
Duration negotiate_heartbeat(const Target& target, Duration wanted);

/// Plays each replication in real time, and deletes all that it declared however that ends.
LiveResult play(RunPlan plan, const Target& target,
                const std::function<void(double share)>& on_progress);

/// In messages a second or, for a light probe, the reciprocal of its median latency.
struct ProbeFit {
  std::string name;
  bool is_light = false;
  /// The median, the least and the most of its passes.
  double measured = 0;
  double least = 0;
  double most = 0;
  double simulated = 0;
};

struct Calibration {
  Profile profile;
  std::vector<ProbeFit> probes;
  /// The first sign that a policy of the broker changed a probe, if there was one.
  std::optional<std::string> policy_warning;
  std::string broker;
};

/// Drives the broker flat out for about that long, and fits a profile to what it managed.
Calibration calibrate(const Target& target, Duration probing_time,
                      const std::function<void(double share)>& on_progress);

}  // namespace brokersim::live
