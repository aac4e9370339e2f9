#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "sim/model/client_services.hpp"
#include "sim/model/payload.hpp"

namespace brokersim::serve {

/// Where real and simulated messages meet. It enters real publishes in the ledger, gives simulated
/// messages a body, and counts what real clients do as one producer and one consumer.
class RealMessages {
 public:
  /// The last of the producers' and of the consumers' meters are the real clients'. A direct reply
  /// takes at most `reply_time` between two nodes, which is 0 without a cluster.
  RealMessages(ClientServices& services, bool counts_completions, Duration reply_time);

  [[nodiscard]] ProducerMeters& producer() const { return producer_; }
  [[nodiscard]] ConsumerMeters& consumer() const { return consumer_; }
  /// An estimate for all that the broker holds, and for payloads that wait to be written.
  [[nodiscard]] std::int64_t memory_bytes() const;

  /// What is to be sent for it. Its body has one claim, for release().
  engine::Message enter(Payload payload);
  void release(Body body);

  std::shared_ptr<const Payload> payload_of(const engine::Message& message);
  /// The same, for a message on its way to a real client, which it may complete with what a reply
  /// needs. Null for a direct reply that comes too late.
  std::shared_ptr<const Payload> present(const engine::Delivery& delivery,
                                         engine::Message& message);

  /// A delivery from a queue, which a real consumer holds.
  struct Held {
    Body body{};
    QueueId queue{};
    engine::Symbol routing_key{};
    Time since = 0;
  };
  void complete(const Held& held);
  /// The broker decides what becomes of it.
  void let_go(const Held& held) { recorder_.delivery_lost(held.body, held.queue); }
  /// A stream keeps its message, so a real reader has finished with it as it gets it.
  void read_from_stream(const Held& held);

  /// Lets go of the direct replies that can no longer arrive.
  void forget_lost_replies();

 private:
  [[nodiscard]] std::string made_up_body(const engine::Message& message) const;
  void address_reply(engine::Message& request);

  Recorder& recorder_;
  Ledger& ledger_;
  engine::Broker& names_;
  bool counts_completions_;
  Duration reply_time_;
  ProducerMeters& producer_;
  ConsumerMeters& consumer_;
  Lineage lineage_;
  std::uint32_t sender_;
  std::uint64_t published_ = 0;
  /// Shared, because a socket may keep a payload for longer than this lasts.
  std::shared_ptr<std::int64_t> payload_bytes_ = std::make_shared<std::int64_t>(0);

  /// Where simulated producers await replies.
  std::unordered_set<engine::Symbol> callers_;
  /// Direct replies between nodes are in no queue, so each has a claim until this time.
  std::unordered_map<Body, Time> replies_under_way_;
  Time next_search_ = 0;
};

}  // namespace brokersim::serve
