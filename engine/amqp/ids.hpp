#pragma once

#include <cstdint>
#include <vector>

#include "engine/core/id.hpp"

namespace brokersim::engine {

/// An interned string, such as a routing key. Symbol{} is the empty string.
enum class Symbol : std::uint32_t {};

// Each of these ids stands for a name, so it is valid before the declaration and after deletion.
enum class VhostId : std::uint32_t {};
enum class ExchangeId : std::uint32_t {};
enum class QueueId : std::uint32_t {};

/// How long an id stands for its name. See Broker::forget_unused_names().
enum class Keep : std::uint8_t { always, while_used };

struct Names {
  std::vector<Symbol> symbols;
  std::vector<ExchangeId> exchanges;
  std::vector<QueueId> queues;
  std::vector<VhostId> vhosts;
};

// These are reused once closed or cancelled.
enum class ConnectionId : std::uint32_t {};
enum class ChannelId : std::uint32_t {};
enum class ConsumerId : std::uint32_t {};
enum class MessageId : std::uint32_t {};

/// Stands for a message's payload, which the caller keeps and the broker never reads.
enum class Body : std::uint32_t {};

using DeliveryTag = std::uint64_t;

}  // namespace brokersim::engine
