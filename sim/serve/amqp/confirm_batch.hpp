#pragma once

#include <cstdint>
#include <set>

#include "engine/endpoint.hpp"
#include "sim/wire/output.hpp"

namespace brokersim::serve {

/// Makes one basic.ack of a channel's confirms, for as long as they are accepted and in order.
class ConfirmBatch {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }

  void add(const engine::Confirm& confirm, wire::Output& output, std::uint16_t channel) {
    if (confirm.accepted && confirm.number == oldest_) {
      last_ = confirm.number;
      ++count_;
    } else {
      send(output, channel);
      confirm.accepted ? output.method(channel, wire::BasicAck{confirm.number})
                       : output.method(channel, wire::BasicNack{confirm.number});
    }
    if (confirm.number != oldest_) {
      early_.insert(confirm.number);
      return;
    }
    ++oldest_;
    while (early_.erase(oldest_) > 0) ++oldest_;
  }

  void send(wire::Output& output, std::uint16_t channel) {
    if (!empty()) output.method(channel, wire::BasicAck{last_, count_ > 1});
    count_ = 0;
  }

 private:
  /// The first publish without a confirm.
  std::uint64_t oldest_ = 1;
  /// Later ones that have theirs.
  std::set<std::uint64_t> early_;
  std::uint64_t last_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace brokersim::serve
