#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/core/time.hpp"
#include "engine/message/envelope.hpp"
#include "engine/message/property_digest.hpp"

namespace brokersim::engine {

enum class DeathReason : std::uint8_t { rejected, expired, maxlen, delivery_limit };

/// What the x-first-death and x-last-death headers say.
struct DeathSite {
  QueueId queue = kNone<QueueId>;
  ExchangeId exchange{};
  DeathReason reason{};

  bool operator==(const DeathSite&) const = default;
};

/// One entry of x-death. Only the count changes when a message dies the same way again.
struct Death {
  DeathSite site;
  Symbol routing_key{};
  bool had_extra_keys = false;
  std::uint32_t count = 1;
  Time time = 0;
  std::optional<std::int64_t> expiration_ms;
  /// The entry of the publisher's own x-death header that this continues, which the digest owns.
  const Table* inherited = nullptr;
};

/// A routing key, and whether those of CC and BCC count too.
struct RoutingKeys {
  Symbol first{};
  bool has_extra = false;
};

/// The fields that few messages have. Copies of a message share them until one of them changes.
struct Annotations {
  std::shared_ptr<const PropertyDigest> digest;
  std::optional<Symbol> reply_to;
  std::optional<std::int64_t> expiration_ms;
  /// Negative once the delay has been served, as the plugin leaves it.
  std::optional<std::int64_t> delay_ms;
  /// The most recent comes last.
  std::vector<Death> deaths;
  /// What its keys were before it was last addressed as a dead letter. The flags fill its padding.
  [[no_unique_address]] RoutingKeys keys_at_death;
  /// CC and BCC count, because no dead-letter routing key has replaced them.
  bool has_extra_keys = false;
  /// The broker has read the publisher's x-death header into `deaths`, as 3.13 does.
  bool inherits_deaths = false;
  /// A stream keeps it, and its entry's sequence is its offset.
  bool is_in_stream = false;
  /// Rejections and lost channels in quorum queues, which the next quorum queue reports.
  std::uint32_t failed_deliveries = 0;
  /// Where it was last addressed to as a dead letter, so that those names are kept.
  ExchangeId dead_letter_exchange = kNone<ExchangeId>;
  Symbol dead_letter_key{};
  /// If `queue` is kNone, the message has no such header.
  DeathSite first_death;
  DeathSite last_death;
  std::uint32_t references = 0;

  [[nodiscard]] bool asks_for_delay() const;
  [[nodiscard]] std::uint32_t deaths_in(QueueId queue) const;
  /// Whether entering the queue would close a loop in which no client rejected the message.
  [[nodiscard]] bool would_cycle(QueueId queue) const;
  void record(const Death& death);
  void list_names(Names& names) const;
};

/// Without a dead-letter routing key, the message keeps the keys that it died with.
void address_dead_letter(Envelope& envelope, Annotations& notes, ExchangeId exchange,
                         std::optional<Symbol> routing_key);

}  // namespace brokersim::engine
