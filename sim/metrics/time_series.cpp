#include "sim/metrics/time_series.hpp"

#include <cmath>
#include <utility>

namespace brokersim {

SeriesSampler::SeriesSampler(Meters& meters) {
  const auto over_producers = [&meters](Count ProducerMeters::* counter) {
    return [&meters, counter](Time) {
      Count sum = 0;
      for (const ProducerMeters& producer : meters.producers) sum += producer.*counter;
      return static_cast<double>(sum);
    };
  };
  follow("total.offered", over_producers(&ProducerMeters::generated));
  follow("total.throughput", over_producers(&ProducerMeters::completed));
  for (ProducerMeters& producer : meters.producers) {
    follow("producers." + producer.id + ".waiting", producer.waiting);
  }
  for (QueueMeters& queue : meters.queues) follow(queue);
  for (ConsumerMeters& consumer : meters.consumers) {
    follow("consumers." + consumer.id + ".throughput",
           [&consumer](Time) { return static_cast<double>(consumer.completed); });
    follow("consumers." + consumer.id + ".instances", consumer.instances);
  }
  of_queues_and_clients_ = std::ssize(readers_);
  for (ReaderMeters& reader : meters.readers) {
    const std::string prefix = "consumers." + reader.id + ".";
    follow(prefix + "lag", reader.lag);
    follow(prefix + "lag_s", [&reader](Time now) {
      reader.lag_time.bring_up_to(now);
      return reader.lag_time.area();
    });
    const auto rate_of = [](const WholeRunCount& whole) {
      return [&whole](Time) { return static_cast<double>(whole.count); };
    };
    follow(prefix + "read_twice", rate_of(reader.read_twice));
    follow(prefix + "missed", rate_of(reader.missed));
    follow(prefix + "skipped", rate_of(reader.skipped));
  }
  for (LogGroupMeters& group : meters.log_groups) {
    follow("consumers." + group.id + ".paused", group.paused);
  }
  for (NodeMeters& node : meters.nodes) {
    follow("nodes." + node.id + ".memory_bytes", node.memory_bytes);
    follow("nodes." + node.id + ".disk_bytes", node.disk_bytes);
    follow("nodes." + node.id + ".leaders", node.leaders);
    follow("nodes." + node.id + ".connections", node.connections);
  }
  for (const auto& [section, relays] :
       {std::pair("shovels.", &meters.shovels), std::pair("federation.", &meters.federation)}) {
    for (RelayMeters& relay : *relays) {
      follow(section + relay.id + ".throughput",
             [&relay](Time) { return static_cast<double>(relay.forwarded); });
    }
  }
  for (const char* statistic : {"mean", "p50", "p99"}) {
    series_.push_back({std::string("total.latency_ms.") + statistic});
  }
}

void SeriesSampler::follow(QueueMeters& queue) {
  follow("queues." + queue.id + ".ready", queue.ready);
  follow("queues." + queue.id + ".unacked", queue.unacked);
}

void SeriesSampler::follow(std::string name, Reader reader) {
  series_.insert(series_.begin() + std::ssize(readers_), {std::move(name)});
  readers_.push_back(std::move(reader));
  last_readings_.push_back(0);
}

void SeriesSampler::follow(std::string name, Level& level) {
  follow(std::move(name), [&level](Time now) {
    level.bring_up_to(now);
    return level.area() / kSecond;
  });
}

void SeriesSampler::keep_only(SeriesWanted wanted) {
  if (wanted == SeriesWanted::all) return;
  series_.erase(series_.begin(), series_.begin() + of_queues_and_clients_);
  readers_.erase(readers_.begin(), readers_.begin() + of_queues_and_clients_);
  last_readings_.resize(readers_.size());
  follows_latency_ = wanted != SeriesWanted::none;
  if (!follows_latency_) series_.resize(readers_.size());
}

void SeriesSampler::sample(Time now) {
  const double seconds = to_seconds(now - std::exchange(interval_start_, now));
  std::size_t series = 0;
  for (; series < readers_.size(); ++series) {
    const double reading = readers_[series](now);
    append(series, (reading - std::exchange(last_readings_[series], reading)) / seconds);
  }
  if (follows_latency_) {
    append(series++, latency_.mean_ms());
    for (const double value : latency_.percentiles_ms({0.5, 0.99})) append(series++, value);
    latency_.reset();
  }
  ++samples_;
}

void SeriesSampler::halve() {
  samples_ /= 2;
  for (std::size_t series = 0; series < series_.size(); ++series) {
    std::vector<float>& values = series_[series].values;
    const bool is_percentile = series > readers_.size();
    values.resize(values.size() + (values.size() % 2));
    for (std::size_t i = 0; 2 * i < values.size(); ++i) {
      const float one = values[2 * i];
      const float other = values[(2 * i) + 1];
      // A latency is null where nothing completed.
      const bool takes_one = is_percentile || std::isnan(one + other);
      values[i] = takes_one ? std::fmax(one, other) : (one + other) / 2;
    }
    values.resize(values.size() / 2);
  }
}

void SeriesSampler::carry_over(Time now) {
  for (std::size_t i = 0; i < readers_.size(); ++i) last_readings_[i] -= readers_[i](now);
}

void SeriesSampler::append(std::size_t series, double value) {
  if (value == 0) return;
  std::vector<float>& values = series_[series].values;
  values.resize(samples_);
  values.push_back(static_cast<float>(value));
}

}  // namespace brokersim
