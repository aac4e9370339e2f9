#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/queue/consumer.hpp"
#include "engine/settings.hpp"

namespace brokersim::engine {

/// A what-if rule that picks among consumers of equal priority, in place of taking turns.
class Chooser {
 public:
  virtual ~Chooser() = default;
  virtual void add(Consumer& consumer) = 0;
  virtual void remove(Consumer& consumer) = 0;
  /// Called only while it has a consumer.
  virtual Consumer& pick() = 0;
};

/// The consumers of one priority that wait for a message.
struct ConsumerTier {
  std::int64_t priority = 0;
  IntrusiveList<Consumer, &Consumer::in_line> waiting;
  /// Null when they take turns.
  std::unique_ptr<Chooser> chooser;
};

/// Decides which consumer gets the next message. The queue decides when a consumer joins and
/// leaves.
class ConsumerLine {
 public:
  using RandomBits = std::function<std::uint64_t()>;

  explicit ConsumerLine(const RandomBits& random_bits) : random_bits_(random_bits) {}

  void set_order(DispatchOrder order);
  /// Must precede a new subscription's first join().
  void enrol(Consumer& consumer);

  /// At the back, unless it is in the line already.
  static void join(Consumer& consumer) {
    if (consumer.in_line.linked()) return;
    consumer.tier->waiting.push_back(consumer);
    if (consumer.tier->chooser) consumer.tier->chooser->add(consumer);
  }

  static void leave(Consumer& consumer) {
    if (!consumer.in_line.linked()) return;
    consumer.tier->waiting.erase(consumer);
    if (consumer.tier->chooser) consumer.tier->chooser->remove(consumer);
  }

  /// Null if nobody waits.
  [[nodiscard]] Consumer* next() const {
    if (usually(in_turn_ != nullptr) && (usually(!in_turn_->waiting.empty()) || tiers_.size() == 1))
      return in_turn_->waiting.front();
    for (const auto& tier : tiers_) {
      if (tier->waiting.empty()) [[unlikely]] {
        continue;
      }
      if (tier->chooser) [[unlikely]] {
        return &tier->chooser->pick();
      }
      return tier->waiting.front();
    }
    return nullptr;
  }

  [[nodiscard]] bool has_waiting(std::int64_t least_priority) const {
    return std::ranges::any_of(tiers_, [&](const auto& tier) {
      return tier->priority >= least_priority && !tier->waiting.empty();
    });
  }

  /// The consumer that next() gave has had its turn.
  static void served(Consumer& consumer) {
    consumer.tier->waiting.rotate();
    load_changed(consumer);
  }

  /// The consumer is in the line, and its number of unacked messages has changed.
  static void load_changed(Consumer& consumer) {
    if (Chooser* chooser = consumer.tier->chooser.get()) [[unlikely]] {
      chooser->remove(consumer);
      chooser->add(consumer);
    }
  }

 private:
  friend class CachePrefetcher;

  [[nodiscard]] std::unique_ptr<Chooser> make_chooser() const;
  void find_tier_in_turn() {
    in_turn_ = tiers_.empty() || tiers_.front()->chooser ? nullptr : tiers_.front().get();
  }

  /// The highest tier, if its consumers take turns.
  ConsumerTier* in_turn_ = nullptr;
  const RandomBits& random_bits_;
  DispatchOrder order_ = DispatchOrder::in_turn;
  /// Highest priority first.
  std::vector<std::unique_ptr<ConsumerTier>> tiers_;
};

}  // namespace brokersim::engine
