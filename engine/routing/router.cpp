#include "engine/routing/router.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

#include "engine/queue/reply_addresses.hpp"
#include "engine/topology/client_view.hpp"

namespace brokersim::engine {
namespace {

template <typename T>
void sort_without_repeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

/// One message's way through the exchanges. Routing and explaining share it, so they cannot differ.
class Walk {
 public:
  struct Visit {
    ExchangeId exchange{};
    ExchangeId from = kNone<ExchangeId>;
    RoutingOutcome outcome = RoutingOutcome::unroutable;
    /// The message waits here, and is matched later.
    bool held = false;
    std::vector<const BoundRoute*> matched;
  };

  /// Narrows the bindings of an x-local-random exchange to the one that the message follows.
  using Pick = std::function<void(std::vector<const BoundRoute*>&)>;

  /// Without `pick` the walk is an explanation: it waits out delays, and shows every candidate.
  Walk(const Catalog& catalog, ExchangeId start, std::string_view key, const Annotations& notes,
       Pick pick)
      : catalog_(catalog),
        properties_(routing_view(notes, catalog)),
        pick_(std::move(pick)),
        holds_(pick_ && notes.asks_for_delay()) {
    keys_.push_back(key);
    if (notes.has_extra_keys) {
      keys_.insert(keys_.end(), notes.digest->cc.begin(), notes.digest->cc.end());
      keys_.insert(keys_.end(), notes.digest->bcc.begin(), notes.digest->bcc.end());
    }
    reach(start, kNone<ExchangeId>);
    // Each pass may add visits.
    for (std::size_t next = 0; next < visits.size();) {
      Visit visit = std::move(visits[next]);
      pass(visit);
      visits[next++] = std::move(visit);
    }
    sort_without_repeats(queues);
    sort_without_repeats(replies);
  }

  std::vector<Visit> visits;
  std::vector<QueueId> queues;
  std::vector<std::string_view> replies;

 private:
  void reach(ExchangeId exchange, ExchangeId from) {
    if (seen_.insert(exchange).second) visits.push_back({.exchange = exchange, .from = from});
  }

  void pass(Visit& visit) {
    const ExchangeSlot& slot = catalog_[visit.exchange];
    if (!slot.exchange) return;
    if (slot.name.empty()) {
      // Only a message that starts in the default exchange is routed by queue name.
      if (visit.from == kNone<ExchangeId>) route_by_name(slot.vhost, visit);
    } else if (holds_ && slot.exchange->rule->delays()) {
      // To the rest of the broker, an exchange that holds a message has matched nothing.
      visit.held = true;
      if (slot.exchange->alternate) reach(*slot.exchange->alternate, visit.exchange);
    } else {
      follow_bindings(*slot.exchange, visit);
    }
  }

  void route_by_name(VhostId vhost, Visit& visit) {
    for (const std::string_view key : keys_) {
      if (const Queue* queue = catalog_.find_queue(vhost, key)) queues.push_back(queue->id());
      if (ReplyAddresses::is_address(key)) replies.push_back(key);
    }
    if (!queues.empty() || !replies.empty()) visit.outcome = RoutingOutcome::routed;
  }

  void follow_bindings(const Exchange& exchange, Visit& visit) {
    std::vector<const Binding*> matched;
    exchange.rule->match({keys_, properties_}, matched);
    sort_without_repeats(matched);
    for (const Binding* binding : matched) visit.matched.push_back(&BoundRoute::of(*binding));
    std::ranges::sort(visit.matched, {}, &BoundRoute::serial);
    if (pick_ && exchange.rule->picks_one_local_queue()) pick_(visit.matched);

    for (const BoundRoute* binding : visit.matched) {
      if (binding->destination_type == DestinationType::queue) {
        queues.push_back(binding->queue);
      } else {
        reach(binding->exchange, visit.exchange);
      }
    }
    if (!visit.matched.empty()) {
      visit.outcome = RoutingOutcome::routed;
    } else if (exchange.alternate) {
      visit.outcome = RoutingOutcome::alternate;
      reach(*exchange.alternate, visit.exchange);
    }
  }

  const Catalog& catalog_;
  std::vector<std::string_view> keys_;
  Properties properties_;
  Pick pick_;
  bool holds_;
  std::unordered_set<ExchangeId> seen_;
};

Hop::Outcome hop_outcome(RoutingOutcome outcome) {
  switch (outcome) {
    case RoutingOutcome::routed: return Hop::Outcome::routed;
    case RoutingOutcome::alternate: return Hop::Outcome::alternate;
    case RoutingOutcome::unroutable: break;
  }
  return Hop::Outcome::unroutable;
}

Hop describe_visit(const Walk::Visit& visit, const Annotations& notes, const Catalog& catalog) {
  const ExchangeSlot& slot = catalog[visit.exchange];
  Hop hop{.exchange = slot.name, .outcome = Hop::Outcome::missing};
  if (visit.from != kNone<ExchangeId>) hop.from = catalog[visit.from].name;
  if (!slot.exchange) return hop;
  const Exchange& exchange = *slot.exchange;
  hop.type = exchange.declaration.type;
  hop.outcome = hop_outcome(visit.outcome);
  for (const BoundRoute* binding : visit.matched) hop.matched.push_back(*binding);
  hop.binding_count = exchange.bindings.size();
  if (exchange.alternate) hop.alternate = catalog[*exchange.alternate].name;
  if (exchange.rule->delays() && notes.asks_for_delay()) hop.delay_ms = notes.delay_ms;
  return hop;
}

}  // namespace

[[gnu::noinline]] const Route& Router::work_out(const Envelope& envelope) {
  const Annotations* notes = context_.messages.annotations(envelope);
  const Walk walk(catalog_, envelope.exchange, context_.symbols[envelope.routing_key],
                  notes != nullptr ? *notes : Annotations{},
                  [&](std::vector<const BoundRoute*>& bindings) { pick_local_queue(bindings); });
  Route route;
  for (const Walk::Visit& visit : walk.visits) {
    const auto& exchange = catalog_[visit.exchange].exchange;
    if (!exchange) continue;
    const ExchangeType::Reads reads = exchange->rule->reads();
    if (reads != ExchangeType::Reads::keys || exchange->rule->delays()) {
      route.reads_annotations = true;
    }
    if (reads == ExchangeType::Reads::anything) route.cacheable = false;
    if (visit.held) {
      route.delays.push_back(visit.exchange);
    } else if (!catalog_[visit.exchange].name.empty()) {
      route.add_pass({visit.exchange, visit.outcome});
    }
  }
  for (const QueueId queue : walk.queues) route.queues.push_back(catalog_[queue].queue.get());
  const auto quorum_queues = std::ranges::stable_partition(route.queues, [](const Queue* queue) {
    return queue->settings().type == QueueType::classic;
  });
  std::ranges::sort(quorum_queues, std::greater(), [&](const Queue* queue) {
    return std::string_view(catalog_[queue->id()].name);
  });
  for (const std::string_view key : walk.replies) {
    route.replies.push_back(context_.symbols.intern(key));
  }
  // 3.13 delivers a direct reply without counting it as routed.
  route.counts_as_routed = !route.queues.empty() ||
                           (!route.replies.empty() && context_.settings.version != Version::v3_13);
  if (route.queues.size() == 1 && route.delays.empty() && route.replies.empty()) {
    route.sole_queue = route.queues.front();
  }
  if (!route.cacheable) return uncached_ = std::move(route);
  return catalog_.routes().insert(envelope, notes, std::move(route));
}

void Router::pick_local_queue(std::vector<const BoundRoute*>& bindings) {
  std::erase_if(bindings, [&](const BoundRoute* binding) {
    return context_.peers != nullptr && context_.node_of(binding->queue) != context_.routing_node;
  });
  if (bindings.size() < 2) return;
  const auto& random_bits = context_.settings.random_bits;
  const std::uint64_t bits = random_bits ? random_bits() : fixed_sequence_();
  bindings.front() = bindings[bits % bindings.size()];
  bindings.resize(1);
}

RouteExplanation Router::explain(const Message& message) const {
  MessageStore scratch;
  Envelope envelope = scratch.wrap(message);
  const Annotations& notes = scratch.edit(envelope);
  const Walk walk(catalog_, message.exchange, context_.symbols[message.routing_key], notes,
                  nullptr);

  RouteExplanation explanation{.queues = walk.queues};
  for (const Walk::Visit& visit : walk.visits) {
    explanation.hops.push_back(describe_visit(visit, notes, catalog_));
  }
  const ExchangeSlot& first = catalog_[message.exchange];
  if (first.name.empty()) {
    for (const QueueId queue : walk.queues) {
      const std::string& name = catalog_[queue].name;
      explanation.hops.front().matched.push_back({.destination = name, .routing_key = name});
    }
  } else if (first.exchange && first.exchange->declaration.internal) {
    Hop refused = std::move(explanation.hops.front());
    refused.outcome = Hop::Outcome::internal;
    refused.matched.clear();
    return {.hops = {std::move(refused)}};
  }
  return explanation;
}

}  // namespace brokersim::engine
