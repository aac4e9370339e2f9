#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/cluster/parcels.hpp"
#include "engine/context.hpp"
#include "engine/queue/queue.hpp"
#include "engine/queue/reply_addresses.hpp"
#include "engine/queue/retained_dead_letters.hpp"
#include "engine/routing/router.hpp"

namespace brokersim::engine {

/// Takes messages to where their routes lead: publishes, dead letters and delayed messages.
class Courier final : public DeadLetterCarrier {
 public:
  struct Receipt {
    /// It was offered to a queue, entered a delay or reached a requester.
    bool went_on = false;
    Admission admission = Admission::taken;
  };

  Courier(Context& context, Router& router, ReplyAddresses& replies);

  /// The route, with its passes reported to the observer.
  const Route& route(const Envelope& envelope) {
    const Route& way = router_.route(envelope);
    announce(way, envelope);
    return way;
  }

  /// The route may be invalid afterwards, if the message went on.
  Receipt deliver(const Route& route, const Envelope& envelope, Sender* sender) {
    if (route.sole_queue == nullptr || context_.peers != nullptr || !context_.dead_letters.empty())
        [[unlikely]] {
      return deliver_to_all(route, envelope, sender);
    }
    return {true, route.sole_queue->enqueue(envelope, sender)};
  }

  void start_delays(const Route& route, const Envelope& envelope, Dispatcher dispatcher) {
    for (const ExchangeId exchange : route.delays) hold(envelope, exchange, dispatcher);
  }

  /// Routes the waiting dead letters, and those that they cause in turn.
  void forward_dead_letters();
  bool carry(const DeadLetter& letter, Sender& sender, std::vector<QueueId>& taken_by) override;
  Parcels& parcels() { return parcels_; }
  void for_each_copy(const std::function<void(const Copy&)>& visit) const;

 private:
  struct Delayed {
    Time due = 0;
    std::uint64_t serial = 0;
    Envelope envelope;
    ExchangeId exchange{};
    NodeId node = kNoNode;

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

  /// While a channel registers with a queue, dead letters that are under way get there first,
  /// unless they come from a quorum queue, which takes as long to write its log.
  bool is_overtaken(const Route& route, const Queue& queue, const Sender* sender) const {
    if (sender == nullptr || !queue.must_register(*sender)) return false;
    return std::ranges::none_of(route.queues, [&](const Queue* other) {
      return other->id() == context_.dead_letters.front().source &&
             other->settings().type == QueueType::quorum;
    });
  }

  Receipt deliver_to_all(const Route& route, const Envelope& envelope, Sender* sender);
  Admission deliver_late(const std::vector<Queue*>& queues, const Envelope& envelope,
                         Sender* sender);
  Receipt ship(const Route& route, const Envelope& envelope, Dispatcher dispatcher);
  bool deliver_outside_queues(const Route& route, const Envelope& envelope, Dispatcher dispatcher);
  void hold(const Envelope& envelope, ExchangeId exchange, Dispatcher dispatcher);
  void end_earliest_delay();

  Context& context_;
  Router& router_;
  ReplyAddresses& replies_;
  /// A min-heap.
  std::vector<Delayed> delayed_;
  Timer delay_timer_;
  Parcels parcels_{context_};
};

}  // namespace brokersim::engine
