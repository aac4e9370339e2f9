#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/broker.hpp"
#include "engine/endpoint.hpp"
#include "sim/kernel/weighted_choice.hpp"
#include "sim/metrics/ledger.hpp"
#include "sim/model/header_chooser.hpp"
#include "sim/model/keyless_partitioner.hpp"
#include "sim/scenario/spec/producer.hpp"

namespace brokersim {

/// What a draw is for. Each purpose has its own stream, so no setting disturbs another's draws.
enum Purpose : std::uint8_t {
  for_work,
  for_poison,
  for_hold,
  for_key,
  for_size,
  for_priority,
  for_expiration,
  for_delay,
  for_service,
  for_failure,
  for_forgetting,
  for_jitter,
  for_due_in,
  for_chance,
  for_partition,
};
/// The purposes of one handling. Changing their number would change every run's draws.
constexpr std::uint64_t kPurposeCount = for_jitter + 1;

/// The messages of one producer, or of one entry of `publishes`. Their properties are drawn again
/// from a message's key whenever they are needed, which is cheaper than storing them.
class MessageClass {
 public:
  /// Keys are drawn ahead in batches of this many.
  static constexpr std::size_t kKeysAhead = 16;
  /// Among more senders, a message that each sends a little later is too far ahead.
  static constexpr std::size_t kSendersAhead = 16;

  /// The trace, if any, has a row for each sequence number.
  MessageClass(std::uint32_t number, MessageSpec spec, const Trace* trace, engine::Broker& broker,
               engine::VhostId vhost);

  [[nodiscard]] std::uint32_t number() const { return number_; }
  /// For the timeline. Only `work` and `poison` may change.
  MessageSpec& spec() { return spec_; }

  /// Gives a new message what the timeline may change later, and marks what is unusual about it.
  void draw_properties(Ledger& ledger, Body body) const;

  /// Valid until the next call.
  engine::Message& compose(const Ledger& ledger, Body body);
  /// What compose() last gave, as a method.
  [[nodiscard]] const engine::Method& composed() const { return publish_; }

  /// The routing key of one of a sender's next few messages, which compose() need not draw again.
  engine::Symbol key_ahead(const Ledger& ledger, std::uint32_t sender, std::uint64_t sequence);

  [[nodiscard]] engine::ExchangeId exchange() const { return message_.exchange; }
  /// How many routing keys it chooses from; 0 if a trace may give them.
  [[nodiscard]] std::size_t key_count() const { return trace_ == nullptr ? keys_.size() : 0; }
  [[nodiscard]] engine::Symbol routing_key(const Identity& identity) const;
  /// Whether its client picks a partition for each key, and the key before it did.
  [[nodiscard]] bool places_keys() const { return !unplaced_keys_.empty(); }
  [[nodiscard]] engine::Symbol unplaced_key(const Identity& identity) const;
  /// Null if the message has no such header.
  [[nodiscard]] const engine::Field* header(const Identity& identity, std::string_view name) const;
  [[nodiscard]] std::uint32_t size_bytes(const Identity& identity) const;
  [[nodiscard]] Duration hold(const Identity& identity) const {
    return spec_.hold.draw_whole(identity.key, for_hold, identity.sequence);
  }
  [[nodiscard]] Duration due_in(const Identity& identity) const {
    return spec_.due_in ? spec_.due_in->draw_whole(identity.key, for_due_in, identity.sequence) : 0;
  }
  [[nodiscard]] std::optional<double> rate_limit() const { return spec_.rate_limit; }
  [[nodiscard]] double chance() const { return spec_.chance; }
  /// Whether the message itself makes a handling fail, after so many earlier ones.
  [[nodiscard]] bool must_fail(const MessageRecord& message, std::uint32_t earlier_handlings) const;

 private:
  struct KeysAhead {
    std::uint32_t sender = std::numeric_limits<std::uint32_t>::max();
    std::uint64_t first_sequence = 0;
    std::array<engine::Symbol, kKeysAhead> keys{};

    [[nodiscard]] bool holds(std::uint32_t of, std::uint64_t sequence) const {
      return sender == of && sequence - first_sequence < kKeysAhead;
    }
  };

  /// Each sender has two batches, which it fills in turn.
  static std::size_t batch_of(std::uint32_t sender, std::uint64_t sequence) {
    return sender % kSendersAhead * 2 + sequence / kKeysAhead % 2;
  }
  [[nodiscard]] KeysAhead draw_keys(const Ledger& ledger, std::uint32_t sender,
                                    std::uint64_t first_sequence) const;

  void draw_varying_properties(Ledger& ledger, Body body) const;
  [[nodiscard]] engine::Symbol pick_key(const Identity& identity,
                                        const std::vector<engine::Symbol>& keys,
                                        const std::vector<engine::Symbol>& trace_keys) const;
  void vary(const Ledger& ledger, Body body);
  void draw_for(const Ledger& ledger, Body body);
  void draw_properties(const Identity& identity);
  void place_if_keyless(const Ledger& ledger, Body body);

  std::uint32_t number_;
  MessageSpec spec_;
  const Trace* trace_;
  bool is_held_;
  /// Its messages may be unusual whatever the timeline does.
  bool is_marked_;
  /// Where the messages do not vary, `message_` is complete.
  bool varies_beyond_key_;
  bool is_varied_;
  std::vector<engine::Symbol> keys_;
  /// It is empty if the keys are taken in turn.
  std::optional<WeightedChoice> key_choice_;
  std::vector<engine::Symbol> trace_keys_;
  engine::Method publish_ = engine::Message{};
  engine::Message& message_ = std::get<engine::Message>(publish_);
  /// Null unless a header varies.
  std::unique_ptr<HeaderChooser> headers_;
  std::vector<engine::Symbol> unplaced_keys_;
  std::vector<engine::Symbol> unplaced_trace_keys_;
  /// Null unless it sends messages without a key to a topic.
  std::unique_ptr<KeylessPartitioner> keyless_;
  /// Empty until a key is drawn ahead.
  std::vector<KeysAhead> ahead_;
};

/// AMQP counts expirations and delays in whole milliseconds.
inline std::int64_t whole_milliseconds(Duration duration) {
  return (duration + kMillisecond / 2) / kMillisecond;
}

}  // namespace brokersim
