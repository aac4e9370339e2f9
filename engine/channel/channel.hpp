#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "engine/channel/deliveries.hpp"
#include "engine/channel/publishing.hpp"
#include "engine/channel/responder.hpp"
#include "engine/channel/services.hpp"
#include "engine/cluster/method_gate.hpp"

namespace brokersim::engine {

/// One AMQP channel: the only owner of delivery tags, prefetch, confirms and transactions. It has
/// a half for publishing and a half for deliveries, and reaches queues only through their ports.
class Channel final : public QueueClient {
 public:
  Channel(ChannelServices& services, ChannelId id, Caller caller, NodeId node, Responder responder);

  [[nodiscard]] ChannelId id() const { return deliveries_.channel(); }
  [[nodiscard]] Caller caller() const { return caller_; }
  [[nodiscard]] const Responder& responder() const { return responder_; }
  [[nodiscard]] const Deliveries& deliveries() const { return deliveries_; }
  [[nodiscard]] Deliveries& deliveries() { return deliveries_; }
  /// While some queue is too far behind, the channel gives its connection no credit.
  [[nodiscard]] bool is_congested() const { return congested_queues_ > 0; }

  // See Endpoint.
  bool try_publish(const Message& message) { return publishing_.try_shortcut(message); }
  bool try_ack(DeliveryTag tag) { return deliveries_.try_oldest({tag}); }

  // A refusal from any of these three must close the channel or its connection.
  Status publish(const Message& message) { return publishing_.publish(message, reply_address_); }
  Status settle(const Settle& settle) { return deliveries_.acknowledge(settle); }
  /// Any other method of a channel. In a cluster it may be postponed: see MethodGate.
  Status execute(const Method& method);

  /// Stops all deliveries, for when several channels are about to close at once.
  void stop_receiving();
  void close();
  void for_each_copy(const std::function<void(const Copy&)>& visit) const {
    publishing_.for_each_copy(visit);
  }

  void list_names(Names& names) const;

 private:
  friend class Inspector;

  Status run(const ExchangeDeclaration& declaration);
  Status run(const DeleteExchange& deletion);
  Status run(const Bind& bind);
  Status run(const Unbind& unbind);
  Status run(const QueueDeclaration& declaration);
  Status run(const PurgeQueue& purge);
  Status run(const DeleteQueue& deletion);
  Status run(SelectConfirms /*method*/);
  Status run(SelectTransactions /*method*/);
  Status run(Commit /*method*/);
  Status run(Rollback /*method*/);
  Status run(const SetPrefetch& prefetch);
  Status run(const Subscription& subscription);
  Status run(const Cancel& cancel);
  Status run(const Get& get);
  Status run(const Recover& recover);
  /// Answers the method, unless it was refused.
  Status done(Status status = {});

  /// An empty name stands for the queue that was last declared on the channel.
  [[nodiscard]] Result<std::string_view> resolve(std::string_view queue_name) const;
  [[nodiscard]] Result<Queue*> open(std::string_view queue_name) const;
  /// The binding with an empty queue name, and then an empty key, filled in.
  [[nodiscard]] Result<Binding> complete(Binding binding) const;
  Status consume_replies(const Subscription& subscription);
  Consumer& consumer_for(const Subscription& subscription, QueuePort* queue);
  void close_reply_address();

  void answered(Ticket ticket, QueueId /*queue*/, Admission admission) override {
    publishing_.answered(ticket, admission);
  }
  Receiver* receiver() override { return &deliveries_; }
  void call_began() override { responder_.begin_call(); }
  void call_ended() override { responder_.end_call(); }
  void fail(const Refusal& why) override { responder_.fail(why); }
  void set_congested(bool is_congested) override;

  ChannelServices& services_;
  Caller caller_;
  Responder responder_;
  Publishing publishing_;
  Deliveries deliveries_;
  MethodGate gate_;
  std::uint32_t congested_queues_ = 0;
  /// For subscriptions that start from now on.
  std::uint16_t prefetch_ = 0;
  std::optional<QueueId> last_declared_;
  std::optional<Symbol> reply_address_;
};

}  // namespace brokersim::engine
