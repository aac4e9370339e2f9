#include "sim/metrics/readings.hpp"

#include <cstddef>

namespace brokersim {
namespace {

constexpr std::size_t kManyMeters = 256;
constexpr std::size_t kCompletionsInBatch = 8192;

}  // namespace

Readings::Readings(Meters& meters, SeriesSampler& sampler)
    : is_batched_(meters.queues.size() + meters.consumers.size() >= kManyMeters),
      meters_(meters),
      sampler_(sampler),
      samples_(is_batched_ ? 3 * kCompletionsInBatch : 0),
      completions_(is_batched_ ? kCompletionsInBatch : 0) {}

void Readings::enter(const Completion& completion) {
  const auto [producer, consumer, latency, spent, mark, is_last_stage] = completion;
  TotalMeters& total = meters_.total;
  ++producer->completed;
  ++consumer->completed;
  consumer->latency.record(latency);
  order_.completed(mark, total);
  if (!is_last_stage) return;

  producer->latency.record(latency);
  sampler_.add_latency(latency);
  if (spent.in_producer != 0) total.in_producer += static_cast<TimeSum>(spent.in_producer);
  total.in_buffer += static_cast<TimeSum>(spent.in_buffer);
  total.in_handling += static_cast<TimeSum>(spent.in_handling);
  if (!meters_.waits.empty()) [[unlikely]] {
    meters_.waits.front().wait.record_wait(latency - spent.in_handling);
  }
}

[[gnu::noinline, gnu::flatten]] void Readings::flush() {
  samples_.drain([](const Sample& one) { one.histogram->prefetch_header(); },
                 [](const Sample& one) { one.histogram->prefetch_bucket(one.duration); },
                 [](const Sample& one) { one.histogram->record(one.duration); });
  completions_.drain(
      [](const Completion& one) {
        prefetch(one.consumer->completed);
        one.consumer->latency.prefetch_header();
      },
      [&](const Completion& one) {
        one.consumer->latency.prefetch_bucket(one.latency);
        order_.prefetch_entries(one.mark);
      },
      [&](const Completion& one) { enter(one); });
}

}  // namespace brokersim
