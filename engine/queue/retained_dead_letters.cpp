#include "engine/queue/retained_dead_letters.hpp"

#include <utility>

namespace brokersim::engine {
namespace {

// RabbitMQ's dead_letter_worker_consumer_prefetch and ..._publisher_confirm_timeout.
constexpr std::size_t kMostStuckLetters = 32;
constexpr Duration kDeadLetterRetryInterval = 3 * kMinute;

}  // namespace

RetainedDeadLetters::RetainedDeadLetters(Context& context, DeadLetterCarrier& carrier,
                                         QueueId source, std::function<void()> shrunk)
    : context_(context),
      carrier_(carrier),
      source_(source),
      shrunk_(std::move(shrunk)),
      forwarding_(context.deadlines, [this] { forward(); }),
      retrying_(context.deadlines, [this] { retry(); }) {}

void RetainedDeadLetters::add(const Envelope& envelope) {
  untried_.push_back(envelope);
  bytes_ += envelope.size_bytes;
  forwarding_.set_by(context_.now);
}

void RetainedDeadLetters::redirect(ExchangeId exchange, std::optional<Symbol> routing_key) {
  const auto address = [&](Envelope& envelope) {
    address_dead_letter(envelope, context_.messages.edit(envelope), exchange, routing_key);
  };
  for (Stuck& letter : stuck_) address(letter.envelope);
  for (std::size_t position = 0; position < untried_.size(); ++position) {
    address(untried_[position]);
  }
  if (!stuck_.empty()) retrying_.set(context_.now);
}

void RetainedDeadLetters::forward() {
  while (!untried_.empty() && stuck_.size() < kMostStuckLetters) {
    const Envelope envelope = untried_.front();
    taken_by_.clear();
    const bool arrived = carrier_.carry({envelope, source_}, sender_, taken_by_);
    untried_.pop_front();
    if (arrived) {
      release(envelope, true);
    } else {
      stuck_.push_back({envelope, taken_by_});
    }
  }
  if (!stuck_.empty()) retrying_.set_by(context_.now + kDeadLetterRetryInterval);
  shrunk_();
}

void RetainedDeadLetters::retry() {
  for (auto letter = stuck_.begin(); letter != stuck_.end();) {
    const Envelope envelope = letter->envelope;
    if (carrier_.carry({envelope, source_}, sender_, letter->taken_by)) {
      letter = stuck_.erase(letter);
      release(envelope, true);
    } else {
      ++letter;
    }
  }
  forward();
}

void RetainedDeadLetters::drop_all() {
  for (const Stuck& letter : std::exchange(stuck_, {})) {
    release(letter.envelope, !letter.taken_by.empty());
  }
  while (!untried_.empty()) release(untried_.take_front(), false);
  retrying_.cancel();
}

void RetainedDeadLetters::release(const Envelope& envelope, bool went_on) {
  bytes_ -= envelope.size_bytes;
  context_.observer.released(copy_of(envelope), went_on);
  context_.messages.drop(envelope);
}

void RetainedDeadLetters::for_each_copy(const std::function<void(const Copy&)>& visit) const {
  for (const Stuck& letter : stuck_) visit(copy_of(letter.envelope));
  for (std::size_t position = 0; position < untried_.size(); ++position) {
    visit(copy_of(untried_[position]));
  }
}

Copy RetainedDeadLetters::copy_of(const Envelope& envelope) const {
  return {.place = Place::dead_letter, .body = envelope.body, .queue = source_};
}

}  // namespace brokersim::engine
