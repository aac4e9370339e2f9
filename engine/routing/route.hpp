#pragma once

#include <optional>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/observer.hpp"

namespace brokersim::engine {

class Queue;

/// Where a message goes. It is valid until the topology changes or the next message is routed.
struct Route {
  struct Pass {
    ExchangeId exchange{};
    RoutingOutcome outcome{};
  };

  /// May be set if the message goes to one queue and nowhere else.
  Queue* sole_queue = nullptr;
  /// The first is kept apart, so that most routes are read in one piece.
  std::optional<Pass> first_pass;
  std::vector<Pass> later_passes;
  /// Classic queues by id, then the slower quorum queues in RabbitMQ's order: last name first.
  std::vector<Queue*> queues;
  /// Delayed-message exchanges that hold the message.
  std::vector<ExchangeId> delays;
  /// Direct reply-to addresses, whether or not anyone still listens there.
  std::vector<Symbol> replies;
  /// Another message with the same exchange and key could go elsewhere, if it is annotated.
  bool reads_annotations = false;
  bool cacheable = true;
  /// A delay does not count, although the message arrives later.
  bool counts_as_routed = false;

  void add_pass(Pass pass) {
    if (first_pass) return later_passes.push_back(pass);
    first_pass = pass;
  }

  /// Whether a mandatory message is returned.
  [[nodiscard]] bool leads_nowhere() const { return !counts_as_routed; }
};

}  // namespace brokersim::engine
