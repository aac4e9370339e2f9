#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/amqp/table.hpp"
#include "engine/cluster/nodes.hpp"

namespace brokersim::serve {

/// What only the front end knows of a connection. The engine has its channels and consumers.
struct ConnectionInfo {
  /// RabbitMQ's form: "127.0.0.1:50000 -> 127.0.0.1:5672".
  std::string name;
  std::string peer_host;
  std::uint16_t peer_port = 0;
  std::string host;
  std::uint16_t port = 0;
  bool is_from_loopback = false;
  engine::NodeId node = 0;
  /// Milliseconds since 1970, by the wall clock.
  std::int64_t connected_at = 0;

  engine::Table client_properties;
  std::string mechanism;
  std::string user;
  /// As the client named it.
  std::string vhost;
  /// In seconds; 0 for none.
  std::uint16_t heartbeat = 0;
  std::uint32_t frame_max = 0;
  std::uint16_t channel_max = 0;
  engine::ConnectionId id = kNone<engine::ConnectionId>;
  /// The client may choose any numbers. This has them in the order of the engine's, from 1.
  std::vector<std::uint16_t> channel_numbers;

  /// An alarm has stopped it.
  bool is_blocked = false;
  std::uint64_t octets_in = 0;
  std::uint64_t octets_out = 0;
};

}  // namespace brokersim::serve
