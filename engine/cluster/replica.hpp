#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "engine/cluster/recovered_state.hpp"
#include "engine/core/ring.hpp"
#include "engine/queue/queue.hpp"

namespace brokersim::engine {

struct BrokerParts;

/// A queue as its home or leader runs it. It counts the queue's history, so that it can be rebuilt
/// as a disk or a mirror remembers it.
class Replica final : QueueWatcher {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // These run in the middle of a command, so they may call nothing of the engine but this
    // replica's accessors and forget_acked_until().
    virtual void message_added(const Entry& entry) = 0;
    virtual void message_removed(const Entry& entry) = 0;
  };

  Replica(BrokerParts& parts, Queue& queue, Listener& listener);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  [[nodiscard]] Queue& queue() const { return queue_; }
  /// Ready and unacked.
  [[nodiscard]] std::uint64_t message_count() const { return message_count_; }
  [[nodiscard]] std::uint64_t message_bytes() const { return message_bytes_; }
  [[nodiscard]] HistoryMark mark() const { return {queue_.last_sequence(), acked_}; }
  /// Whether one of the first `count` messages that it ever took in is still there.
  [[nodiscard]] bool holds_any_of_first(std::uint64_t count) const;

  /// Acked messages are kept from now on, until forget_acked_until() passes their acks.
  void keep_acked(bool keep);
  void forget_acked_until(std::uint64_t acked);

  /// A second queue of the same name, with the recovered messages ready and no consumers.
  std::unique_ptr<Replica> fork(const RecoveredState& state, Listener& listener);
  /// Loses the queue's messages, and leaves the name to a fork. The replica is then unusable.
  void retire();

 private:
  void admitted(const Entry& entry) override;
  void leaving(const Entry& entry, bool acked) override;
  void dissolving() override { keep_acked(false); }
  void for_each_copy(const std::function<void(const Copy&)>& visit) const override;
  [[nodiscard]] Copy kept_copy(const Entry& entry) const;

  BrokerParts& parts_;
  Queue& queue_;
  Listener* listener_;
  std::uint64_t message_count_ = 0;
  std::uint64_t message_bytes_ = 0;
  std::uint64_t acked_ = 0;
  bool keeps_acked_ = false;
  /// Recently acked messages are kept, because a disk or a mirror may not have their acks yet.
  Ring<Entry> kept_;
};

}  // namespace brokersim::engine
