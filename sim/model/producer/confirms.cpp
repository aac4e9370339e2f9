#include "sim/model/producer/confirms.hpp"

namespace brokersim {

Confirms::Confirms(const ProducerContext& context, const ConfirmSpec& spec)
    : context_(context),
      spec_(spec),
      timeout_timer_(context.process, this),
      retry_timer_(context.process, this) {}

bool Confirms::has_room() const { return !spec_.window || outstanding_ < *spec_.window; }

void Confirms::track(Body body, std::uint32_t retries_used) {
  sent_.push_back({context_.now(), body, retries_used});
  ++outstanding_;
  watch_timeout();
}

bool Confirms::retry_one() {
  if (retries_.empty() || retries_.front().time > context_.now()) return false;
  const Attempt retry = retries_.take_front();
  if (!retries_.empty()) retry_timer_.set(std::max(retries_.front().time, context_.now()));
  ++context_.meters.published;
  context_.recorder.trace("published-again", retry.body);
  context_.recorder.ledger().claim(retry.body);
  context_.channel.publish(retry.body);
  track(retry.body, retry.retries_used);
  return true;
}

void Confirms::confirmed(std::uint64_t number, bool accepted) {
  const bool has_timed_out = number < front_number_;
  if (has_timed_out) return;
  const Attempt attempt = settle(sent_[number - front_number_]);
  Recorder& recorder = context_.recorder;
  recorder.trace(accepted ? "confirmed" : "nacked", attempt.body);
  if (accepted) {
    ++context_.meters.confirmed;
    context_.meters.confirm.record(context_.now() - attempt.time);
    recorder.ledger()[attempt.body].confirmed = true;
    recorder.ledger().release(attempt.body);
  } else {
    ++context_.meters.nacked;
    retry_or_abandon(attempt);
  }
}

void Confirms::channel_lost() {
  while (!sent_.empty()) retry_or_abandon(settle(sent_.front()));
  front_number_ = 1;
}

void Confirms::halt() {
  channel_lost();
  while (!retries_.empty()) abandon(retries_.take_front().body);
  retry_timer_.cancel();
}

Confirms::Attempt Confirms::settle(Attempt& attempt) {
  const Attempt settled = attempt;
  attempt.body = kNone<Body>;
  --outstanding_;
  for (; !sent_.empty() && sent_.front().body == kNone<Body>; ++front_number_) sent_.pop_front();
  return settled;
}

void Confirms::retry_or_abandon(const Attempt& attempt) {
  if (attempt.retries_used >= spec_.retries) return abandon(attempt.body);
  if (retries_.empty()) retry_timer_.set_after(spec_.delay);
  retries_.push_back({context_.now() + spec_.delay, attempt.body, attempt.retries_used + 1});
}

void Confirms::abandon(Body body) {
  ++context_.meters.abandoned;
  context_.recorder.trace("abandoned", body);
  context_.recorder.ledger().release(body);
}

// Deadlines come in the order of sending, so one timer serves them all.
void Confirms::watch_timeout() {
  if (spec_.timeout && !sent_.empty() && !timeout_timer_.armed()) {
    timeout_timer_.set(sent_.front().time + *spec_.timeout);
  }
}

void Confirms::time_out() {
  const Time sent_by = context_.now() - spec_.timeout.value_or(kNever);
  while (!sent_.empty() && sent_.front().time <= sent_by) {
    context_.recorder.trace("confirm-timeout", sent_.front().body);
    retry_or_abandon(settle(sent_.front()));
  }
  watch_timeout();
  context_.unblocked();
}

// NOLINTNEXTLINE(readability-make-member-function-const): a timer takes no const method.
void Confirms::retry_fell_due() { context_.unblocked(); }

}  // namespace brokersim
