#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/metrics/meters.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim {

/// The queues and exchanges that a scenario has metrics for, whoever declares them.
class Inventory {
 public:
  explicit Inventory(const Scenario& scenario);

  [[nodiscard]] const std::vector<QueueSpec>& queues() const { return queues_; }
  [[nodiscard]] const std::vector<ExchangeSpec>& exchanges() const { return exchanges_; }
  [[nodiscard]] std::size_t queue_index(const std::string& id) const { return queue_index_.at(id); }
  [[nodiscard]] const QueueSpec& queue(const std::string& id) const {
    return queues_[queue_index(id)];
  }

  /// Blank meters, in the order of this inventory and of the scenario.
  [[nodiscard]] Meters meters() const;

 private:
  void add(const Topology& topology);
  void add(const ExchangeSpec& exchange);
  void add_if_built_in(const std::string& exchange, const std::string& vhost);

  const Scenario& scenario_;
  std::vector<QueueSpec> queues_;
  std::vector<ExchangeSpec> exchanges_;
  std::unordered_map<std::string, std::size_t> queue_index_;
  std::unordered_map<std::string, std::size_t> exchange_index_;
};

}  // namespace brokersim
