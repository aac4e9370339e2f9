#include "engine/queue/dead_letter_worker.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace brokersim::engine {
namespace {

// RabbitMQ's dead_letter_worker_consumer_prefetch and ..._publisher_confirm_timeout.
constexpr std::size_t kMostPendingLetters = 32;
constexpr Duration kDeadLetterRetryInterval = 3 * kMinute;

}  // namespace

DeadLetterWorker::DeadLetterWorker(Context& context, DeadLetterRouter& router, QueueId source,
                                   std::function<void()> shrunk)
    : QueueClient(context, kNoNode, Kind::stateful),
      router_(router),
      source_(source),
      shrunk_(std::move(shrunk)),
      forwarding_(context.deadlines, [this] { forward(); }),
      retrying_(context.deadlines, [this] { retry(); }) {}

void DeadLetterWorker::add(const Envelope& envelope) {
  untried_.push_back(envelope);
  bytes_ += envelope.size_bytes;
  wake();
}

void DeadLetterWorker::wake() {
  if (count() > 0) forwarding_.set_by(context_.now);
}

void DeadLetterWorker::redirect(ExchangeId exchange, std::optional<Symbol> routing_key) {
  const auto address = [&](Envelope& envelope) {
    address_dead_letter(envelope, context_.messages.edit(envelope), exchange, routing_key);
  };
  for (auto& [ticket, letter] : pending_) address(letter.envelope);
  for (std::size_t position = 0; position < untried_.size(); ++position) {
    address(untried_[position]);
  }
  if (!pending_.empty()) retrying_.set(context_.now);
}

void DeadLetterWorker::restart() {
  close_sessions(kNoNode);
  while (!pending_.empty()) {
    untried_.push_front(pending_.extract(std::prev(pending_.end())).mapped().envelope);
  }
  retrying_.cancel();
  wake();
}

void DeadLetterWorker::forward() {
  if (!context_.is_in_service(source_)) return;
  if (node() == kNoNode) close_sessions(context_.node_of(source_));
  while (!untried_.empty() && pending_.size() < kMostPendingLetters) {
    pending_[++last_ticket_] = {untried_.take_front()};
    offer(last_ticket_);
  }
  if (!pending_.empty()) retrying_.set_by(context_.now + kDeadLetterRetryInterval);
  shrunk_();
}

/// One timer serves all letters, and each firing skips those that are younger than its interval.
/// So a letter that was refused may wait for almost two intervals.
void DeadLetterWorker::retry() {
  if (!context_.is_in_service(source_)) return;
  std::vector<Ticket> due;
  for (const auto& [ticket, letter] : pending_) {
    const auto& since = letter.published_at;
    if (!since || *since + kDeadLetterRetryInterval <= context_.now) due.push_back(ticket);
  }
  for (const Ticket ticket : due) {
    if (pending_.contains(ticket)) offer(ticket);
  }
  forward();
}

void DeadLetterWorker::offer(Ticket ticket) {
  Pending& letter = pending_.at(ticket);
  const Annotations& notes = *context_.messages.annotations(letter.envelope);
  const Route& route = router_.route(letter.envelope, node());
  // A delay is no route, so the letter is retained and enters the delay again at each retry.
  bool has_route =
      router_.deliver_outside_queues(route, letter.envelope, node()) && route.delays.empty();
  letter.was_refused = false;
  // The count starts one higher, so that an early answer cannot bring it to zero before every queue
  // has been asked.
  ++letter.unanswered;
  for (Queue* queue : route.queues) {
    if (notes.would_cycle(queue->id())) continue;
    has_route = true;
    if (std::ranges::count(letter.offered_to, queue->id()) > 0) continue;
    letter.offered_to.push_back(queue->id());
    ++letter.unanswered;
    publish(*queue, letter.envelope, ticket);
  }
  has_route |= !letter.offered_to.empty();
  letter.published_at = has_route ? std::optional(context_.now) : std::nullopt;
  answered(ticket, kNone<QueueId>, has_route ? Admission::taken : Admission::refused);
}

void DeadLetterWorker::answered(Ticket ticket, QueueId queue, Admission admission) {
  Pending& letter = pending_.at(ticket);
  if (admission != Admission::taken) {
    letter.was_refused = true;
    std::erase(letter.offered_to, queue);
  }
  if (--letter.unanswered > 0 || letter.was_refused) return;
  release(letter.envelope, true);
  pending_.erase(ticket);
  if (pending_.empty()) retrying_.cancel();
  forwarding_.set_by(context_.now);
}

void DeadLetterWorker::drop_all() {
  close_sessions(kNoNode);
  for (const auto& [ticket, letter] : std::exchange(pending_, {})) {
    release(letter.envelope, !letter.offered_to.empty());
  }
  while (!untried_.empty()) release(untried_.take_front(), false);
  retrying_.cancel();
}

void DeadLetterWorker::release(const Envelope& envelope, bool went_on) {
  bytes_ -= envelope.size_bytes;
  context_.observer.released(copy_of(envelope), went_on);
  context_.messages.drop(envelope);
}

void DeadLetterWorker::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (const auto& [ticket, letter] : pending_) visit(copy_of(letter.envelope));
  for (std::size_t position = 0; position < untried_.size(); ++position) {
    visit(copy_of(untried_[position]));
  }
}

void DeadLetterWorker::list_names(Names& names) const {
  for (const auto& [ticket, letter] : pending_) {
    names.queues.insert(names.queues.end(), letter.offered_to.begin(), letter.offered_to.end());
  }
}

Copy DeadLetterWorker::copy_of(const Envelope& envelope) const {
  return {.place = Place::dead_letter, .body = envelope.body, .queue = source_};
}

}  // namespace brokersim::engine
