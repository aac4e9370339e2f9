#include "sim/model/message_class.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace brokersim {
namespace {

template <typename Cell>
std::optional<std::int64_t> recorded(const Trace* trace, std::vector<Cell> Trace::* column,
                                     std::uint64_t row) {
  if (trace == nullptr || (trace->*column).empty()) return std::nullopt;
  const Cell cell = (trace->*column)[row];
  return cell == Trace::kBlank ? std::nullopt : std::optional<std::int64_t>(cell);
}

std::int64_t drawn(const Distribution& distribution, const Identity& identity, Purpose purpose) {
  return distribution.draw_whole(identity.key, purpose, identity.sequence);
}

template <typename Narrow>
Narrow capped(std::int64_t value) {
  return static_cast<Narrow>(std::min<std::int64_t>(value, std::numeric_limits<Narrow>::max()));
}

}  // namespace

MessageClass::MessageClass(std::uint32_t number, MessageSpec spec, const Trace* trace,
                           engine::Broker& broker, engine::VhostId vhost)
    : number_(number),
      spec_(std::move(spec)),
      trace_(trace),
      is_held_(spec_.hold.mean() > 0 || spec_.due_in || spec_.rate_limit),
      is_marked_(trace != nullptr || is_held_),
      varies_beyond_key_(trace != nullptr || !spec_.size.is_constant() || spec_.priority ||
                         spec_.expiration || spec_.delay || !spec_.varied_headers.empty() ||
                         spec_.routing_key.keyless),
      is_varied_(varies_beyond_key_ || spec_.routing_key.keys.size() > 1) {
  for (const std::string& key : spec_.routing_key.keys) keys_.push_back(broker.intern(key));
  if (!spec_.routing_key.weights.empty()) key_choice_.emplace(spec_.routing_key.weights);
  if (trace != nullptr) {
    for (const std::string& key : trace->routing_keys) trace_keys_.push_back(broker.intern(key));
    for (const auto& key : trace->unplaced_keys) unplaced_trace_keys_.push_back(broker.intern(key));
  }
  for (const auto& key : spec_.routing_key.unplaced) unplaced_keys_.push_back(broker.intern(key));
  if (const auto& keyless = spec_.routing_key.keyless) {
    keyless_ = std::make_unique<KeylessPartitioner>(*keyless, broker);
  }
  message_.exchange = broker.exchange_id(vhost, spec_.exchange);
  message_.mandatory = spec_.mandatory;
  message_.persistent = spec_.persistent;
  if (!varies_beyond_key_) draw_properties({});
  if (!spec_.varied_headers.empty()) {
    headers_ = std::make_unique<HeaderChooser>(spec_);
  } else if (!spec_.headers.empty()) {
    message_.properties =
        std::make_shared<const engine::Properties>(engine::Properties{.headers = spec_.headers});
  }
}

void MessageClass::draw_properties(Ledger& ledger, Body body) const {
  const auto* fixed = std::get_if<Distribution::Constant>(&spec_.work.shape);
  if (fixed == nullptr || is_marked_ || spec_.poison > 0) [[unlikely]] {
    return draw_varying_properties(ledger, body);
  }
  ledger[body].work = fixed->rounded;
}

[[gnu::noinline]] void MessageClass::draw_varying_properties(Ledger& ledger, Body body) const {
  const Identity identity = ledger.identity(body);
  MessageRecord& record = ledger[body];
  const auto work = recorded(trace_, &Trace::work, identity.sequence);
  record.work = work ? *work : drawn(spec_.work, identity, for_work);
  record.is_held = is_held_;
  record.poisoned = spec_.poison > 0 && Random(identity.key, for_poison).chance(spec_.poison);
  record.may_fail = must_fail(record, 0);
}

engine::Message& MessageClass::compose(const Ledger& ledger, Body body) {
  message_.body = body;
  if (is_varied_) [[unlikely]] {
    vary(ledger, body);
  }
  return message_;
}

[[gnu::noinline]] void MessageClass::vary(const Ledger& ledger, Body body) {
  if (varies_beyond_key_ || ahead_.empty()) return draw_for(ledger, body);
  const MessageRecord& record = ledger[body];
  const KeysAhead& batch = ahead_[batch_of(record.sender, record.sequence)];
  if (!batch.holds(record.sender, record.sequence)) return draw_for(ledger, body);
  message_.routing_key = batch.keys[record.sequence % kKeysAhead];
}

[[gnu::noinline]] void MessageClass::draw_for(const Ledger& ledger, Body body) {
  if (!varies_beyond_key_) {
    message_.routing_key = routing_key(ledger.identity(body));
    return;
  }
  draw_properties(ledger.identity(body));
  if (rarely(keyless_ != nullptr)) place_if_keyless(ledger, body);
}

void MessageClass::place_if_keyless(const Ledger& ledger, Body body) {
  const Identity identity = ledger.identity(body);
  if (unplaced_key(identity) != engine::Symbol{}) return;
  message_.routing_key = keyless_->place(identity.sender, message_.size_bytes, ledger.made_at(body),
                                         Random(identity.key, for_partition).unit());
}

engine::Symbol MessageClass::key_ahead(const Ledger& ledger, std::uint32_t sender,
                                       std::uint64_t sequence) {
  if (ahead_.empty()) ahead_.resize(2 * kSendersAhead);
  KeysAhead& batch = ahead_[batch_of(sender, sequence)];
  const std::uint64_t place = sequence % kKeysAhead;
  if (!batch.holds(sender, sequence)) batch = draw_keys(ledger, sender, sequence - place);
  return batch.keys[place];
}

[[gnu::noinline]] MessageClass::KeysAhead MessageClass::draw_keys(
    const Ledger& ledger, std::uint32_t sender, std::uint64_t first_sequence) const {
  std::array<std::size_t, kKeysAhead> picks{};
  if (key_choice_) {
    std::array<double, kKeysAhead> units{};
    for (std::size_t i = 0; i < kKeysAhead; ++i)
      units[i] = Random(ledger.key_of(sender, first_sequence + i), for_key).unit();
    picks = key_choice_->pick(units);
  } else {
    for (std::size_t i = 0; i < kKeysAhead; ++i) picks[i] = (first_sequence + i) % keys_.size();
  }
  KeysAhead batch{sender, first_sequence};
  std::ranges::transform(picks, batch.keys.begin(), [&](std::size_t pick) { return keys_[pick]; });
  return batch;
}

std::uint32_t MessageClass::size_bytes(const Identity& identity) const {
  const auto size = recorded(trace_, &Trace::size, identity.sequence);
  return capped<std::uint32_t>(size ? *size : drawn(spec_.size, identity, for_size));
}

bool MessageClass::must_fail(const MessageRecord& message, std::uint32_t earlier_handlings) const {
  if (trace_ == nullptr) return message.poisoned;
  return message.poisoned ||
         earlier_handlings < recorded(trace_, &Trace::failures, message.sequence).value_or(0);
}

engine::Symbol MessageClass::routing_key(const Identity& identity) const {
  return pick_key(identity, keys_, trace_keys_);
}

engine::Symbol MessageClass::unplaced_key(const Identity& identity) const {
  return pick_key(identity, unplaced_keys_, unplaced_trace_keys_);
}

const engine::Field* MessageClass::header(const Identity& identity, std::string_view name) const {
  const engine::Field* varied = headers_ ? headers_->value_of(identity, name) : nullptr;
  return varied != nullptr ? varied : engine::find(spec_.headers, name);
}

engine::Symbol MessageClass::pick_key(const Identity& identity,
                                      const std::vector<engine::Symbol>& keys,
                                      const std::vector<engine::Symbol>& trace_keys) const {
  if (const auto key = recorded(trace_, &Trace::routing_key, identity.sequence)) {
    return trace_keys[*key];
  }
  if (keys.size() == 1) return keys.front();
  if (!key_choice_) return keys[identity.sequence % keys.size()];
  return keys[key_choice_->pick(Random(identity.key, for_key).unit())];
}

void MessageClass::draw_properties(const Identity& identity) {
  message_.routing_key = routing_key(identity);
  message_.size_bytes = size_bytes(identity);
  if (headers_) message_.properties = headers_->properties_of(identity);
  const auto value_of = [&](auto column, const std::optional<Distribution>& setting,
                            Purpose purpose) {
    const auto cell = recorded(trace_, column, identity.sequence);
    return cell || !setting ? cell : drawn(*setting, identity, purpose);
  };
  const auto in_milliseconds = [](std::optional<Duration> duration) {
    return duration ? whole_milliseconds(*duration) : duration;
  };
  message_.priority.reset();
  if (const auto priority = value_of(&Trace::priority, spec_.priority, for_priority)) {
    message_.priority = capped<std::uint8_t>(*priority);
  }
  message_.expiration_ms =
      in_milliseconds(value_of(&Trace::expiration, spec_.expiration, for_expiration));
  message_.delay_ms = in_milliseconds(value_of(&Trace::delay, spec_.delay, for_delay));
}

}  // namespace brokersim
