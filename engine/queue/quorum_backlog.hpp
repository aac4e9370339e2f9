#pragma once

#include <cstdint>

#include "engine/queue/entry_list.hpp"

namespace brokersim::engine {

/// The ready messages of a quorum queue: returned ones first, then high and normal ones two to one.
class QuorumBacklog {
 public:
  explicit QuorumBacklog(MessageStore& store) : store_(store) {}

  void add(MessageId id) {
    (store_[id].envelope.priority > kHighestNormal ? high_ : normal_).push_back(id, store_);
  }
  void add_as_normal(MessageId id) { normal_.push_back(id, store_); }
  void put_back(MessageId id) { returned_.push_back(id, store_); }
  void restart_turns() { turn_ = 0; }

  // These two need a message to be there.
  [[nodiscard]] MessageId front() const { return (this->*next_list()).front(); }

  MessageId take_front() {
    EntryList& list = this->*next_list();
    if (&list != &returned_) turn_ = turn_ == kNormalTurn ? 0 : turn_ + 1;
    return list.take_front(store_);
  }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const EntryList& list : {returned_, high_, normal_}) list.for_each(store_, visit);
  }

 private:
  static constexpr std::uint8_t kHighestNormal = 4;
  static constexpr std::uint32_t kNormalTurn = 2;

  [[nodiscard]] EntryList QuorumBacklog::* next_list() const {
    if (!returned_.empty()) return &QuorumBacklog::returned_;
    if (high_.empty()) return &QuorumBacklog::normal_;
    // Even when it is its turn, a normal message never overtakes a high one that came before it.
    const bool normal_turn = turn_ == kNormalTurn && !normal_.empty() &&
                             store_[normal_.front()].sequence() < store_[high_.front()].sequence();
    return normal_turn ? &QuorumBacklog::normal_ : &QuorumBacklog::high_;
  }

  MessageStore& store_;
  EntryList returned_;
  EntryList high_;
  EntryList normal_;
  std::uint32_t turn_ = 0;
};

}  // namespace brokersim::engine
