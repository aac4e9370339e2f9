#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/version.hpp"
#include "sim/scenario/spec/consumer.hpp"
#include "sim/scenario/spec/producer.hpp"
#include "sim/scenario/spec/profile.hpp"
#include "sim/scenario/spec/timeline.hpp"
#include "sim/scenario/spec/topology.hpp"

namespace brokersim {

/// Something that a person should notice, though nothing is wrong with the input.
struct Warning {
  /// Stable, for programs: "unstable".
  std::string code;
  /// A path: "queues.work".
  std::string subject;
  std::string message;
};

struct Expectation {
  enum class Comparison : std::uint8_t { less, at_most, equal, unequal, at_least, greater };

  /// As written: "total.discarded == 0".
  std::string text;
  std::string metric;
  Comparison comparison{};
  /// A number, or another metric.
  std::variant<double, std::string> bound;
  /// The share of that other metric. `total.lost < 5%` is bound by 0.05 of `total.generated`.
  double share_of_bound = 1;
  std::optional<std::string> variant;
  std::optional<Time> from;
  std::optional<Time> to;
  bool in_each_replication = false;
  Origin origin;
};

struct BrokerSpec {
  engine::Version version = engine::Version::v4_2;
  /// Nothing for `ideal`, whose own work takes no time.
  std::optional<Profile> profile;
  /// Bytes of messages on one node, above which it raises an alarm.
  std::optional<std::int64_t> memory_limit;
  std::optional<std::int64_t> disk_limit;
  std::optional<Duration> consumer_timeout = 30 * kMinute;
  std::optional<std::uint32_t> connection_max;
  /// Nothing for the version's default.
  std::optional<std::uint32_t> max_message_bytes;
};

struct RunLimits {
  std::uint64_t events_per_instant = 50'000'000;
  std::uint64_t live_messages = 30'000'000;
};

/// One runnable scenario, checked and with every default filled in. Plain data, free of YAML.
struct Scenario {
  std::string name;
  std::string description;
  Duration duration = 0;
  Duration warmup = 0;
  std::uint64_t seed = 1;
  std::uint32_t replications = 5;
  /// Never 0.
  Duration sample_interval = 0;
  /// Whether `total.wait_ms` is measured, which costs a little for each message.
  bool measures_wait = false;
  BrokerSpec broker;
  ClusterSpec cluster;
  /// Something in it is about nodes. If nothing is, clients talk straight to the engine.
  bool simulates_nodes = false;
  Topology topology;
  std::vector<ProducerSpec> producers;
  std::vector<ConsumerSpec> consumers;
  std::vector<ResourceSpec> resources;
  std::vector<TimelineEntry> timeline;
  std::vector<Expectation> expectations;
  RunLimits limits;
  /// What loading found, such as a setting without effect.
  std::vector<Warning> warnings;
  /// What names no site is at the first.
  std::vector<SiteSpec> sites{{"local"}};
  /// The shovels, and then each federation link that a policy may start.
  std::vector<RelaySpec> relays;
  /// What the producers' rates have been multiplied by.
  double load = 1;
};

}  // namespace brokersim
