#include "sim/metrics/report.hpp"

#include <cmath>
#include <utility>

namespace brokersim {
namespace {

class Reporter {
 public:
  explicit Reporter(const Window& window)
      : window_(window), length_(window.period.to - window.period.from) {}

  std::vector<Figure> figures() && {
    const Meters& meters = window_.meters;
    add_totals(meters);
    add_group("producers.", meters.producers);
    add_group("exchanges.", meters.exchanges);
    add_group("queues.", meters.queues);
    add_group("consumers.", meters.consumers);
    add_group("consumers.", meters.readers);
    add_group("consumers.", meters.log_groups);
    add_group("resources.", meters.resources);
    add_group("nodes.", meters.nodes);
    add_group("shovels.", meters.shovels);
    add_group("federation.", meters.federation);
    return std::move(figures_);
  }

 private:
  void add(const std::string& name, double value, bool pooled = false) {
    figures_.push_back({prefix_ + name, value, pooled});
  }

  void add(const std::string& name, Count count) { add(name, static_cast<double>(count)); }
  void add(const std::string& name, WholeRunCount whole) { add(name, whole.count); }

  void add(const std::string& name, const Level& level) {
    add(name + ".mean", level.area() / static_cast<double>(length_));
    add(name + ".max", static_cast<double>(level.greatest()), true);
    add(name + ".final", static_cast<double>(level.value()));
  }

  void add(const std::string& name, const Age& age) {
    add(name + ".mean", age.area() / to_seconds(length_));
    add(name + ".max", to_seconds(age.greatest()), true);
    add(name + ".final", to_seconds(age.value()));
  }

  void add(const std::string& name, const Histogram& histogram) {
    add(name + ".mean", histogram.mean_ms());
    const auto samples = static_cast<double>(histogram.count());
    std::vector<double> shares;
    for (const NamedPercentile& percentile : kPercentiles) shares.push_back(percentile.share);
    const std::vector<double> values = histogram.percentiles_ms(shares);
    for (auto value = values.begin(); const auto& [suffix, share] : kPercentiles) {
      add(name + "." + std::string(suffix), *value++, true);
      figures_.back().samples_above = std::floor(samples * (1 - share) + 1e-6);
    }
    add(name + ".max", histogram.max_ms(), true);
  }

  template <typename Group>
  void add_named_meters(const Group& group) {
    Group::each_meter([&](const std::string& name, auto member) {
      if constexpr (requires { this->add(name, group.*member); }) {
        if (!name.empty()) this->add(name, group.*member);
      }
    });
  }

  template <typename Group>
  void add_group(const std::string& kind, const std::vector<Group>& groups) {
    for (const Group& group : groups) {
      prefix_ = kind + group.id + ".";
      add_named_meters(group);
      if constexpr (requires { this->add_derived(group); }) add_derived(group);
    }
  }

  void add_totals(const Meters& meters) {
    Count generated = 0;
    Count completed = 0;
    Count discarded = 0;
    for (const ProducerMeters& producer : meters.producers) {
      generated += producer.generated;
      completed += producer.completed;
      discarded += producer.discarded.count;
    }
    const Histogram latency = total_latency(meters);

    prefix_ = "total.";
    add("generated", generated);
    add("completed", completed);
    add("throughput", per_second(completed));
    add("latency_ms", latency);
    add_latency_shares(meters.total, latency);
    for (const WaitMeters& waits : meters.waits) add_named_meters(waits);
    add("discarded", discarded);
    add_named_meters(meters.total);
    add("unfinished", window_.unfinished.jobs);
    add("oldest_unfinished_s", to_seconds(window_.unfinished.oldest));
    add("last_completion_s",
        window_.last_completion ? to_seconds(*window_.last_completion) : kNull);
  }

  void add_latency_shares(const TotalMeters& total, const Histogram& latency) {
    const double whole = latency.mean_ms() * kMillisecond * static_cast<double>(latency.count());
    const double in_clients = total.in_producer + total.in_buffer + total.in_handling;
    const auto add_share = [&](const std::string& stage, double part) {
      add("latency_share." + stage, whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : kNull);
    };
    add_share("producer", total.in_producer);
    add_share("queue", whole - in_clients);
    add_share("buffer", total.in_buffer);
    add_share("handling", total.in_handling);
  }

  void add_derived(const ProducerMeters& producer) {
    add("blocked_s", producer.blocked_instances.area() / kSecond);
  }

  void add_derived(const QueueMeters& queue) {
    add("unavailable_s", queue.unavailable.area() / kSecond);
    if (queue.is_stream) add("retained", queue.ready);
  }

  void add_derived(const NodeMeters& node) {
    add("alarm_s", node.alarm.area() / kSecond);
    add("flow_s", node.flow.area() / kSecond);
  }

  void add_derived(const RelayMeters& relay) {
    add("throughput", per_second(relay.forwarded));
    add("running_s", relay.running.area() / kSecond);
    add("down_s", relay.down.area() / kSecond);
  }

  void add_derived(const ResourceMeters& resource) {
    add("busy_share", resource.slots.busy_share());
  }

  void add_derived(const ConsumerMeters& consumer) {
    CapacityMeters all;
    double least = kNull;
    double greatest = kNull;
    for (const CapacityMeters& instance : consumer.workers) {
      all.present.absorb(instance.present);
      all.busy.absorb(instance.busy);
      least = std::fmin(least, instance.busy_share());
      greatest = std::fmax(greatest, instance.busy_share());
    }
    add("throughput", per_second(consumer.completed));
    add("busy_share", all.busy_share());
    add("busy_share_min", least);
    add("busy_share_max", greatest);
  }

  [[nodiscard]] double per_second(Count count) const {
    return static_cast<double>(count) / to_seconds(length_);
  }

  const Window& window_;
  Duration length_;
  std::string prefix_;
  std::vector<Figure> figures_;
};

}  // namespace

std::vector<Figure> report(const Window& window) { return Reporter(window).figures(); }

Histogram total_latency(const Meters& meters) {
  Histogram latency;
  for (const ProducerMeters& producer : meters.producers) latency.absorb(producer.latency);
  return latency;
}

}  // namespace brokersim
