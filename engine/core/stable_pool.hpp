#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/core/free_list.hpp"
#include "engine/core/id.hpp"

namespace brokersim {

/// Like Pool, but it grows by chunks: references stay valid, and growing never needs room for
/// two copies of the contents.
template <typename Id, typename T, std::uint32_t ChunkSize>
class StablePool {
 public:
  Id acquire() {
    if (free_.size() == 0) [[unlikely]] {
      return extend();
    }
    return free_.pop();
  }

  void release(Id id) { free_.push(id); }

  T& operator[](Id id) { return (*chunks_[index_of(id) / ChunkSize])[index_of(id) % ChunkSize]; }
  const T& operator[](Id id) const {
    return (*chunks_[index_of(id) / ChunkSize])[index_of(id) % ChunkSize];
  }

  [[nodiscard]] std::size_t live() const { return slot_count_ - free_.size(); }
  /// Every id handed out so far is below this.
  [[nodiscard]] std::size_t slot_count() const { return slot_count_; }

 private:
  using Chunk = std::array<T, ChunkSize>;

  [[gnu::cold, gnu::noinline]] Id extend() {
    if (slot_count_ % ChunkSize == 0) chunks_.push_back(std::make_unique<Chunk>());
    free_.make_room_for(slot_count_ + 1);
    return static_cast<Id>(slot_count_++);
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  FreeList<Id> free_;
  std::uint32_t slot_count_ = 0;
};

}  // namespace brokersim
