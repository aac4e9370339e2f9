#include "sim/model/consumer/failure_policy.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "sim/model/network/backoff.hpp"
#include "sim/model/payload.hpp"
#include "sim/scenario/address_keys.hpp"

namespace brokersim {
namespace {

const RetrySpec& retry_of(const ConsumerSpec& spec) {
  static const RetrySpec none;
  return spec.retry ? *spec.retry : none;
}

}  // namespace

FailurePolicy::FailurePolicy(const ConsumerContext& context, Acknowledger& acknowledger,
                             Breaker* breaker)
    : context_(context),
      acknowledger_(acknowledger),
      breaker_(breaker),
      retry_(retry_of(context.spec)),
      in_worker_(retry_.via ? retry_.local : retry_) {
  if (retry_.via) retry_destination_ = resolve(*retry_.via);
  if (retry_.via_using == RetrySpec::Using::due_in) retry_destination_.key_pattern = "{queue}";
  if (const auto& give_up = context.spec.give_up) parking_ = resolve(give_up->park);
}

FailurePolicy::Destination FailurePolicy::resolve(const Address& address) const {
  Destination destination{context_.exchange(address.exchange)};
  if (address.routing_key && has_placeholder(*address.routing_key)) {
    destination.key_pattern = *address.routing_key;
  } else if (address.routing_key) {
    destination.routing_key = context_.services.names.intern(*address.routing_key);
  }
  return destination;
}

[[gnu::noinline]] FailurePolicy::Verdict FailurePolicy::apply(const Task& task,
                                                              std::uint32_t attempt) {
  ++context_.meters.failed;
  context_.trace("failed", task);
  return attempt < in_worker_.attempts ? Verdict::try_again : give_up_locally(task);
}

FailurePolicy::Verdict FailurePolicy::refuse(const Task& task) {
  return apply(task, in_worker_.attempts);
}

FailurePolicy::Verdict FailurePolicy::give_up_locally(const Task& task) {
  if (breaker_ != nullptr) breaker_->failed();
  Job& job = context_.recorder.ledger().job(task.body, task.queue);
  if (gives_up_on(task, job)) {
    context_.trace("parked", task);
    pass_on(task, copy_for(task, parking_));
  } else if (retry_.via && job.republished + 1U < retry_.attempts) {
    retry_through_broker(task, job);
  } else {
    return follow_on_failure(task);
  }
  return Verdict::done;
}

Duration FailurePolicy::pause(const Task& task, std::uint32_t attempt) const {
  return pause(in_worker_, task, attempt);
}

Duration FailurePolicy::pause(const RetryPlan& plan, const Task& task,
                              std::uint32_t attempt) const {
  const double jitter = plan.jitter * (2 * context_.random_for(task, for_jitter).unit() - 1);
  const double planned =
      plan.delays.empty()
          ? grown(plan.delay, plan.factor, attempt - 1)
          : static_cast<double>(
                plan.delays[std::min<std::size_t>(attempt, plan.delays.size()) - 1]);
  return to_duration(std::min(planned, static_cast<double>(plan.max_delay)) * (1 + jitter));
}

bool FailurePolicy::gives_up_on(const Task& task, const Job& job) const {
  const auto& give_up = context_.spec.give_up;
  if (!give_up) return false;
  // A client that republishes carries the count over in the message's headers.
  const std::uint32_t count =
      give_up->count == GiveUpSpec::Count::deaths ? task.deaths : task.earlier_deliveries + 1;
  return count + job.republished >= give_up->after;
}

engine::Message FailurePolicy::copy_for(const Task& task, const Destination& destination) const {
  const auto real = context_.recorder.ledger().payload(task.body);
  engine::Message message = real ? real->message : context_.services.messages.compose(task.body);
  message.body = task.body;
  message.exchange = destination.exchange;
  message.routing_key = destination.routing_key.value_or(task.routing_key);
  if (!destination.key_pattern.empty()) {
    engine::Broker& names = context_.services.names;
    const Job& job = context_.recorder.ledger().job(task.body, task.queue);
    message.routing_key = names.intern(fill_in_key(
        destination.key_pattern, names.name_of(context_.services.queues.source_of(task.queue)),
        job.republished + 1U));
  }
  message.mandatory = false;
  message.expiration_ms.reset();
  message.delay_ms.reset();
  message.reply_to.reset();
  if (task.reply_to != engine::Symbol{}) message.reply_to = task.reply_to;
  return message;
}

void FailurePolicy::retry_through_broker(const Task& task, Job& job) {
  engine::Message message = copy_for(task, retry_destination_);
  if (retry_.via_using == RetrySpec::Using::due_in) {
    if (can_pass_on(task)) {
      context_.recorder.ledger().start_countdown(
          task.body, task.queue, context_.now() + pause(retry_, task, job.republished + 1U));
    }
  } else if (retry_.delay > 0 || !retry_.delays.empty()) {
    // With no delay of its own, a retry waits for the TTL of the queue that it is sent to.
    const bool by_expiry = retry_.via_using == RetrySpec::Using::expiration;
    (by_expiry ? message.expiration_ms : message.delay_ms) =
        whole_milliseconds(pause(retry_, task, job.republished + 1U));
  }
  if (job.republished < std::numeric_limits<std::uint16_t>::max()) ++job.republished;
  context_.trace("republished", task);
  pass_on(task, std::move(message));
}

bool FailurePolicy::can_pass_on(const Task& task) const {
  const bool comes_back_anyway =
      acknowledger_.can_requeue() && !context_.channel.owns(task) && !context_.spec.reads_topics();
  return context_.channel.is_open() && !comes_back_anyway;
}

void FailurePolicy::pass_on(const Task& task, engine::Message message) {
  if (can_pass_on(task)) context_.channel.forward({std::move(message), task.queue});
  acknowledger_.ack(task);
  let_go(task, Fate::lost);
}

void FailurePolicy::let_go(const Task& task, Fate fate) const {
  if (context_.reader != nullptr) context_.reader->given_up(task);
  context_.let_go(task, fate);
}

FailurePolicy::Verdict FailurePolicy::follow_on_failure(const Task& task) {
  switch (context_.spec.on_failure) {
    case OnFailure::crash: return Verdict::crash;
    case OnFailure::discard: acknowledger_.ack(task); break;
    case OnFailure::reject: acknowledger_.reject(task, false); break;
    case OnFailure::requeue: acknowledger_.reject(task, true); break;
  }
  if (context_.reader != nullptr && context_.spec.on_failure == OnFailure::requeue) {
    context_.reader->requeued(task);
    context_.let_go(task, Fate::discarded);
  } else {
    let_go(task, Fate::discarded);
  }
  return Verdict::done;
}

}  // namespace brokersim
