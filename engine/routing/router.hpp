#pragma once

#include <random>
#include <vector>

#include "engine/context.hpp"
#include "engine/explanation.hpp"
#include "engine/routing/route.hpp"
#include "engine/topology/catalog.hpp"

namespace brokersim::engine {

/// Follows bindings and alternate exchanges from a message's exchange to its queues.
class Router {
 public:
  Router(Context& context, Catalog& catalog) : context_(context), catalog_(catalog) {}

  const Route& route(const Envelope& envelope) {
    const Annotations* notes = context_.messages.annotations(envelope);
    const RouteCache& cache = catalog_.routes();
    const Route* known = notes != nullptr
                             ? cache.find(envelope, *notes)
                             : cache.find_plain(envelope.exchange, envelope.routing_key);
    return known != nullptr ? *known : work_out(envelope);
  }

  /// For a message whose delay is over, in an exchange that need not be the one it names.
  const Route& resume(const Envelope& envelope, ExchangeId exchange) {
    Envelope resumed = envelope;
    resumed.exchange = exchange;
    return route(resumed);
  }

  [[nodiscard]] RouteExplanation explain(const Message& message) const;

 private:
  const Route& work_out(const Envelope& envelope);
  void pick_local_queue(std::vector<const BoundRoute*>& bindings);

  Context& context_;
  Catalog& catalog_;
  Route uncached_;
  std::minstd_rand fixed_sequence_;  // NOLINT(bugprone-random-generator-seed): it must repeat
};

}  // namespace brokersim::engine
