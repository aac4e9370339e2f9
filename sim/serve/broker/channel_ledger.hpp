#pragma once

#include <cstdint>
#include <map>
#include <unordered_set>

#include "engine/core/ring.hpp"
#include "engine/endpoint.hpp"
#include "sim/serve/broker/real_messages.hpp"

namespace brokersim::serve {

/// Watches what passes on one real channel, and tells the ledger what its client holds. It checks
/// nothing: the engine does that.
class ChannelLedger {
 public:
  ChannelLedger(RealMessages& messages, Recorder& recorder, bool follows_confirms)
      : messages_(messages), recorder_(recorder), follows_confirms_(follows_confirms) {}

  // Each comes before the engine or the client gets the same.
  void sending(const engine::Method& method);
  void publishing(Body body);
  void delivered(const engine::Delivery& delivery);
  void answered(const engine::Reply& reply);

  /// The channel has ended.
  void let_go_of_all();

 private:
  void settle(const engine::Settle& settle);
  void confirmed(const engine::Confirm& confirm);
  void let_go_of_deliveries();

  RealMessages& messages_;
  Recorder& recorder_;
  bool follows_confirms_;
  bool is_confirming_ = false;
  std::uint64_t published_ = 0;
  /// By number. Each has a claim.
  std::map<std::uint64_t, Body> unconfirmed_;
  std::map<engine::DeliveryTag, RealMessages::Held> held_;
  /// `no_ack` of each basic.consume and basic.get that has no answer yet.
  Ring<char> asked_without_acks_;
  std::unordered_set<engine::ConsumerId> without_acks_;
};

}  // namespace brokersim::serve
