#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/amqp/ids.hpp"

namespace brokersim::engine {

/// Hands out the dense ids of one kind of name, and takes back those that nothing uses.
template <typename Id>
class NameIds {
 public:
  [[nodiscard]] std::size_t live() const { return states_.size() - free_.size(); }

  /// An id that has been taken back, or else the next.
  Id acquire() {
    if (free_.empty()) {
      states_.push_back(State::live);
      return static_cast<Id>(states_.size() - 1);
    }
    const Id id = free_.back();
    free_.pop_back();
    states_[index_of(id)] = State::live;
    return id;
  }

  Id keep(Id id, Keep how_long) {
    if (how_long == Keep::always) states_[index_of(id)] = State::permanent;
    return id;
  }

  /// Takes back all but the permanent ids and these, among which may be kNone. The result is in
  /// ascending order.
  std::vector<Id> release_all_but(const std::vector<Id>& used) {
    std::vector<bool> is_used(states_.size());
    for (const Id id : used) {
      if (index_of(id) < is_used.size()) is_used[index_of(id)] = true;
    }
    std::vector<Id> released;
    for (std::uint32_t index = 0; index < states_.size(); ++index) {
      if (states_[index] != State::live || is_used[index]) continue;
      states_[index] = State::free;
      released.push_back(Id{index});
    }
    free_.insert(free_.end(), released.rbegin(), released.rend());
    return released;
  }

 private:
  enum class State : std::uint8_t { free, live, permanent };

  std::vector<State> states_;
  std::vector<Id> free_;
};

}  // namespace brokersim::engine
