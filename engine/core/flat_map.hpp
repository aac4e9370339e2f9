#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/core/hints.hpp"
#include "engine/core/id.hpp"
#include "engine/core/prefetch.hpp"

namespace brokersim {

/// Two ids as one key.
template <typename High, typename Low>
constexpr std::uint64_t key_of(High high, Low low) {
  return std::uint64_t{index_of(high)} << 32U | index_of(low);
}

/// Multiplies by 2^64 over the golden ratio, which spreads neighbouring keys over the high bits.
constexpr std::uint64_t scatter(std::uint64_t key) { return key * 0x9e3779b97f4a7c15; }

/// A hash map that reads one place in memory for a lookup, where std::unordered_map reads three.
/// Adding a key moves all values. The key with all bits set is not allowed.
template <typename Value>
class FlatMap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Null if it is not there.
  [[nodiscard]] const Value* find(std::uint64_t key) const {
    const Slot& slot = slots_[position_of(key)];
    return slot.key == key ? &slot.value : nullptr;
  }

  void prefetch_slot(std::uint64_t key) const { prefetch(slots_[scatter(key) >> shift_]); }

  Value& operator[](std::uint64_t key) {
    Slot& slot = slots_[position_of(key)];
    return slot.key == key ? slot.value : add(key);
  }

 private:
  static constexpr std::uint64_t kFree = ~std::uint64_t{0};

  struct Slot {
    std::uint64_t key = kFree;
    Value value{};
  };

  /// Where the key is, or else would go: open addressing with linear probing.
  [[nodiscard]] std::size_t position_of(std::uint64_t key) const {
    std::size_t position = scatter(key) >> shift_;
    while (rarely(slots_[position].key != key) && slots_[position].key != kFree) {
      position = (position == 0 ? slots_.size() : position) - 1;
    }
    return position;
  }

  [[gnu::noinline]] Value& add(std::uint64_t key) {
    if (2 * ++size_ > slots_.size()) {
      --shift_;
      for (Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (old.key != kFree) slots_[position_of(old.key)] = std::move(old);
      }
    }
    Slot& slot = slots_[position_of(key)];
    slot.key = key;
    return slot.value;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(4);
  /// A hash shifted right by this many bits is an index into `slots_`.
  unsigned shift_ = 62;
  std::size_t size_ = 0;
};

}  // namespace brokersim
