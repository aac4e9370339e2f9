#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "engine/queue/classic_backlog.hpp"
#include "engine/queue/queue.hpp"

namespace brokersim::engine {

class ClassicQueue final : public Queue {
 public:
  ClassicQueue(Context& context, QueueIdentity identity, const QueueSettings& settings);

  Admission enqueue(const Envelope& envelope, Sender* sender) override;
  void settle(Consumer& consumer, Messages messages) override;
  void requeue(Consumer& consumer, Messages messages) override;
  void discard(Consumer& consumer, Messages messages) override;
  [[nodiscard]] Status check_subscription(const Consumer& consumer) const override;
  void subscribe(Consumer& consumer) override;
  void cancel(Consumer& consumer) override;
  void disconnect(std::span<Holding> holdings) override;
  void credit(Receiver& receiver) override;
  [[nodiscard]] Status check_get() const override { return {}; }
  std::uint64_t get(Consumer& consumer) override;
  [[nodiscard]] Status check_deletion(bool if_unused, bool if_empty) const override;
  std::uint64_t purge() override;
  void configure(const QueueConfiguration& configuration) override;
  void restart() override;
  [[nodiscard]] bool restart_flags(const Entry& entry) const override {
    return reset_levels_[backlog_.level_of(entry)];
  }
  std::uint32_t declared() override;
  [[nodiscard]] MessageId peek() const override {
    return ready_count_ > 0 ? backlog_.front() : kNone<MessageId>;
  }
  [[nodiscard]] const Consumer* sole_consumer() const override { return sole_consumer_; }
  void prefetch_backlog() const override { prefetch(backlog_, expiry_); }

 private:
  using Levels = std::bitset<256>;

  [[nodiscard]] bool in_use() const override { return subscriber_count() > 0; }
  MessageId take_next() override { return backlog_.take_front(); }
  void shelve(MessageId id) override { backlog_.add(id); }
  void for_each_ready(const std::function<void(MessageId)>& visit) const override {
    backlog_.for_each(visit);
  }

  Consumer* next_with_credit();
  static void take_turn(Consumer& consumer);
  void dispatch();
  void overtake_backlog(const Envelope& envelope, Consumer& consumer);
  void keep(const Envelope& envelope);
  void settle_several(Consumer& consumer, Messages messages);
  void put_back(Messages messages);
  /// True if a consumer has rejoined the line. Nothing else makes an ack serve the backlog.
  bool return_credit(Consumer& consumer, std::size_t count);
  bool readmit_blocked(const Receiver& receiver);
  void withdraw(Consumer& consumer);
  void choose_sole_consumer();
  bool drop_excess(const LengthLimit& limit);
  bool enforce_limit();
  void expire();

  ClassicBacklog backlog_;
  Timer expiry_;
  /// The exclusive or single active consumer.
  Consumer* sole_consumer_ = nullptr;
  /// Those that wait to be the single active consumer, in order of subscription.
  std::vector<Consumer*> standby_;
  std::uint64_t departures_ = 0;
  std::vector<Consumer*> readmitted_;
  std::vector<MessageId> by_priority_;
  /// The priorities whose index a purge has reset since the node started.
  Levels reset_levels_;
};

}  // namespace brokersim::engine
