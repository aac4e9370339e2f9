#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/capture/describe/description.hpp"
#include "sim/scenario/advice/routing_probe.hpp"

namespace brokersim::capture {

/// The topology that the scenario will have, and where messages go in it.
class KnownTopology {
 public:
  /// Gives the description its virtual host, topology and queues. Throws InputError.
  KnownTopology(const Observations& observations, Description& description);

  /// Nothing if the scenario leaves it out.
  [[nodiscard]] std::optional<std::size_t> queue_named(const ObjectName& name) const;

  /// One for each set of queues that a message to that exchange can reach. The default exchange's
  /// are those of route_to().
  std::vector<Route> routes_from(const ObjectName& exchange);
  /// By the default exchange.
  [[nodiscard]] Route route_to(std::size_t queue) const;

 private:
  /// Those of the exchange, and of each exchange that it passes messages to.
  std::vector<const engine::Binding*> bindings_behind(const ObjectName& exchange);

  const Description& description_;
  std::unique_ptr<RoutingProbe> probe_;
  std::map<ObjectName, std::size_t> queues_;
  std::map<ObjectName, std::vector<const engine::Binding*>> bindings_;
};

}  // namespace brokersim::capture
