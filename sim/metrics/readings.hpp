#pragma once

#include "sim/metrics/batch.hpp"
#include "sim/metrics/meters.hpp"
#include "sim/metrics/order_watch.hpp"
#include "sim/metrics/time_series.hpp"

namespace brokersim {

/// The end of a message's successful handling.
struct Completion {
  ProducerMeters* producer = nullptr;
  ConsumerMeters* consumer = nullptr;
  Duration latency = 0;
  ClientTime spent;
  OrderWatch::Mark mark;
  /// It publishes no child, so the message's way ends here.
  bool is_last_stage = true;
};

/// Enters durations and completions in their meters. The histograms of hundreds of queues would
/// crowd the simulation out of the processor's cache, so those get their readings in large batches.
/// The figures are the same, because nothing in a simulation reads these meters.
class Readings {
 public:
  Readings(Meters& meters, SeriesSampler& sampler);

  void add_sender() { order_.add_sender(); }

  void add(Histogram& histogram, Duration duration) {
    if (usually(!is_batched_)) return histogram.record(duration);
    if (!samples_.add({&histogram, duration})) flush();
  }
  /// The same, and quicker where zeros are common.
  void add_wait(Histogram& histogram, Duration duration) {
    duration == 0 ? histogram.record_wait(0) : add(histogram, duration);
  }
  void add(const Completion& completion) {
    if (usually(!is_batched_)) return enter(completion);
    if (!completions_.add(completion)) flush();
  }

  /// The meters are complete only after this.
  void flush();

 private:
  struct Sample {
    Histogram* histogram = nullptr;
    Duration duration = 0;
  };

  void enter(const Completion& completion);

  bool is_batched_;
  Meters& meters_;
  SeriesSampler& sampler_;
  OrderWatch order_;
  Batch<Sample> samples_;
  Batch<Completion> completions_;
};

}  // namespace brokersim
