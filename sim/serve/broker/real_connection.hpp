#pragma once

#include <memory>
#include <string>

#include "engine/cluster/nodes.hpp"
#include "engine/endpoint.hpp"
#include "sim/model/payload.hpp"

namespace brokersim::serve {

using engine::NodeId;

/// A front end's side of a real connection. These calls may come in the middle of a command of the
/// broker, so they must not send anything or end the connection.
class RealClient {
 public:
  virtual ~RealClient() = default;

  /// `message` is what the client sees, with the headers that the broker adds. The payload may be
  /// kept until it is written, and counts towards the memory limit until then.
  virtual void deliver(engine::ChannelNumber channel, const engine::Delivery& delivery,
                       const engine::Message& message,
                       const std::shared_ptr<const Payload>& payload) = 0;
  /// Never Flow. Blocked is for connection.blocked. ServedBroker::payload_of() has the body of a
  /// Returned. After ConnectionClosed, as when its node stops, nothing more comes.
  virtual void reply(engine::ChannelNumber channel, const engine::Reply& reply) = 0;
  /// The connection may be read again, or its node is no longer silent.
  virtual void resume() = 0;
  /// Its node has died, so the socket is to be reset without a word. Nothing more comes.
  virtual void reset() = 0;
};

/// One real connection to one node. It keeps its messages in the ledger and the metrics. Its first
/// method is OpenConnection. It holds nothing back: what may not be read stays in the socket.
class RealConnection {
 public:
  struct HangUp {
    void operator()(RealConnection* connection) const { connection->hang_up(); }
  };

  virtual ~RealConnection() = default;

  /// False while its node is silent, flow control has stopped it, or admits_publish() has said no.
  /// Nothing may be sent then, and RealClient::resume() follows. It misses no heartbeat meanwhile.
  [[nodiscard]] virtual bool may_read() = 0;
  /// Its node is frozen or has no power, so nothing is to be written, not even a heartbeat.
  [[nodiscard]] virtual bool is_silent() const = 0;
  /// Ask this before each publish. During an alarm it says no, and the client is told Blocked.
  virtual bool admits_publish() = 0;

  /// Any method but Message. The answer may come before this returns, or later.
  virtual void send(engine::ChannelNumber channel, const engine::Method& method) = 0;
  /// This sets the message's `body` and `size_bytes`.
  virtual void publish(engine::ChannelNumber channel, Payload payload) = 0;

 private:
  virtual void hang_up() = 0;
};

/// Dropping it closes the connection, and its client hears no more.
using ConnectionHandle = std::unique_ptr<RealConnection, RealConnection::HangUp>;

}  // namespace brokersim::serve
