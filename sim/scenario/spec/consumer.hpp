#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/spec/autoscale.hpp"
#include "sim/scenario/spec/client.hpp"
#include "sim/scenario/spec/reader.hpp"

namespace brokersim {

enum class AckMode : std::uint8_t { after, before, automatic };

enum class OnFailure : std::uint8_t { requeue, reject, discard, crash };

enum class PrefetchScope : std::uint8_t { consumer, channel };

enum class QueueOrder : std::uint8_t { turns, listed };

enum class OnStop : std::uint8_t { return_buffer, drain, finish };

/// Where a consumer sends a message again. With no routing key, the message keeps its own.
struct Address {
  /// The name, not the id.
  std::string exchange;
  /// It may hold `{queue}` and `{attempt}`.
  std::optional<std::string> routing_key;
};

/// How often a message is tried, and with what pauses.
struct RetryPlan {
  /// Including the first.
  std::uint32_t attempts = 1;
  Duration delay = 0;
  double factor = 1;
  /// Each pause is scaled by a uniform draw from [1 - jitter, 1 + jitter].
  double jitter = 0;
  /// No pause grows beyond this, before its jitter.
  Duration max_delay = kNever;
  /// Unless it is empty, these are the pauses, and the last one repeats. `delay` is the first.
  std::vector<Duration> delays;
};

struct RetrySpec : RetryPlan {
  enum class Using : std::uint8_t { expiration, delay, due_in };

  /// Without it, the worker sleeps and tries again itself.
  std::optional<Address> via;
  /// With `due_in`, the address is empty, and the message goes back to its own queue.
  Using via_using = Using::expiration;
  /// With `via`, what the worker tries itself before each time that it republishes.
  RetryPlan local;
};

struct GiveUpSpec {
  enum class Count : std::uint8_t { deaths, deliveries };

  std::uint32_t after = 1;
  Count count = Count::deaths;
  Address park;
};

struct BatchSpec {
  std::uint32_t size = 1;
  /// From the first message of a batch until it starts although not full.
  Duration timeout = kNever;
};

/// It stops an instance for `pause` when all of its thresholds are reached.
struct BreakerSpec {
  std::uint32_t failures = 1;
  Duration pause = 0;
  /// How often the counts start again. Without it, each success starts them again.
  std::optional<Duration> window;
  /// The least share of the window's handlings that failed, and the least number of those.
  double share = 0;
  std::uint32_t handlings = 1;
};

struct ConsumerSpec {
  ClientSpec client;
  /// Ids of the scenario's queues, or of those that a client declares.
  std::vector<std::string> queues;
  std::uint32_t concurrency = 1;
  std::uint16_t prefetch = 0;
  std::int32_t priority = 0;
  AckMode ack = AckMode::after;
  std::uint32_t ack_every = 1;
  double forget_ack_chance = 0;
  double double_ack_chance = 0;
  bool nacks_multiple = false;
  std::optional<RetrySpec> retry;
  OnFailure on_failure = OnFailure::requeue;
  Duration restart = kSecond;
  std::optional<GiveUpSpec> give_up;
  std::vector<MessageSpec> publishes;
  std::optional<BatchSpec> batch;
  std::optional<Duration> poll;
  bool blocking = false;
  Duration grace = 30 * kSecond;
  /// An index into the scenario's resources.
  std::optional<std::uint32_t> uses;
  std::optional<AutoscaleSpec> autoscale;
  PrefetchScope prefetch_scope = PrefetchScope::consumer;
  bool widens_prefetch = false;
  QueueOrder queue_order = QueueOrder::turns;
  OnStop on_stop = OnStop::return_buffer;
  std::optional<BreakerSpec> breaker;
  /// A redelivered message fails at once, without a handling.
  bool fails_redeliveries = false;
  /// Present if any of its queues is a stream.
  std::optional<ReaderSpec> reader;
  // Every handling reads these. They come last, next to what the model adds for the same purpose.
  Distribution service;
  double speed = 1;
  double failure_chance = 0;

  [[nodiscard]] bool reads_topics() const { return reader && reader->log; }
  /// Whether each instance handles one message, or one batch, and then ends.
  [[nodiscard]] bool runs_as_jobs() const { return autoscale && autoscale->jobs; }
};

struct ResourceSpec {
  struct Overload {
    /// The resource goes down if more than this many workers wait.
    std::uint32_t waiting = 0;
    Duration down_for = 0;
  };

  std::string id;
  std::uint32_t capacity = 1;
  std::optional<Duration> timeout;
  std::optional<Overload> overload;
};

}  // namespace brokersim
