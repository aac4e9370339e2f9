#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "engine/context.hpp"
#include "engine/queue/dead_letter_worker.hpp"
#include "engine/queue/queue_client.hpp"
#include "engine/queue/reply_addresses.hpp"
#include "engine/routing/router.hpp"

namespace brokersim::engine {

/// Takes messages to where their routes lead: publishes, dead letters and delayed messages.
class Transport final : public DeadLetterRouter {
 public:
  Transport(Context& context, Router& router, ReplyAddresses& replies);

  /// The route from that node, with its passes reported to the observer.
  const Route& route(const Envelope& envelope, NodeId node) override {
    context_.routing_node = node;
    const Route& way = router_.route(envelope);
    announce(way, envelope);
    return way;
  }

  /// With a ticket, each of the route's queues answers the client. True if the message went on: it
  /// was offered to a queue, entered a delay or reached a requester. The route may then be invalid.
  bool deliver(const Route& route, const Envelope& envelope, QueueClient& client, Ticket ticket) {
    if (route.sole_queue == nullptr || !context_.dead_letters.empty()) [[unlikely]] {
      return deliver_to_all(route, envelope, client, ticket);
    }
    client.publish(*route.sole_queue, envelope, ticket);
    return true;
  }
  bool deliver_outside_queues(const Route& route, const Envelope& envelope, NodeId node) override;
  void start_delays(const Route& route, const Envelope& envelope, NodeId node) {
    for (const ExchangeId exchange : route.delays) hold(envelope, exchange, node);
  }

  /// Routes the waiting dead letters, and those that they cause in turn.
  void forward_dead_letters();
  /// In a cluster, tries again what could not start because its node or queue was down.
  void resume();
  void for_each_copy(const std::function<void(const Copy&)>& visit) const;
  void list_names(Names& names) const;

 private:
  struct Delayed {
    Time due = 0;
    std::uint64_t serial = 0;
    Envelope envelope;
    ExchangeId exchange{};
    NodeId node = 0;

    bool operator>(const Delayed& other) const {
      return due != other.due ? due > other.due : serial > other.serial;
    }
    [[nodiscard]] Copy copy() const {
      return {.place = Place::delay, .body = envelope.body, .exchange = exchange};
    }
  };

  void announce(const Route& route, const Envelope& envelope) {
    if (!route.first_pass) return;
    context_.observer.passed(route.first_pass->exchange, envelope.body, route.first_pass->outcome);
    for (const auto [exchange, outcome] : route.later_passes) {
      context_.observer.passed(exchange, envelope.body, outcome);
    }
  }

  [[nodiscard]] bool is_overtaken(const Route& route, const Queue& queue,
                                  const QueueClient& client) const;
  bool deliver_to_all(const Route& route, const Envelope& envelope, QueueClient& client,
                      Ticket ticket);
  QueueClient& client_on(NodeId node);
  void hold(const Envelope& envelope, ExchangeId exchange, NodeId node);
  void schedule(const Delayed& delayed);
  void end_earliest_delay();

  Context& context_;
  Router& router_;
  ReplyAddresses& replies_;
  /// By node. They send what has no channel: dead letters and delayed messages.
  std::deque<QueueClient> clients_;
  /// A min-heap.
  std::vector<Delayed> delayed_;
  Timer delay_timer_;
  // These wait for resume().
  std::vector<Delayed> overdue_;
  Ring<DeadLetter> postponed_;
};

}  // namespace brokersim::engine
