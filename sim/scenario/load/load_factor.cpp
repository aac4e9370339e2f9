#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <variant>

#include "sim/input/quantities.hpp"
#include "sim/input/scalars.hpp"
#include "sim/scenario/files/scaled_trace.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/load/readers.hpp"

namespace brokersim {
namespace {

/// Multiplies the traffic of a scenario by its `load`.
class LoadFactor {
 public:
  LoadFactor(const YamlNode& node, double factor, Loading& loading)
      : node_(node), factor_(factor), loading_(loading) {}

  void scale(RatePlan& plan) const {
    for (Phase& phase : plan.phases) {
      phase.first_rate *= factor_;
      phase.last_rate *= factor_;
      if (std::max(phase.first_rate, phase.last_rate) <= kHighestRate) continue;
      throw node_.error("takes a rate over the limit of 1e9/s", "lower it");
    }
  }

  void scale(ProducerSpec& producer) const {
    if (producer.under_load == UnderLoad::fixed) return;
    const std::string& id = producer.client.id;
    if (auto* paced = std::get_if<Paced>(&producer.schedule)) {
      scale(paced->rate);
    } else if (auto* replayed = std::get_if<Replayed>(&producer.schedule)) {
      if (producer.under_load == UnderLoad::resample)
        replayed->resampling = plan_resampling(replayed->trace, factor_);
      scale(*replayed, id);
    } else if (std::holds_alternative<Unlimited>(producer.schedule) && !producer.messages) {
      throw node_.error(fmt::format("cannot scale {}, which sends as fast as it is let", id),
                        "give it a rate or messages, or vary its count instead");
    }
    if (producer.messages) scale(*producer.messages, id);
  }

 private:
  void scale(Replayed& replayed, const std::string& id) const {
    if (static_cast<double>(replayed.trace->time.size()) * factor_ > kMostCsvRows) {
      throw node_.error(
          fmt::format("takes the trace of {} over the limit of {} rows", id, kMostCsvRows),
          "lower it, or use a shorter trace");
    }
    replayed.trace = std::make_shared<const Trace>(scaled_trace(*replayed.trace, factor_));
  }

  void scale(std::uint64_t& messages, const std::string& id) const {
    constexpr double kMostMessages = 1e18;
    const double exact = std::min(static_cast<double>(messages) * factor_, kMostMessages);
    const double whole = std::round(exact);
    if (std::abs(whole - exact) > 0.05 * exact) {
      loading_.warn("rounded-load", fmt::format("producers.{}.messages", id),
                    fmt::format("load {} makes {:g} messages of {}, so {} sends {:g}", node_.text,
                                exact, messages, id, whole));
    }
    messages = static_cast<std::uint64_t>(whole);
  }

  const YamlNode& node_;
  double factor_;
  Loading& loading_;
};

}  // namespace

void apply_load(const YamlNode& node, Loading& loading) {
  const std::optional<double> factor = parse_share(as_text(node));
  if (!factor || *factor <= 0) {
    throw node.error("is not a factor above 0", "write 1.3 or 130% for 30% more traffic");
  }
  if (*factor == 1) return;
  loading.scenario.load = *factor;
  const LoadFactor load(node, *factor, loading);
  for (ProducerSpec& producer : loading.scenario.producers) load.scale(producer);
  for (TimelineEntry& entry : loading.scenario.timeline) {
    auto* change = std::get_if<SettingChange>(&entry.action);
    if (change == nullptr) continue;
    for (Setting& setting : change->settings) {
      auto* rate = std::get_if<setting::Rate>(&setting);
      if (rate == nullptr) continue;
      const ProducerSpec& producer = loading.scenario.producers[rate->producer];
      if (producer.under_load != UnderLoad::fixed) load.scale(rate->value);
    }
  }
}

}  // namespace brokersim
