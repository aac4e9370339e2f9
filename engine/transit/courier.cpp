#include "engine/transit/courier.hpp"

#include <algorithm>

namespace brokersim::engine {

Courier::Courier(Context& context, Router& router, ReplyAddresses& replies)
    : context_(context),
      router_(router),
      replies_(replies),
      delay_timer_(context.deadlines, [this] { end_earliest_delay(); }) {}

[[gnu::noinline]] Courier::Receipt Courier::deliver_to_all(const Route& route,
                                                           const Envelope& envelope,
                                                           Sender* sender) {
  if (context_.peers != nullptr) {
    return ship(route, envelope, {});
  }
  Receipt receipt{.went_on = !route.queues.empty()};
  if (!route.delays.empty() || !route.replies.empty()) {
    receipt.went_on |= deliver_outside_queues(route, envelope, {});
  }
  for (auto next = route.queues.begin(); next != route.queues.end(); ++next) {
    if (!context_.dead_letters.empty() && is_overtaken(route, **next, sender)) {
      const Admission rest = deliver_late({next, route.queues.end()}, envelope, sender);
      return {true, std::max(receipt.admission, rest)};
    }
    receipt.admission = std::max(receipt.admission, (*next)->enqueue(envelope, sender));
  }
  return receipt;
}

[[gnu::noinline]] Admission Courier::deliver_late(const std::vector<Queue*>& queues,
                                                  const Envelope& envelope, Sender* sender) {
  forward_dead_letters();
  Admission admission = Admission::taken;
  for (Queue* queue : queues) admission = std::max(admission, queue->enqueue(envelope, sender));
  return admission;
}

[[gnu::noinline]] Courier::Receipt Courier::ship(const Route& route, const Envelope& envelope,
                                                 Dispatcher dispatcher) {
  const bool went_on = deliver_outside_queues(route, envelope, dispatcher);
  for (const Queue* queue : route.queues) parcels_.ship(envelope, queue->id(), dispatcher);
  return {.went_on = went_on || !route.queues.empty()};
}

[[gnu::noinline]] bool Courier::deliver_outside_queues(const Route& route, const Envelope& envelope,
                                                       Dispatcher dispatcher) {
  bool went_on = !route.delays.empty();
  start_delays(route, envelope, dispatcher);
  for (const Symbol address : route.replies) went_on |= replies_.deliver(address, envelope);
  return went_on;
}

void Courier::forward_dead_letters() {
  while (!context_.dead_letters.empty()) {
    const auto [envelope, source] = context_.dead_letters.take_front();
    const Annotations& notes = *context_.messages.annotations(envelope);
    const Route& way = route(envelope);
    bool went_on = false;
    for (Queue* queue : way.queues) {
      if (notes.would_cycle(queue->id())) continue;
      if (context_.peers != nullptr) {
        parcels_.ship(envelope, queue->id(), {source});
      } else {
        queue->enqueue(envelope, nullptr);
      }
      went_on = true;
    }
    went_on |= deliver_outside_queues(way, envelope, {source});
    context_.observer.released(
        {.place = Place::dead_letter, .body = envelope.body, .queue = source}, went_on);
    context_.messages.drop(envelope);
  }
}

bool Courier::carry(const DeadLetter& letter, Sender& sender, std::vector<QueueId>& taken_by) {
  const auto& [envelope, source] = letter;
  const Annotations& notes = *context_.messages.annotations(envelope);
  const Route& way = route(envelope);
  bool refused = false;
  for (Queue* queue : way.queues) {
    if (notes.would_cycle(queue->id()) || std::ranges::count(taken_by, queue->id()) > 0) continue;
    const bool in_reach =
        context_.peers == nullptr || context_.peers->may_hand_over(source, queue->id());
    if (in_reach && queue->enqueue(envelope, &sender) == Admission::taken) {
      taken_by.push_back(queue->id());
    } else {
      refused = true;
    }
  }
  return !refused && (deliver_outside_queues(way, envelope, {source}) || !taken_by.empty());
}

void Courier::hold(const Envelope& envelope, ExchangeId exchange, Dispatcher dispatcher) {
  Delayed delayed{.serial = context_.next_serial(),
                  .envelope = context_.messages.share(envelope),
                  .exchange = exchange};
  if (context_.peers != nullptr) delayed.node = context_.peers->locate(dispatcher);
  Annotations& notes = context_.messages.edit(delayed.envelope);
  const std::int64_t delay_ms = notes.delay_ms.value_or(0);
  notes.delay_ms = -delay_ms;
  delayed.due = context_.now + (delay_ms * kMillisecond);
  delayed_.push_back(delayed);
  std::ranges::push_heap(delayed_, std::greater());
  delay_timer_.set_by(delayed.due);
  context_.observer.held(delayed.copy());
}

void Courier::end_earliest_delay() {
  std::ranges::pop_heap(delayed_, std::greater());
  const Delayed delayed = delayed_.back();
  delayed_.pop_back();
  if (!delayed_.empty()) delay_timer_.set(delayed_.front().due);

  const Envelope& envelope = delayed.envelope;
  const Route& way = router_.resume(envelope, delayed.exchange);
  announce(way, envelope);
  const bool went_on = context_.peers != nullptr
                           ? ship(way, envelope, {.node = delayed.node}).went_on
                           : deliver(way, envelope, nullptr).went_on;
  const bool is_dead_letter = !context_.messages.annotations(envelope)->deaths.empty();
  if (!went_on && !is_dead_letter) context_.observer.unroutable(envelope.body);
  context_.observer.released(delayed.copy(), went_on);
  context_.messages.drop(envelope);
}

void Courier::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  parcels_.for_each_copy(visit);
  for (const Delayed& delayed : delayed_) visit(delayed.copy());
  for (std::size_t position = 0; position < context_.dead_letters.size(); ++position) {
    const DeadLetter& letter = context_.dead_letters[position];
    visit({.place = Place::dead_letter, .body = letter.envelope.body, .queue = letter.source});
  }
}

}  // namespace brokersim::engine
