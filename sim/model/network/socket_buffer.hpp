#pragma once

#include <cstdint>

#include "sim/kernel/action.hpp"

namespace brokersim {

/// The publishes that a client has written to its socket and the broker has not read. A client
/// whose socket is full waits until half of it is free.
class SocketBuffer {
 public:
  /// `drained` is called when it is no longer full.
  explicit SocketBuffer(Action drained) : drained_(drained) {}

  [[nodiscard]] bool is_full() const { return is_full_; }

  void add(std::uint32_t size_bytes) {
    bytes_ += kFrameBytes + size_bytes;
    is_full_ |= bytes_ > kCapacity;
  }
  void remove(std::uint32_t size_bytes) {
    bytes_ -= kFrameBytes + size_bytes;
    if (!is_full_ || bytes_ > kCapacity / 2) return;
    is_full_ = false;
    drained_();
  }

 private:
  /// What the two ends of a socket buffer, and what a publish takes there beside its body.
  static constexpr std::uint64_t kCapacity = 4'000'000;
  static constexpr std::uint64_t kFrameBytes = 200;

  Action drained_;
  std::uint64_t bytes_ = 0;
  bool is_full_ = false;
};

}  // namespace brokersim
