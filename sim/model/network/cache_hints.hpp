#pragma once

#include <cstdint>

#include "engine/amqp/ids.hpp"

namespace brokersim {

class Client;
class MessageClass;

/// What clients say of the messages to come, so that their memory can be fetched in time.
class CacheHints {
 public:
  /// How many of a sender's messages it looks ahead.
  static constexpr std::uint64_t kAhead = 10;

  virtual ~CacheHints() = default;

  /// With few consumers, everything is in the cache anyway.
  [[nodiscard]] bool are_needed() const { return are_needed_; }
  /// Whether many consumers are likely to share a queue, so that follow_line() is worth calling.
  [[nodiscard]] bool has_long_lines() const { return has_long_lines_; }
  virtual void count_consumer() = 0;
  virtual void watch(engine::ChannelId channel, const Client& consumer) = 0;
  /// Those behind this consumer in its queue's line will be served next.
  virtual void follow_line(engine::ChannelId served) = 0;
  /// A sender is about to make the messages from this sequence number on.
  virtual void expect_messages(MessageClass& messages, std::uint32_t sender,
                               std::uint64_t sequence) = 0;

 protected:
  bool are_needed_ = false;
  bool has_long_lines_ = false;
};

}  // namespace brokersim
