#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/time.hpp"
#include "engine/routing/exchange_type.hpp"
#include "engine/version.hpp"

namespace brokersim::engine {

/// Which consumer with credit is next. RabbitMQ has only `in_turn`.
enum class DispatchOrder : std::uint8_t { in_turn, least_unacked, random };

struct BrokerSettings {
  Version version = Version::v4_2;
  std::optional<Duration> consumer_timeout = 30 * kMinute;
  std::optional<std::uint32_t> connection_max;
  /// Uniform random bits, needed for DispatchOrder::random. Without them, an x-local-random
  /// exchange draws from a fixed sequence.
  std::function<std::uint64_t()> random_bits;
  std::uint32_t max_message_bytes = 16 * 1024 * 1024;
  /// Who every connection is logged in as, which a `user_id` property must match.
  std::string user = "guest";
  ExchangeTypes exchange_types = ExchangeTypes::standard();
  /// Policies may have the federation plugin's keys. Its links are clients, outside the engine.
  bool has_federation = false;
  /// The Unix time at the broker's time zero, for the timestamps that clients see and send.
  Time epoch = 0;
  /// Such as rabbit@a, for reply texts.
  std::vector<std::string> node_names;
  // These hear of each new queue and exchange, with its virtual host, before anything happens to
  // it.
  std::function<void(QueueId, std::string_view, const QueueDeclaration&)> on_new_queue;
  std::function<void(ExchangeId, std::string_view, const ExchangeDeclaration&)> on_new_exchange;
};

/// The defaults of that version.
inline BrokerSettings settings_of(Version version) {
  BrokerSettings settings{.version = version};
  if (version == Version::v3_13) {
    settings.max_message_bytes = 128 * 1024 * 1024;
    settings.exchange_types.remove("x-local-random");
  }
  return settings;
}

}  // namespace brokersim::engine
