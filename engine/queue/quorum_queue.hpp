#pragma once

#include <cstdint>
#include <vector>

#include "engine/queue/dead_letter_worker.hpp"
#include "engine/queue/queue.hpp"
#include "engine/queue/quorum_backlog.hpp"
#include "engine/queue/quorum_gate.hpp"
#include "engine/queue/quorum_succession.hpp"

namespace brokersim::engine {

/// A quorum queue with one member: its rules, without the replication.
class QuorumQueue final : public Queue {
 public:
  QuorumQueue(Context& context, QueueIdentity identity, DeadLetterRouter& router);

  Admission enqueue(const Envelope& envelope, Sender* sender) override;
  [[nodiscard]] bool must_register(const Sender& sender) const override {
    return !gate_.knows(sender);
  }
  void settle(Consumer& consumer, Messages messages) override;
  void requeue(Consumer& consumer, Messages messages) override;
  void discard(Consumer& consumer, Messages messages) override;
  [[nodiscard]] Status check_subscription(const Consumer& consumer) const override;
  void subscribe(Consumer& consumer) override;
  void cancel(Consumer& consumer) override;
  void disconnect(std::span<Holding> holdings) override;
  /// A shared prefetch does not apply to quorum queues. This settles the channel's no_ack
  /// deliveries.
  void credit(Receiver& receiver) override;
  [[nodiscard]] Status check_get() const override;
  std::uint64_t get(Consumer& consumer) override;
  [[nodiscard]] Status check_deletion(bool if_unused, bool if_empty) const override;
  std::uint64_t purge() override;
  void configure(const QueueConfiguration& configuration) override;
  /// Everything is in the log, so nothing is lost.
  void restart() override {}
  void begin_term() override { retained_.restart(); }
  std::uint32_t declared() override;
  [[nodiscard]] const Consumer* sole_consumer() const override { return succession_.active(); }
  void dissolve(RemovalReason reason) override;
  void for_each_copy(const std::function<void(const Copy&)>& visit) const override;
  void list_names(Names& names) const override {
    Queue::list_names(names);
    retained_.list_names(names);
  }

 private:
  [[nodiscard]] bool in_use() const override { return attached_count_ > 0; }
  void wake() override;
  MessageId take_next() override { return backlog_.take_front(); }
  void shelve(MessageId id) override {
    // Quorum queues have had priorities since 4.0.
    is_v3_13() ? backlog_.add_as_normal(id) : backlog_.add(id);
  }
  void for_each_ready(const std::function<void(MessageId)>& visit) const override {
    backlog_.for_each(visit);
  }
  void send_dead_letter(const Envelope& envelope) override;

  void proceed(MessageId newcomer = kNone<MessageId>);
  void dispatch(MessageId newcomer);
  void serve(Consumer& consumer);
  void spend_credit(Consumer& consumer);
  void settle_automatically();
  void renew_credit(Consumer& consumer);
  void watch_expiry();
  void expire_on_time();
  void expire(MessageId newcomer);
  void enforce_limit();
  void put_back(MessageId id);
  void return_credit(Consumer& consumer, std::size_t count);
  void release_if_finished(Consumer& consumer);
  void count_failure(MessageId id);
  void drop_excess();
  [[nodiscard]] bool over_limit() const;
  [[nodiscard]] bool is_v3_13() const { return context_.settings.version == Version::v3_13; }

  QuorumBacklog backlog_;
  QuorumGate gate_;
  QuorumSuccession succession_;
  DeadLetterWorker retained_;
  Timer expiry_;
  /// Under no_ack a delivery still spends credit, until the channel has settled it unasked.
  /// On a lone node the timer stands in for that.
  std::vector<Consumer*> settling_;
  Timer auto_settlement_;
  /// How many of the waiting dead letters the present command has caused.
  std::size_t new_dead_letters_ = 0;
  bool had_room_ = false;
};

}  // namespace brokersim::engine
