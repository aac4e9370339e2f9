#pragma once

#include <cstdint>

#include "engine/amqp/ids.hpp"
#include "engine/core/time.hpp"

namespace brokersim::engine {

enum class AnnotationsId : std::uint32_t {};

/// The fields that every message has. Whoever keeps an envelope owns one reference to its
/// annotations: see MessageStore::share() and MessageStore::drop().
struct Envelope {
  static constexpr unsigned kExchangeBits = 22;

  // These four are all bit-fields, so that they are stored as one word and can be read back at
  // once.
  std::uint8_t priority : 8 = 0;
  bool has_priority : 1 = false;
  bool persistent : 1 = false;
  ExchangeId exchange : kExchangeBits = {};
  Symbol routing_key{};
  Body body{};
  std::uint32_t size_bytes = 0;
  AnnotationsId annotations = kNone<AnnotationsId>;

  [[nodiscard]] bool annotated() const { return annotations != kNone<AnnotationsId>; }
};

/// One queue's copy of a message.
class Entry {
 public:
  /// Its order of arrival in the queue. It would take days of computing to use up the bits.
  [[nodiscard]] std::uint64_t sequence() const { return counts_ >> kDeliveryBits; }
  /// It stops at 16,777,215.
  [[nodiscard]] std::uint32_t deliveries() const { return counts_ & kMostDeliveries; }

  void set_counts(std::uint64_t sequence, std::uint32_t deliveries) {
    counts_ = sequence << kDeliveryBits | deliveries;
  }
  void count_delivery() {
    if (deliveries() < kMostDeliveries) ++counts_;
  }
  void flag_as_redelivered() {
    if (deliveries() == 0) count_delivery();
  }

  Envelope envelope;
  /// Its successor while it is in an EntryList.
  MessageId next{};
  Time ready_since = 0;
  /// From kNever on if it has no TTL.
  Time expires_at = kNever;

 private:
  static constexpr unsigned kDeliveryBits = 24;
  static constexpr std::uint32_t kMostDeliveries = (1U << kDeliveryBits) - 1;

  std::uint64_t counts_ = 0;
};

static_assert(sizeof(Entry) <= 48, "this is all that a message in a backlog costs");

/// A message on its way from the queue in which it died to that queue's dead-letter exchange.
struct DeadLetter {
  Envelope envelope;
  QueueId source{};
};

}  // namespace brokersim::engine
