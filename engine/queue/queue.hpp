#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/amqp/methods.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/context.hpp"
#include "engine/explanation.hpp"
#include "engine/queue/consumer.hpp"
#include "engine/queue/consumer_line.hpp"
#include "engine/queue/queue_port.hpp"

namespace brokersim::engine {

/// What became of a message that was offered to a queue; the later values prevail.
enum class Admission : std::uint8_t {
  taken,
  /// The queue answered that it is full.
  refused,
  /// The sender already knew that, and did not send it.
  withheld,
};

/// A queue's settings, with their names resolved.
struct QueueConfiguration {
  QueueSettings settings;
  ExchangeId dead_letter_exchange = kNone<ExchangeId>;
  std::optional<Symbol> dead_letter_routing_key;
};

struct QueueIdentity {
  QueueId id{};
  std::string_view name;
  std::string_view vhost;
  /// Deletes the queue, when it is no longer used.
  std::function<void()> erase;
};

/// Follows the messages of one queue, in a cluster.
class QueueWatcher {
 public:
  virtual ~QueueWatcher() = default;

  virtual void admitted(const Entry& entry) = 0;
  /// Before the observer hears of it.
  virtual void leaving(const Entry& entry, bool acked) = 0;
  virtual void dissolving() = 0;
  virtual void for_each_copy(const std::function<void(const Copy&)>& visit) const = 0;
};

/// Reports each change in a queue, as RabbitMQ does to the federation plugin. It takes the place of
/// the queue's watcher, so that other queues have nothing more to check.
class QueueDecorator final : public QueueWatcher {
 public:
  explicit QueueDecorator(std::function<void()> notify) : changed(std::move(notify)) {}

  void admitted(const Entry& entry) override {
    changed();
    if (next != nullptr) next->admitted(entry);
  }
  void leaving(const Entry& entry, bool acked) override {
    changed();
    if (next != nullptr) next->leaving(entry, acked);
  }
  void dissolving() override {
    if (next != nullptr) next->dissolving();
  }
  void for_each_copy(const std::function<void(const Copy&)>& visit) const override {
    if (next != nullptr) next->for_each_copy(visit);
  }

  std::function<void()> changed;
  /// The watcher that a cluster sets.
  QueueWatcher* next = nullptr;
};

/// The commands of a queue, and the bookkeeping that all queue types share. What a type does
/// differently is in its own class. On a lone node a queue is its own port.
class Queue : public QueuePort {
 public:
  Queue(Context& context, QueueIdentity identity);

  void publish(const Envelope& envelope, QueueClient& client, Ticket ticket) final;
  void consume(Consumer& consumer) override;
  void fetch(Consumer& consumer) final;
  void stop_deliveries(Consumer& consumer) final { consumer.credit = 0; }
  // These two delete an auto-delete queue that has lost its last consumer.
  void unsubscribe(Consumer& consumer) final;
  void leave(std::span<Holding> holdings) final;

  /// The queue keeps an envelope of its own. `sender` is null if nobody waits for the answer.
  virtual Admission enqueue(const Envelope& envelope, Sender* sender) = 0;

  /// Whether the sender's next message must wait for a round trip to the queue.
  [[nodiscard]] virtual bool must_register(const Sender& /*sender*/) const { return false; }

  [[nodiscard]] virtual Status check_deletion(bool if_unused, bool if_empty) const = 0;
  [[nodiscard]] virtual Status check_purge() const { return {}; }
  /// Gives the number of messages removed.
  virtual std::uint64_t purge() = 0;
  virtual void configure(const QueueConfiguration& configuration) = 0;
  /// The node has stopped cleanly and started again, and all channels are closed.
  virtual void restart() = 0;
  /// Whether a clean restart marks the message as redelivered even if it never was delivered.
  [[nodiscard]] virtual bool restart_flags(const Entry& /*entry*/) const { return false; }
  /// The number of messages in the answer to a declaration.
  [[nodiscard]] virtual std::uint64_t declared_count() const { return ready_count_; }
  /// A client declared the queue. Gives the number of consumers, as this type counts them.
  virtual std::uint32_t declared() = 0;
  /// Ends all messages and consumers, before the queue is deleted.
  virtual void dissolve(RemovalReason reason);
  virtual void for_each_copy(const std::function<void(const Copy&)>& visit) const;
  /// Adds the names that it needs. See Broker::forget_unused_names().
  virtual void list_names(Names& names) const;

  /// Drops an unacked message of a queue that is being deleted. A stream's deliveries have none.
  void drop_delivered(MessageId message);
  /// Starts the time for x-expires again, if the queue is unused.
  void renew_lease();
  void set_dispatch_order(DispatchOrder order) { line_.set_order(order); }

  // For clusters.
  void set_watcher(QueueWatcher& watcher) { (decorator_ ? decorator_->next : watcher_) = &watcher; }
  /// While it is dormant, x-expires does not run.
  void set_dormant(bool dormant);
  /// A new leader has taken over.
  virtual void begin_term() {}
  /// Its ready and unacked messages, in no order.
  [[nodiscard]] std::vector<Entry> entries() const;
  /// Starts a new queue as the successor of another, with these of its messages in this order.
  void take_over(const Queue& predecessor, std::span<const Entry> entries,
                 std::uint64_t last_sequence);
  [[nodiscard]] std::uint64_t last_sequence() const { return last_sequence_; }

  /// The ready message that is likely to be delivered next, or kNone.
  [[nodiscard]] virtual MessageId peek() const { return kNone<MessageId>; }

  virtual void prefetch_backlog() const {}
  /// The single active or exclusive consumer, or null.
  [[nodiscard]] virtual const Consumer* sole_consumer() const { return nullptr; }

  [[nodiscard]] Resource resource() const { return {"queue", name_, vhost_}; }
  /// Tells it from earlier and later queues of the same name.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }
  [[nodiscard]] const QueueSettings& settings() const { return configuration_.settings; }
  [[nodiscard]] std::uint64_t ready_count() const { return ready_count_; }
  [[nodiscard]] std::uint64_t unacked_count() const { return unacked_count_; }
  [[nodiscard]] std::uint32_t subscriber_count() const { return subscriber_count_; }
  /// It is empty, and a consumer of priority 0 or more is in line for a message.
  [[nodiscard]] bool is_starved() const { return ready_count_ == 0 && line_.has_waiting(0); }
  /// It is auto-delete, and its last consumer has gone.
  [[nodiscard]] bool abandoned() const {
    return settings().auto_delete && had_subscriber_ && subscriber_count_ == 0;
  }

 protected:
  static constexpr std::uint64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

  struct LengthLimit {
    std::uint64_t count = kNoLimit;
    std::uint64_t bytes = kNoLimit;

    [[nodiscard]] bool exceeded_by(std::uint64_t messages, std::uint64_t size_bytes) const {
      return messages > count || size_bytes > bytes;
    }
  };

  [[nodiscard]] virtual Status check_subscription(const Consumer& consumer) const = 0;
  virtual void subscribe(Consumer& consumer) = 0;
  virtual void cancel(Consumer& consumer) = 0;
  virtual void disconnect(std::span<Holding> holdings) = 0;
  [[nodiscard]] virtual Status check_get() const = 0;
  /// Needs a ready message. Gives the number of messages left, as this type counts them.
  virtual std::uint64_t get(Consumer& consumer) = 0;
  /// Called when the queue stops being dormant.
  virtual void wake() {}
  /// Whether anything keeps x-expires from running.
  [[nodiscard]] virtual bool in_use() const = 0;
  /// Takes the next message out of the type's own containers; there must be one.
  virtual MessageId take_next() = 0;
  /// Puts a ready message at the back of those containers.
  virtual void shelve(MessageId id) = 0;
  virtual void for_each_ready(const std::function<void(MessageId)>& visit) const = 0;
  /// Takes over the envelope of a message that has died here.
  virtual void send_dead_letter(const Envelope& envelope);

  void adopt(const QueueConfiguration& configuration);

  // A message's moves. They keep the counts and tell the observer; the caller keeps the order.
  MessageId admit(const Envelope& envelope);
  void hand_over(Consumer& consumer, MessageId id, std::uint32_t delivery_count);
  /// admit() and hand_over() in one.
  void pass_through(const Envelope& envelope, Consumer& consumer);
  void take_back(MessageId id);
  void remove(MessageId id, Place from, RemovalReason reason);
  /// Like remove(), but the message goes to the dead-letter exchange if there is one.
  void kill(MessageId id, Place from, DeathReason reason);
  void turn_away(const Envelope& envelope, bool as_dead_letter);
  std::uint64_t remove_all_ready(RemovalReason reason);

  void attach(Consumer& consumer);
  void detach(Consumer& consumer);
  void begin_subscription(Consumer& consumer);
  void end_subscription(Consumer& consumer);

  [[nodiscard]] bool has_dead_letter_exchange() const {
    return configuration_.dead_letter_exchange != kNone<ExchangeId>;
  }

  [[nodiscard]] bool is_dormant() const { return is_dormant_; }
  /// Null on a lone node.
  [[nodiscard]] QueueWatcher* watcher() const { return watcher_; }

  Context& context_;
  MessageStore& store_;
  std::string_view name_;
  ConsumerLine line_;
  LengthLimit limit_;
  Duration message_ttl_ = kNever;
  std::uint64_t ready_count_ = 0;
  std::uint64_t ready_bytes_ = 0;
  std::uint64_t last_sequence_ = 0;
  /// Subscriptions, and ended consumers that still hold messages.
  std::uint32_t attached_count_ = 0;
  bool rejects_publishes_ = false;

 private:
  friend class CachePrefetcher;
  friend class Inspector;

  void erase_if_abandoned();
  void for_each_unacked(const std::function<void(MessageId)>& visit) const;
  MessageId new_entry(const Envelope& envelope);
  void send(Consumer& consumer, MessageId id, std::uint32_t delivery_count);
  void pass_through_watched(const Envelope& envelope, Consumer& consumer);
  void remove_without_ack(MessageId id);
  void uncount(const Entry& entry, Place from);
  void dead_letter(Envelope envelope, DeathReason reason);

  std::uint64_t serial_;
  std::uint64_t unacked_count_ = 0;
  std::uint32_t subscriber_count_ = 0;
  bool had_subscriber_ = false;
  bool is_dormant_ = false;
  QueueWatcher* watcher_ = nullptr;
  RemovalReason dissolution_reason_ = RemovalReason::deleted;
  IntrusiveList<Consumer, &Consumer::in_queue> attached_;
  std::function<void()> erase_;
  Timer lease_;
  QueueConfiguration configuration_;
  /// Null unless Broker::on_queue_change() names this queue.
  std::unique_ptr<QueueDecorator> decorator_;
  std::string_view vhost_;
};

}  // namespace brokersim::engine
