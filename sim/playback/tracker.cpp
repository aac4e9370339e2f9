#include "sim/playback/tracker.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <utility>

namespace brokersim::playback {

enum class Tracker::Event : std::uint8_t {
  ignored,
  // In a producer or an exchange.
  due,
  published,
  routed,
  unmatched,
  delayed,
  // In a queue.
  enqueued,
  delivered,
  requeued,
  recovered,
  acked,
  expelled,
  purged,
  wiped,
  shovelled,
  federated,
  discarded,
  lost,
  // In a consumer.
  received,
  handling,
  failed,
  republished,
  parked,
  let_go,
  completed,
};

Tracker::Event Tracker::event_of(std::string_view what) {
  if (const auto known = events_.find(what.data()); known != events_.end()) return known->second;
  using enum Event;
  static const std::map<std::string_view, Event> by_name{{"due", due},
                                                         {"published", published},
                                                         {"published-again", published},
                                                         {"routed", routed},
                                                         {"to-alternate", unmatched},
                                                         {"unmatched", unmatched},
                                                         {"delayed", delayed},
                                                         {"enqueued", enqueued},
                                                         {"delivered", delivered},
                                                         {"redelivered", delivered},
                                                         {"requeued", requeued},
                                                         {"recovered", recovered},
                                                         {"acked", acked},
                                                         {"expired", expelled},
                                                         {"dropped", expelled},
                                                         {"rejected", expelled},
                                                         {"over-delivery-limit", expelled},
                                                         {"purged", purged},
                                                         {"deleted", purged},
                                                         {"wiped", wiped},
                                                         {"shovelled", shovelled},
                                                         {"federated", federated},
                                                         {"discarded", discarded},
                                                         {"unroutable", discarded},
                                                         {"lost", lost},
                                                         {"received", received},
                                                         {"fetched", received},
                                                         {"handling", handling},
                                                         {"failed", failed},
                                                         {"republished", republished},
                                                         {"parked", parked},
                                                         {"let-go", let_go},
                                                         {"interrupted", let_go},
                                                         {"completed", completed},
                                                         {"duplicate", completed}};
  const auto found = by_name.find(what);
  return events_[what.data()] = found != by_name.end() ? found->second : ignored;
}

PartIndex Tracker::part_of(std::string_view section, std::string_view id) {
  if (const auto known = parts_.find(id.data()); known != parts_.end()) return known->second;
  return parts_[id.data()] = graph_.part(std::string(section).append(id));
}

void Tracker::take(const Step& step) {
  if (window_.ends_before(step.at)) close_window(step.at);
  const Event event = event_of(step.what);
  if (event == Event::ignored) return;
  now_ = step.at;
  if (step.record >= journeys_.size()) journeys_.resize(step.record + 1);
  journey_ = &journeys_[step.record];
  const MessageName name{part_of("producers.", step.producer), step.producer_instance,
                         step.sequence};
  if (event == Event::due || journey_->name != name || journey_->child_of != step.child_of) {
    for (const Copy& copy : journey_->copies) {
      if (copy.stop.state == State::buffered)
        listener_.buffer_changed(at(copy.stop.part, {}, copy.stop.instance), -1);
    }
    *journey_ = {name, std::string(step.child_of)};
  }

  const Stop client = step.consumer.empty() ? at(name.producer, State::sent, name.instance)
                                            : at(part_of("consumers.", step.consumer), State::sent,
                                                 step.consumer_instance);
  if (event == Event::due) {
    send(at(name.producer, State::waiting, name.instance), "publish");
  } else if (event == Event::published) {
    send(client, "publish");
  } else if (event <= Event::delayed) {
    pass_exchange(event, part_of("exchanges.", step.exchange));
  } else if (step.queue.empty()) {
    give_up_sending(event == Event::lost ? State::lost : State::dropped);
  } else if (const PartIndex queue = part_of("queues.", step.queue); !step.relay.empty()) {
    const PartIndex relay =
        part_of(event == Event::shovelled ? "shovels." : "federation.", step.relay);
    listener_.crossed(graph_.edge(queue, relay, "consume"));
    forward(find_or_add(queue, {State::sent}), at(relay, State::sent), "publish");
  } else if (event < Event::received) {
    take_in_queue(event, queue);
  } else {
    take_in_consumer(event, queue, client);
  }
}

void Tracker::take_in_queue(Event event, PartIndex queue) {
  const bool is_stream = graph_.parts()[queue].is_stream;
  switch (event) {
    case Event::enqueued: {
      Copy& copy = arrive(queue, source_of(queue, false));
      is_stream ? static_cast<void>(end(copy, at(queue, State::stored)))
                : move(copy, at(queue, State::ready));
      break;
    }
    case Event::delivered: move(find_or_add(queue, {State::ready}), at(queue, State::sent)); break;
    // A consumer that has not heard of it goes on with its own copy.
    case Event::requeued:
      move(find_or_add(queue, {State::failed, State::sent}), at(queue, State::ready));
      break;
    case Event::recovered:
      find_or_add(queue, {State::ready, State::sent, State::failed}).is_recovered = true;
      break;
    case Event::acked:
      if (Copy* copy = find(queue, {State::failed}))
        end(*copy, at(copy->stop.part, State::dropped, copy->stop.instance));
      break;
    case Event::discarded:
    case Event::lost:
      if (Copy* copy = find(queue, {State::failed, State::sent, State::ready})) {
        end(*copy, at(copy->stop.part, event == Event::lost ? State::lost : State::dropped,
                      copy->stop.instance));
      } else if (event == Event::lost) {
        give_up_sending(State::lost);
      }
      break;
    default:
      if (!is_stream) remove(event, queue);
  }
}

void Tracker::remove(Event event, PartIndex queue) {
  Copy* copy = find(queue, {State::failed, State::ready, State::sent});
  if (copy != nullptr && event == Event::wiped && std::exchange(copy->is_recovered, false))
    return move(*copy, at(queue, State::ready));
  if (copy == nullptr && event == Event::expelled) {
    // A full queue refuses it as it arrives.
    const Source source = source_of(queue, false);
    if (source.sending != nullptr && (source.hop > 0 || !source.sending->has_arrived))
      copy = &arrive(queue, source);
  }
  const Track ended =
      copy != nullptr ? end(*copy, at(queue, event == Event::wiped ? State::lost : State::dropped))
                      : Track();
  if (event == Event::expelled) send(at(queue, State::sent), "dead-letter").ended = ended;
}

void Tracker::receive(PartIndex queue, const Stop& place) {
  if (graph_.parts()[queue].is_stream) {
    // A poll takes what was fetched already, and a seek brings a failed message anew.
    if (find(queue, {State::buffered}, &place) != nullptr) return;
    if (Copy* failed = find(queue, {State::failed}, &place))
      end(*failed, at(place.part, State::dropped, place.instance));
  }
  listener_.crossed(graph_.edge(queue, place.part, "consume"));
  move(find_or_add(queue, {State::sent}), at(place.part, State::buffered, place.instance));
}

void Tracker::take_in_consumer(Event event, PartIndex queue, Stop place) {
  if (event == Event::received) return receive(queue, place);
  Copy* held = event == Event::handling
                   ? find(queue, {State::buffered, State::failed}, &place)
                   : find(queue, {State::handling, State::buffered, State::failed}, &place);
  // A reader may let go of what has only just arrived.
  Copy& copy = held != nullptr ? *held : find_or_add(queue, {State::sent});
  const auto is = [&](State state) { return at(place.part, state, place.instance); };
  switch (event) {
    case Event::handling: move(copy, is(State::handling)); break;
    case Event::republished: forward(copy, place, "retry"); break;
    case Event::parked: forward(copy, place, "give-up"); break;
    case Event::completed: end(copy, is(State::done)); break;
    default: {
      // Its queue says what becomes of it, unless that has taken it back already.
      const bool is_over =
          graph_.parts()[queue].is_stream || find(queue, {State::ready, State::sent}) != nullptr;
      if (event == Event::let_go && is_over) {
        end(copy, is(State::dropped));
      } else {
        move(copy, is(State::failed));
      }
    }
  }
}

void Tracker::forward(Copy& copy, Stop place, std::string_view kind) {
  end(copy, at(place.part, State::forwarded, place.instance));
  send(place, kind);
}

// From a sender to a queue.

Tracker::Sending& Tracker::send(const Stop& start, std::string_view kind) {
  auto& sendings = journey_->sendings;
  Time due = kNever;
  const auto earlier =
      std::ranges::find(sendings, start.part, [](const Sending& one) { return one.start.part; });
  if (earlier != sendings.end()) {
    if (earlier->start.state == State::waiting) due = earlier->start.at;
    sendings.erase(earlier);
  }
  sendings.push_back({.start = start, .due = due < now_ ? due : kNever, .kind = kind});
  return sendings.back();
}

/// The latest sender or exchange that has an edge there, and else the latest of all.
Tracker::Source Tracker::source_of(PartIndex destination, bool is_exchange) {
  Source latest;
  const auto has_edge = [&](const Source& source, PartIndex part) {
    if (latest.sending == nullptr) latest = source;
    return graph_.joins(part, destination);
  };
  for (Sending& sending : std::views::reverse(journey_->sendings)) {
    const auto& hops = sending.hops;
    if (hops.empty() && sending.has_arrived) continue;
    for (std::size_t hop = hops.size(); hop > 0; --hop) {
      const Stop& stop = hops[hop - 1].stop;
      // Exchanges pass a message on at once, unless they delay it.
      if (is_exchange && stop.state == State::waiting && stop.part == destination)
        return {&sending, hop};
      if (is_exchange && stop.at < now_) break;
      if (has_edge({&sending, hop}, stop.part)) return {&sending, hop};
    }
    if (hops.empty() && has_edge({&sending, 0}, sending.start.part)) return {&sending, 0};
  }
  return latest;
}

void Tracker::cross(const Source& source, PartIndex destination) {
  const Sending& sending = *source.sending;
  if (source.hop == 0) {
    window_.end_as_dead_letter(sending.ended);
    return listener_.crossed(graph_.edge(sending.start.part, destination, sending.kind));
  }
  const Sending::Hop& hop = sending.hops[source.hop - 1];
  if (hop.stop.part != destination)
    listener_.crossed(
        graph_.edge(hop.stop.part, destination, hop.is_unmatched ? "alternate" : "binding"));
}

void Tracker::pass_exchange(Event event, PartIndex exchange) {
  const Source source = source_of(exchange, true);
  if (source.sending == nullptr) return;
  cross(source, exchange);
  const Stop stop = at(exchange, event == Event::delayed ? State::waiting : State::routed);
  source.sending->hops.push_back({stop, source.hop, event == Event::unmatched});
}

Tracker::Track Tracker::track_of(const Source& source) {
  const Track track = window_.begin(journey_->name);
  const Sending& sending = *source.sending;
  if (sending.due < kNever)
    window_.add(track, {sending.due, sending.start.part, sending.start.instance, State::waiting});
  window_.add(track, sending.start);
  std::vector<Stop> backwards;
  for (std::size_t hop = source.hop; hop > 0; hop = sending.hops[hop - 1].before)
    backwards.push_back(sending.hops[hop - 1].stop);
  for (const Stop& stop : std::views::reverse(backwards)) window_.add(track, stop);
  return track;
}

Tracker::Copy& Tracker::arrive(PartIndex queue, const Source& source) {
  Copy& copy = find_or_add(queue, {});
  if (source.sending == nullptr) return copy;
  cross(source, queue);
  source.sending->has_arrived = true;
  if (window_.covers(now_)) copy.track = track_of(source);
  return copy;
}

void Tracker::give_up_sending(State state) {
  if (journey_->sendings.empty()) return;
  Sending& sending = journey_->sendings.back();
  if (!sending.is_on_its_way()) return;
  sending.has_arrived = true;
  if (!window_.covers(now_)) return;
  const Stop& last = sending.last();
  window_.add(track_of({&sending, sending.hops.size()}), at(last.part, state, last.instance));
}

// Copies.

Tracker::Copy* Tracker::find(PartIndex queue, std::initializer_list<State> states,
                             const Stop* holder) {
  for (const State state : states) {
    for (Copy& copy : journey_->copies) {
      const bool is_theirs = holder == nullptr || (copy.stop.part == holder->part &&
                                                   copy.stop.instance == holder->instance);
      if (copy.queue == queue && copy.stop.state == state && is_theirs) return &copy;
    }
  }
  return nullptr;
}

Tracker::Copy& Tracker::find_or_add(PartIndex queue, std::initializer_list<State> states) {
  Copy* found = find(queue, states);
  if (found != nullptr) return *found;
  journey_->copies.push_back({at(queue, State::ready), queue});
  return journey_->copies.back();
}

void Tracker::move(Copy& copy, const Stop& stop) {
  if (copy.stop.state == State::buffered)
    listener_.buffer_changed(at(copy.stop.part, {}, copy.stop.instance), -1);
  if (stop.state == State::buffered) listener_.buffer_changed(stop, 1);
  if (window_.covers(now_)) {
    if (!copy.track) {
      copy.track = window_.begin(journey_->name);
      if (copy.stop.at < now_) window_.add(copy.track, copy.stop);
    }
    window_.add(copy.track, stop);
  }
  copy.stop = stop;
}

Tracker::Track Tracker::end(Copy& copy, const Stop& stop) {
  move(copy, stop);
  const Track track = window_.covers(now_) ? copy.track : Track();
  auto& copies = journey_->copies;
  copies.erase(copies.begin() + (&copy - copies.data()));
  return track;
}

void Tracker::close_window(Time now) {
  for (const State state : {State::handling, State::buffered}) {
    for (const Journey& journey : journeys_) {
      for (const Copy& copy : journey.copies) {
        if (copy.stop.state == state && !copy.track)
          window_.add(window_.begin(journey.name), copy.stop);
      }
    }
  }
  for (Journey& journey : journeys_) {
    for (const Copy& copy : journey.copies) {
      if (copy.stop.state == State::ready && !copy.track) window_.leave_out(copy.queue);
    }
    if (journey.sendings.empty()) continue;
    Sending& sending = journey.sendings.back();
    const bool is_on_its_way = sending.is_on_its_way();
    const Stop& last = sending.last();
    journey_ = &journey;
    const bool is_shown =
        is_on_its_way && last.at >= window_.from() && track_of({&sending, sending.hops.size()});
    if (is_on_its_way && !is_shown && last.state == State::waiting) window_.leave_out(last.part);
  }
  window_.close(now);
}

}  // namespace brokersim::playback
