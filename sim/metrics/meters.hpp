#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "sim/metrics/age.hpp"
#include "sim/metrics/histogram.hpp"
#include "sim/metrics/level.hpp"

// What the model measures. Each struct lists its meters once, in each_meter(); windows of time,
// replications and the report all work from that list. A meter with a name is reported as it is,
// and one with none goes into a figure that report.cpp derives.

namespace brokersim {

using Count = std::uint64_t;

/// A count that includes the warm-up, because no loss or duplicate may go unseen.
struct WholeRunCount {
  Count count = 0;
};

/// Nanoseconds, added up.
using TimeSum = double;

struct TotalMeters {
  WholeRunCount lost, lost_confirmed, duplicates;
  Count out_of_order = 0, out_of_order_by_key = 0, unroutable = 0;
  TimeSum in_producer = 0, in_buffer = 0, in_handling = 0;

  static void each_meter(auto&& visit) {
    visit("lost", &TotalMeters::lost);
    visit("lost_confirmed", &TotalMeters::lost_confirmed);
    visit("duplicates", &TotalMeters::duplicates);
    visit("out_of_order", &TotalMeters::out_of_order);
    visit("out_of_order_by_key", &TotalMeters::out_of_order_by_key);
    visit("unroutable", &TotalMeters::unroutable);
    visit("", &TotalMeters::in_producer);
    visit("", &TotalMeters::in_buffer);
    visit("", &TotalMeters::in_handling);
  }
};

/// Latency less the handlings that succeeded.
struct WaitMeters {
  Histogram wait;

  static void each_meter(auto&& visit) { visit("wait_ms", &WaitMeters::wait); }
};

struct ProducerMeters {
  std::string id;
  Count generated = 0, published = 0, confirmed = 0, nacked = 0, returned = 0, abandoned = 0;
  Count completed = 0, rpc_timeouts = 0;
  WholeRunCount discarded;
  Level waiting, blocked_instances;
  Histogram confirm, latency, lateness, rpc;

  static void each_meter(auto&& visit) {
    visit("generated", &ProducerMeters::generated);
    visit("published", &ProducerMeters::published);
    visit("confirmed", &ProducerMeters::confirmed);
    visit("nacked", &ProducerMeters::nacked);
    visit("returned", &ProducerMeters::returned);
    visit("abandoned", &ProducerMeters::abandoned);
    visit("completed", &ProducerMeters::completed);
    visit("discarded", &ProducerMeters::discarded);
    visit("waiting", &ProducerMeters::waiting);
    visit("", &ProducerMeters::blocked_instances);
    visit("confirm_ms", &ProducerMeters::confirm);
    visit("latency_ms", &ProducerMeters::latency);
    visit("lateness_ms", &ProducerMeters::lateness);
    visit("rpc_ms", &ProducerMeters::rpc);
    visit("rpc_timeouts", &ProducerMeters::rpc_timeouts);
  }
};

struct ExchangeMeters {
  std::string id;
  Count routed = 0, unroutable = 0, alternate = 0;
  Level delayed;

  static void each_meter(auto&& visit) {
    visit("routed", &ExchangeMeters::routed);
    visit("unroutable", &ExchangeMeters::unroutable);
    visit("alternate", &ExchangeMeters::alternate);
    visit("delayed", &ExchangeMeters::delayed);
  }
};

struct QueueMeters {
  std::string id;
  // What every message changes fills two cache lines.
  alignas(kCacheLine) Count enqueued = 0;
  Count delivered = 0, acked = 0;
  /// Since time zero, whatever the window: what an autoscaler reads.
  Count ever_enqueued = 0;
  Level ready, unacked;
  Histogram wait;
  Count redelivered = 0, expired = 0, dropped = 0, rejected = 0, dead_lettered = 0;
  WholeRunCount lost;
  Level unavailable;
  /// Then `ready` is what it retains, which is no backlog.
  bool is_stream = false;

  static void each_meter(auto&& visit) {
    visit("enqueued", &QueueMeters::enqueued);
    visit("delivered", &QueueMeters::delivered);
    visit("redelivered", &QueueMeters::redelivered);
    visit("acked", &QueueMeters::acked);
    visit("expired", &QueueMeters::expired);
    visit("dropped", &QueueMeters::dropped);
    visit("rejected", &QueueMeters::rejected);
    visit("dead_lettered", &QueueMeters::dead_lettered);
    visit("lost", &QueueMeters::lost);
    visit("ready", &QueueMeters::ready);
    visit("unacked", &QueueMeters::unacked);
    visit("", &QueueMeters::unavailable);
    visit("wait_ms", &QueueMeters::wait);
  }
};

/// Workers of one consumer instance, or slots of a resource.
struct alignas(kCacheLine) CapacityMeters {
  Level busy, present;

  static void each_meter(auto&& visit) {
    visit("", &CapacityMeters::present);
    visit("", &CapacityMeters::busy);
  }

  [[nodiscard]] double busy_share() const {
    return present.area() > 0 ? busy.area() / present.area() : kNull;
  }
};

/// Each meter that every message changes begins a cache line, and so reads no second one.
struct ConsumerMeters {
  std::string id;
  Count failed = 0, disconnects = 0;
  alignas(kCacheLine) Count completed = 0;
  Histogram latency;
  alignas(kCacheLine) Histogram buffer;
  alignas(kCacheLine) Histogram service;
  alignas(kCacheLine) Level buffered;
  Level instances;
  /// A deque, because instances are added while others refer to theirs.
  std::deque<CapacityMeters> workers;
  Count breaker_trips = 0;

  static void each_meter(auto&& visit) {
    visit("completed", &ConsumerMeters::completed);
    visit("failed", &ConsumerMeters::failed);
    visit("disconnects", &ConsumerMeters::disconnects);
    visit("breaker_trips", &ConsumerMeters::breaker_trips);
    visit("latency_ms", &ConsumerMeters::latency);
    visit("buffer_ms", &ConsumerMeters::buffer);
    visit("service_ms", &ConsumerMeters::service);
    visit("buffered", &ConsumerMeters::buffered);
    visit("instances", &ConsumerMeters::instances);
    visit("", &ConsumerMeters::workers);
  }
};

/// Of a consumer that reads streams, or of the first consumer of a group.
struct ReaderMeters {
  std::string id;
  Level lag;
  Age lag_time;
  WholeRunCount read_twice, missed, skipped;
  Count hand_overs = 0;

  static void each_meter(auto&& visit) {
    visit("lag", &ReaderMeters::lag);
    visit("lag_s", &ReaderMeters::lag_time);
    visit("read_twice", &ReaderMeters::read_twice);
    visit("missed", &ReaderMeters::missed);
    visit("skipped", &ReaderMeters::skipped);
    visit("hand_overs", &ReaderMeters::hand_overs);
  }
};

/// Of the first consumer of a group that reads topics.
struct LogGroupMeters {
  std::string id;
  Count rebalances = 0, pauses = 0, poll_timeouts = 0;
  Count commits = 0, failed_commits = 0, fetches = 0;
  Level paused;
  Histogram pause;

  static void each_meter(auto&& visit) {
    visit("rebalances", &LogGroupMeters::rebalances);
    visit("pauses", &LogGroupMeters::pauses);
    visit("paused", &LogGroupMeters::paused);
    visit("pause_ms", &LogGroupMeters::pause);
    visit("poll_timeouts", &LogGroupMeters::poll_timeouts);
    visit("commits", &LogGroupMeters::commits);
    visit("failed_commits", &LogGroupMeters::failed_commits);
    visit("fetches", &LogGroupMeters::fetches);
  }
};

struct ResourceMeters {
  std::string id;
  Count timeouts = 0, overloads = 0;
  Level waiting;
  CapacityMeters slots;

  static void each_meter(auto&& visit) {
    visit("timeouts", &ResourceMeters::timeouts);
    visit("overloads", &ResourceMeters::overloads);
    visit("waiting", &ResourceMeters::waiting);
    visit("", &ResourceMeters::slots);
  }
};

struct NodeMeters {
  std::string id;
  Count forwarded = 0;
  Level memory_bytes, disk_bytes, leaders, connections, alarm, flow;

  static void each_meter(auto&& visit) {
    visit("memory_bytes", &NodeMeters::memory_bytes);
    visit("disk_bytes", &NodeMeters::disk_bytes);
    visit("leaders", &NodeMeters::leaders);
    visit("connections", &NodeMeters::connections);
    visit("", &NodeMeters::alarm);
    visit("", &NodeMeters::flow);
    visit("forwarded", &NodeMeters::forwarded);
  }
};

/// A shovel or a federation link.
struct RelayMeters {
  std::string id;
  Count received = 0, redelivered = 0, forwarded = 0, nacked = 0, disconnects = 0;
  Level held, running, down;
  Histogram age;

  static void each_meter(auto&& visit) {
    visit("received", &RelayMeters::received);
    visit("redelivered", &RelayMeters::redelivered);
    visit("forwarded", &RelayMeters::forwarded);
    visit("nacked", &RelayMeters::nacked);
    visit("disconnects", &RelayMeters::disconnects);
    visit("held", &RelayMeters::held);
    visit("", &RelayMeters::running);
    visit("", &RelayMeters::down);
    visit("age_ms", &RelayMeters::age);
  }
};

struct Meters {
  TotalMeters total;
  std::vector<ProducerMeters> producers;
  std::vector<ExchangeMeters> exchanges;
  std::vector<QueueMeters> queues;
  std::vector<ConsumerMeters> consumers;
  std::vector<ResourceMeters> resources;
  /// Empty unless the scenario simulates nodes.
  std::vector<NodeMeters> nodes;
  /// One if the scenario has `measure_wait`, and otherwise none.
  std::vector<WaitMeters> waits;
  std::vector<RelayMeters> shovels, federation;
  std::vector<ReaderMeters> readers;
  std::vector<LogGroupMeters> log_groups;

  static void each_meter(auto&& visit) {
    visit("", &Meters::total);
    visit("", &Meters::producers);
    visit("", &Meters::exchanges);
    visit("", &Meters::queues);
    visit("", &Meters::consumers);
    visit("", &Meters::resources);
    visit("", &Meters::nodes);
    visit("", &Meters::waits);
    visit("", &Meters::shovels);
    visit("", &Meters::federation);
    visit("", &Meters::readers);
    visit("", &Meters::log_groups);
  }

  void bring_up_to(Time now);
  void absorb(const Meters& other);
  void absorb_whole_run_counts(const Meters& other);
  void reset();
};

}  // namespace brokersim
