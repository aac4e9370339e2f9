#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "engine/version.hpp"

// docs/serve.md states these limits, and those of sim/wire/codec.hpp.

namespace brokersim::serve {

// What connection.tune offers. These are RabbitMQ's defaults.
inline constexpr std::uint32_t kFrameMax = 131'072;
inline constexpr std::uint16_t kChannelMax = 2047;
inline constexpr std::uint16_t kHeartbeatSeconds = 60;

/// The least that a client may choose, and the limit until it has.
constexpr std::uint32_t least_frame_max(engine::Version version) {
  return version == engine::Version::v3_13 ? 4096 : 8192;
}

inline constexpr std::chrono::seconds kHandshakeTime{10};
/// How long a client has to read its last frames and hang up.
inline constexpr std::chrono::seconds kClosingTime{10};

inline constexpr std::size_t kMostConnections = 50'000;
/// Descriptors that AMQP leaves to HTTP and to result files.
inline constexpr std::size_t kSpareDescriptors = 64;

/// With this much waiting for its socket, a connection gets no deliveries.
inline constexpr std::size_t kFullOutputBytes = 1 << 20;
/// With this much of other frames on top, it is not read.
inline constexpr std::size_t kMostReplyBytes = 4 << 20;
/// Direct replies have no queue to wait in, so beyond this they are dropped.
inline constexpr std::size_t kMostDirectReplyBytes = 64 << 20;
/// With this many methods behind calls that a cluster has yet to answer, it is not read either.
inline constexpr std::size_t kMostWaitingMethods = 1000;
/// The bodies that a connection's channels have announced and not finished. One is always allowed.
inline constexpr std::uint64_t kMostUnfinishedBytes = 512 << 20;

}  // namespace brokersim::serve
