#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "engine/queue/entry_list.hpp"

namespace brokersim::engine {

/// The ready messages of a classic queue: highest priority first, then in order of arrival.
/// A requeued message is back in its old place.
class ClassicBacklog {
 public:
  ClassicBacklog(MessageStore& store, std::uint8_t max_priority)
      : store_(store), levels_(max_priority + 1), max_priority_(max_priority) {}

  [[nodiscard]] std::uint8_t level_of(const Entry& entry) const {
    return std::min<std::uint8_t>(entry.envelope.priority, max_priority_);
  }
  [[nodiscard]] std::uint8_t level_of(MessageId id) const { return level_of(store_[id]); }

  [[nodiscard]] bool has_undelivered(std::uint8_t level) const {
    return !levels_[level].fresh.empty();
  }

  void add(MessageId id) { raise_to(id).fresh.push_back(id, store_); }

  void put_back(MessageId id) {
    auto& requeued = raise_to(id).requeued;
    requeued.emplace_back(store_[id].sequence(), id);
    std::ranges::push_heap(requeued, std::greater());
  }

  // These two need a message to be there.
  [[nodiscard]] MessageId front() const {
    const Level& level = levels_[top_];
    return starts_fresh(level) ? level.fresh.front() : level.requeued.front().second;
  }

  MessageId take_front() {
    Level& level = levels_[top_];
    const MessageId id = starts_fresh(level) ? level.fresh.take_front(store_) : take_requeued();
    while (top_ > 0 && levels_[top_].empty()) --top_;
    return id;
  }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const Level& level : levels_) {
      for (const auto& [sequence, id] : level.requeued) visit(id);
      level.fresh.for_each(store_, visit);
    }
  }

 private:
  struct Level {
    /// A min-heap by sequence.
    std::vector<std::pair<std::uint64_t, MessageId>> requeued;
    EntryList fresh;

    [[nodiscard]] bool empty() const { return requeued.empty() && fresh.empty(); }
  };

  [[nodiscard]] bool starts_fresh(const Level& level) const {
    return level.requeued.empty() ||
           (!level.fresh.empty() &&
            store_[level.fresh.front()].sequence() < level.requeued.front().first);
  }

  Level& raise_to(MessageId id) {
    const std::size_t level = level_of(id);
    top_ = std::max(top_, level);
    return levels_[level];
  }

  [[gnu::noinline]] MessageId take_requeued() {
    auto& requeued = levels_[top_].requeued;
    std::ranges::pop_heap(requeued, std::greater());
    const MessageId id = requeued.back().second;
    requeued.pop_back();
    return id;
  }

  MessageStore& store_;
  std::vector<Level> levels_;
  /// The highest level that has a message, or 0.
  std::size_t top_ = 0;
  std::uint8_t max_priority_;
};

}  // namespace brokersim::engine
