#pragma once

#include <cstdint>

#include "sim/model/network/network.hpp"
#include "sim/model/queue_directory.hpp"

namespace brokersim {

class Client;

/// What clients say of the messages to come, so that their memory can be fetched in time.
class CacheHints {
 public:
  /// How many of a sender's messages it looks ahead.
  static constexpr std::uint64_t kAhead = 10;

  virtual ~CacheHints() = default;

  /// With few consumers, everything is in the cache anyway.
  [[nodiscard]] bool are_needed() const { return are_needed_; }
  virtual void count_consumer() = 0;
  virtual void watch(engine::ChannelId channel, const Client& consumer) = 0;
  /// Those behind this consumer in its queue's line will be served next.
  virtual void follow_line(engine::ChannelId served) = 0;
  /// A sender is about to make the messages from this sequence number on.
  virtual void expect_messages(MessageClass& messages, std::uint32_t sender,
                               std::uint64_t sequence) = 0;

 protected:
  bool are_needed_ = false;
};

/// What a client is given. It reaches the broker only through the network.
struct ClientServices {
  Scheduler& scheduler;
  /// For what goes on whichever client is frozen.
  Process& environment;
  Recorder& recorder;
  Network& network;
  /// For the ids of names, and nothing else.
  engine::Broker& names;
  MessageClasses& messages;
  QueueDirectory& queues;
  TaskPool& tasks;
  CacheHints& hints;
  RandomKey key;

  [[nodiscard]] Time now() const { return scheduler.now(); }
  [[nodiscard]] Ledger& ledger() const { return recorder.ledger(); }
};

}  // namespace brokersim
