#include "sim/model/consumer/success_policy.hpp"

namespace brokersim {

SuccessPolicy::SuccessPolicy(const ConsumerContext& context, Acknowledger& acknowledger,
                             const std::vector<MessageClass*>& children)
    : context_(context),
      acknowledger_(acknowledger),
      children_(children),
      is_last_stage_(children.empty()),
      default_exchange_(context.exchange("")) {}

void SuccessPolicy::apply(const Task& task, Job& job, Time taken_at) {
  Ledger& ledger = context_.recorder.ledger();
  ClientTime spent = ledger.time_in_clients(task.body);
  spent.in_buffer += taken_at - task.received;
  spent.in_handling += context_.now() - taken_at;
  context_.recorder.succeeded({task.body, task.routing_key, spent, is_last_stage_}, job,
                              context_.handler);

  if (task.reply_to != engine::Symbol{}) [[unlikely]] {
    reply(task);
  }
  if (!is_last_stage_) [[unlikely]] {
    publish_children(task, spent);
  }
  if (context_.spec.forget_ack_chance > 0) [[unlikely]] {
    ack_unless_forgotten(task);
  } else {
    acknowledger_.ack(task);
  }
  ledger.copy_dropped(task.body, task.queue);
}

[[gnu::noinline]] void SuccessPolicy::ack_unless_forgotten(const Task& task) {
  if (!context_.random_for(task, for_forgetting).chance(context_.spec.forget_ack_chance)) {
    return acknowledger_.ack(task);
  }
  context_.trace("ack-forgotten", task);
  acknowledger_.forget(task);
}

[[gnu::noinline]] void SuccessPolicy::publish_children(const Task& task, ClientTime spent) {
  for (std::size_t entry = 0; entry < children_.size(); ++entry) publish_child(task, entry, spent);
}

[[gnu::noinline]] void SuccessPolicy::reply(const Task& task) {
  if (!context_.channel.is_open()) return;
  context_.trace("replied", task);
  context_.channel.forward({{.exchange = default_exchange_,
                             .routing_key = task.reply_to,
                             .body = reply_body(context_.recorder.ledger()[task.body].sequence)}});
}

void SuccessPolicy::publish_child(const Task& task, std::size_t entry, const ClientTime& spent) {
  Ledger& ledger = context_.recorder.ledger();
  const MessageClass& messages = *children_[entry];
  std::optional<Body> child = ledger.child(task.body, task.queue, messages.number());
  if (!child) {
    Identity identity = ledger.identity(task.body);
    identity.message_class = messages.number();
    identity.key = identity.key.with(context_.services.queues.salt_of(task.queue)).with(entry);
    child = ledger.create_child(identity);
    messages.endow(ledger, *child);
    ledger.adopt(task.body, task.queue, *child);
    ledger.set_time_in_clients(*child, spent);
  }
  if (!context_.channel.is_open()) return;
  context_.recorder.trace("published", *child, kNone<QueueId>, &context_.handler);
  ledger.claim(*child);
  context_.channel.publish(*child);
}

}  // namespace brokersim
