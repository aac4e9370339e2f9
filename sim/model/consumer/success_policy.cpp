#include "sim/model/consumer/success_policy.hpp"

#include <memory>
#include <string_view>
#include <utility>

#include "sim/model/payload.hpp"

namespace brokersim {

SuccessPolicy::SuccessPolicy(const ConsumerContext& context, Acknowledger& acknowledger,
                             const std::vector<MessageClass*>& children, Breaker* breaker)
    : context_(context),
      acknowledger_(acknowledger),
      children_(children),
      has_extras_(!children.empty() || breaker != nullptr || context.spec.reader),
      default_exchange_(context.exchange("")),
      breaker_(breaker) {}

void SuccessPolicy::apply(const Task& task, Job& job, Time taken_at) {
  Ledger& ledger = context_.recorder.ledger();
  ClientTime spent = ledger.time_in_clients(task.body);
  spent.in_buffer += taken_at - task.received;
  spent.in_handling += context_.now() - taken_at;
  const bool is_last_stage = !has_extras_ || !has_any_child(task);
  context_.recorder.succeeded({task.body, task.routing_key, spent, is_last_stage}, job,
                              context_.handler);

  if (task.reply_to != engine::Symbol{}) [[unlikely]] {
    reply(task);
  }
  if (has_extras_) [[unlikely]] {
    do_extras(task, spent);
  }
  if (context_.spec.forget_ack_chance + context_.spec.double_ack_chance > 0) [[unlikely]] {
    ack_with_mistakes(task);
  } else {
    acknowledger_.ack(task);
  }
  ledger.copy_dropped(task.body, task.queue);
}

[[gnu::noinline]] void SuccessPolicy::ack_with_mistakes(const Task& task) {
  Random random = context_.random_for(task, for_forgetting);
  if (random.chance(context_.spec.forget_ack_chance)) {
    context_.trace("ack-forgotten", task);
    acknowledger_.forget(task);
  } else if (random.chance(context_.spec.double_ack_chance)) {
    context_.trace("acked-twice", task);
    acknowledger_.ack_twice(task);
  } else {
    acknowledger_.ack(task);
  }
}

[[gnu::noinline]] void SuccessPolicy::do_extras(const Task& task, ClientTime spent) {
  if (breaker_ != nullptr) breaker_->succeeded();
  for (std::size_t entry = 0; entry < children_.size(); ++entry) {
    if (has_child(task, entry)) publish_child(task, entry, spent);
  }
  if (context_.reader != nullptr) context_.reader->succeeded(task);
}

RandomKey SuccessPolicy::key_of_child(const Task& task, std::size_t entry) const {
  const RandomKey parent = context_.recorder.ledger().identity(task.body).key;
  return parent.with(context_.services.queues.salt_of(task.queue)).with(entry);
}

bool SuccessPolicy::has_child(const Task& task, std::size_t entry) const {
  const double chance = children_[entry]->chance();
  return chance == 1 || Random(key_of_child(task, entry), for_chance).chance(chance);
}

[[gnu::noinline]] bool SuccessPolicy::has_any_child(const Task& task) const {
  for (std::size_t entry = 0; entry < children_.size(); ++entry) {
    if (has_child(task, entry)) return true;
  }
  return false;
}

[[gnu::noinline]] void SuccessPolicy::reply(const Task& task) {
  if (!context_.channel.is_open()) return;
  context_.trace("replied", task);
  Ledger& ledger = context_.recorder.ledger();
  engine::Message answer{.exchange = default_exchange_,
                         .routing_key = task.reply_to,
                         .body = reply_body(ledger[task.body].sequence)};
  const auto real = ledger.payload(task.body);
  if (const engine::Field* id = real ? correlation_id_of(real->message) : nullptr) {
    answer.properties = std::make_shared<const engine::Properties>(
        engine::Properties{.others = {{kCorrelationId, *id}}});
  }
  const std::string_view address = context_.services.names.name_of(task.reply_to);
  if (!real || address.starts_with(kReplyAddress)) {
    return context_.channel.forward({std::move(answer)});
  }
  // A real caller may name any queue, and whoever reads that needs the message in the ledger.
  Identity identity = ledger.identity(task.body);
  identity.born = context_.now();
  identity.key = identity.key.with("reply");
  const Body body = ledger.create_real(identity, std::make_shared<const Payload>(Payload{answer}));
  answer.body = body;
  context_.channel.forward({std::move(answer)});
  ledger.release(body);
}

void SuccessPolicy::publish_child(const Task& task, std::size_t entry, const ClientTime& spent) {
  Ledger& ledger = context_.recorder.ledger();
  const MessageClass& messages = *children_[entry];
  std::optional<Body> child = ledger.child(task.body, task.queue, messages.number());
  if (!child) {
    Identity identity = ledger.identity(task.body);
    identity.message_class = messages.number();
    identity.key = key_of_child(task, entry);
    child = ledger.create_child(identity, context_.now());
    messages.draw_properties(ledger, *child);
    if (ledger.job(task.body, task.queue).was_completed || ledger[task.body].is_made_again) {
      ledger.mark_as_made_again(*child);
    }
    ledger.adopt(task.body, task.queue, *child);
    ledger.set_time_in_clients(*child, spent);
  }
  if (!context_.channel.is_open()) return;
  context_.recorder.trace("published", *child, kNone<QueueId>, &context_.handler);
  ledger.claim(*child);
  context_.channel.publish(*child);
}

}  // namespace brokersim
