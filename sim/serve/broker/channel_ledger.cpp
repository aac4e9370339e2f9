#include "sim/serve/broker/channel_ledger.hpp"

#include <iterator>
#include <utility>
#include <variant>

#include "engine/core/overloaded.hpp"

namespace brokersim::serve {

void ChannelLedger::sending(const engine::Method& method) {
  std::visit(Overloaded{
                 [&](const engine::Settle& one) { settle(one); },
                 [&](const engine::Subscription& one) {
                   asked_without_acks_.push_back(one.no_ack ? 1 : 0);
                 },
                 [&](const engine::Get& one) { asked_without_acks_.push_back(one.no_ack ? 1 : 0); },
                 [&](engine::Recover) { let_go_of_deliveries(); },
                 [&](engine::SelectConfirms) { is_confirming_ = follows_confirms_; },
                 [](const auto& /*other*/) {},
             },
             method);
}

void ChannelLedger::settle(const engine::Settle& settle) {
  const bool is_for_all = settle.multiple && settle.tag == 0;
  const auto named = held_.find(settle.tag);
  if (named == held_.end() && !is_for_all) return;
  const auto end = is_for_all ? held_.end() : std::next(named);
  for (auto one = settle.multiple ? held_.begin() : named; one != end; one = held_.erase(one)) {
    if (settle.verdict == engine::Verdict::ack) {
      messages_.complete(one->second);
    } else {
      ++messages_.consumer().failed;
      messages_.let_go(one->second);
    }
  }
}

void ChannelLedger::publishing(Body body) {
  if (!is_confirming_) return;
  ++published_;
  if (is_reply(body)) return;
  recorder_.ledger().claim(body);
  unconfirmed_.emplace_hint(unconfirmed_.end(), published_, body);
}

void ChannelLedger::delivered(const engine::Delivery& delivery) {
  const RealMessages::Held held{delivery.body, delivery.queue, delivery.routing_key,
                                recorder_.now()};
  if (delivery.offset >= 0) return messages_.read_from_stream(held);
  const bool needs_no_ack = delivery.consumer != kNone<engine::ConsumerId>
                                ? without_acks_.contains(delivery.consumer)
                                : !asked_without_acks_.empty() && asked_without_acks_.front() != 0;
  if (needs_no_ack) return messages_.complete(held);
  if (!held_.emplace(delivery.tag, held).second) messages_.let_go(held);
}

void ChannelLedger::answered(const engine::Reply& reply) {
  const auto take_question = [&] {
    return !asked_without_acks_.empty() && asked_without_acks_.take_front() != 0;
  };
  std::visit(Overloaded{
                 [&](const engine::Confirm& confirm) { confirmed(confirm); },
                 [&](const engine::Subscribed& subscribed) {
                   without_acks_.erase(subscribed.consumer);
                   if (take_question()) without_acks_.insert(subscribed.consumer);
                 },
                 [&](const engine::Fetched& /*fetched*/) { take_question(); },
                 [&](const engine::Returned& /*returned*/) { ++messages_.producer().returned; },
                 [](const auto& /*other*/) {},
             },
             reply);
}

void ChannelLedger::confirmed(const engine::Confirm& confirm) {
  const auto publish = unconfirmed_.extract(confirm.number);
  if (publish.empty()) return;
  MessageRecord& record = recorder_.ledger()[publish.mapped()];
  ProducerMeters& meters = messages_.producer();
  ++(confirm.accepted ? meters.confirmed : meters.nacked);
  if (confirm.accepted) meters.confirm.record(recorder_.now() - record.born);
  record.confirmed = confirm.accepted;
  messages_.release(publish.mapped());
}

void ChannelLedger::let_go_of_deliveries() {
  for (const auto& [tag, held] : std::exchange(held_, {})) messages_.let_go(held);
}

void ChannelLedger::let_go_of_all() {
  let_go_of_deliveries();
  for (const auto& [number, body] : std::exchange(unconfirmed_, {})) messages_.release(body);
}

}  // namespace brokersim::serve
