#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/model/client_services.hpp"
#include "sim/model/network/channel.hpp"

namespace brokersim {

/// What the parts of one producer instance share.
struct ProducerContext {
  Recorder& recorder;
  engine::Broker& names;
  Process& process;
  Channel& channel;
  ProducerMeters& meters;
  /// Tells the producer that it may be able to send more.
  Action unblocked;

  [[nodiscard]] Time now() const { return process.scheduler().now(); }
};

/// How a producer learns that the broker has its messages: by confirms or by transactions.
class Receipts {
 public:
  virtual ~Receipts() = default;

  /// Puts a channel that is being opened into its mode.
  [[nodiscard]] virtual engine::Method selection() const = 0;

  [[nodiscard]] virtual bool has_room() const = 0;
  /// Whether it neither waits for the broker nor has anything to send again.
  [[nodiscard]] virtual bool is_idle() const = 0;

  /// Takes over the producer's claim on a message that has just been published.
  virtual void track(Body body) = 0;
  /// Publishes one message that is due for a retry. False if there is none.
  virtual bool retry_one() { return false; }
  /// No more messages will come for now.
  virtual void flush() {}

  virtual void confirmed(std::uint64_t /*number*/, bool /*accepted*/) {}
  virtual void committed() {}
  virtual void channel_lost() = 0;
  /// The producer is gone, and forgets everything.
  virtual void halt() = 0;
};

}  // namespace brokersim
