#include "engine/transit/transport.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::engine {

Transport::Transport(Context& context, Router& router, ReplyAddresses& replies)
    : context_(context),
      router_(router),
      replies_(replies),
      delay_timer_(context.deadlines, [this] { end_earliest_delay(); }) {}

/// While a channel registers with a queue, dead letters that are under way get there first, unless
/// they come from a quorum queue, which takes as long to write its log.
bool Transport::is_overtaken(const Route& route, const Queue& queue,
                             const QueueClient& client) const {
  if (context_.dead_letters.empty() || !client.must_register(queue)) return false;
  return std::ranges::none_of(route.queues, [&](const Queue* other) {
    return other->id() == context_.dead_letters.front().source &&
           other->settings().type == QueueType::quorum;
  });
}

[[gnu::noinline]] bool Transport::deliver_to_all(const Route& route, const Envelope& envelope,
                                                 QueueClient& client, Ticket ticket) {
  const bool went_on = deliver_outside_queues(route, envelope, client.node());
  for (auto next = route.queues.begin(); next != route.queues.end(); ++next) {
    if (is_overtaken(route, **next, client)) {
      // A copy, because routing the dead letters may replace the route.
      const std::vector<Queue*> rest(next, route.queues.end());
      forward_dead_letters();
      for (Queue* queue : rest) client.publish(*queue, envelope, ticket);
      return true;
    }
    client.publish(**next, envelope, ticket);
  }
  return went_on || !route.queues.empty();
}

bool Transport::deliver_outside_queues(const Route& route, const Envelope& envelope, NodeId node) {
  bool went_on = !route.delays.empty();
  start_delays(route, envelope, node);
  for (const Symbol address : route.replies) went_on |= replies_.send({address, envelope}, node);
  return went_on;
}

QueueClient& Transport::client_on(NodeId node) {
  while (clients_.size() <= node) {
    clients_.emplace_back(context_, static_cast<NodeId>(clients_.size()),
                          QueueClient::Kind::stateless);
  }
  return clients_[node];
}

// Dead letters.

void Transport::forward_dead_letters() {
  while (!context_.dead_letters.empty()) {
    const auto [envelope, source] = context_.dead_letters.take_front();
    if (!context_.is_in_service(source)) [[unlikely]] {
      postponed_.push_back({envelope, source});
      continue;
    }
    const Annotations& notes = *context_.messages.annotations(envelope);
    QueueClient& client = client_on(context_.node_of(source));
    const Route& way = route(envelope, client.node());
    bool went_on = false;
    for (Queue* queue : way.queues) {
      if (notes.would_cycle(queue->id())) continue;
      client.publish(*queue, envelope, kNoAnswer);
      went_on = true;
    }
    went_on |= deliver_outside_queues(way, envelope, client.node());
    context_.observer.released(
        {.place = Place::dead_letter, .body = envelope.body, .queue = source}, went_on);
    context_.messages.drop(envelope);
  }
}

void Transport::resume() {
  for (; !postponed_.empty(); postponed_.pop_back()) {
    context_.dead_letters.push_front(postponed_.back());
  }
  for (const Delayed& delayed : std::exchange(overdue_, {})) schedule(delayed);
}

// Delays.

void Transport::hold(const Envelope& envelope, ExchangeId exchange, NodeId node) {
  Delayed delayed{.serial = context_.next_serial(),
                  .envelope = context_.messages.share(envelope),
                  .exchange = exchange,
                  .node = node};
  Annotations& notes = context_.messages.edit(delayed.envelope);
  const std::int64_t delay_ms = notes.delay_ms.value_or(0);
  notes.delay_ms = -delay_ms;
  delayed.due = context_.now + (delay_ms * kMillisecond);
  schedule(delayed);
  context_.observer.held(delayed.copy());
}

void Transport::schedule(const Delayed& delayed) {
  delayed_.push_back(delayed);
  std::ranges::push_heap(delayed_, std::greater());
  delay_timer_.set_by(std::max(delayed.due, context_.now));
}

void Transport::end_earliest_delay() {
  std::ranges::pop_heap(delayed_, std::greater());
  const Delayed delayed = delayed_.back();
  delayed_.pop_back();
  if (!delayed_.empty()) delay_timer_.set(std::max(delayed_.front().due, context_.now));
  if (context_.peers != nullptr && !context_.peers->is_running(delayed.node)) {
    return overdue_.push_back(delayed);
  }

  const Envelope& envelope = delayed.envelope;
  context_.routing_node = delayed.node;
  const Route& way = router_.resume(envelope, delayed.exchange);
  announce(way, envelope);
  const bool went_on = deliver(way, envelope, client_on(delayed.node), kNoAnswer);
  const bool is_dead_letter = !context_.messages.annotations(envelope)->deaths.empty();
  if (!went_on && !is_dead_letter) context_.observer.unroutable(envelope.body);
  context_.observer.released(delayed.copy(), went_on);
  context_.messages.drop(envelope);
}

void Transport::list_names(Names& names) const {
  for (const std::vector<Delayed>* list : {&delayed_, &overdue_}) {
    for (const Delayed& delayed : *list) names.exchanges.push_back(delayed.exchange);
  }
}

void Transport::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (const std::vector<Delayed>* list : {&delayed_, &overdue_}) {
    for (const Delayed& delayed : *list) visit(delayed.copy());
  }
  for (const Ring<DeadLetter>* letters : {&std::as_const(context_.dead_letters), &postponed_}) {
    for (std::size_t position = 0; position < letters->size(); ++position) {
      const DeadLetter& letter = (*letters)[position];
      visit({.place = Place::dead_letter, .body = letter.envelope.body, .queue = letter.source});
    }
  }
}

}  // namespace brokersim::engine
