#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/channel/connection.hpp"

namespace brokersim::engine {

/// Serves the methods of Broker. Each call is sent to an endpoint like any other client's, its
/// answer is returned, and all else goes to the Outbox.
class DirectCalls {
 public:
  explicit DirectCalls(BrokerParts& parts) : parts_(parts) {}

  Result<ConnectionId> open_connection(VhostId vhost);
  void close_connection(ConnectionId connection);
  Result<ChannelId> open_channel(ConnectionId connection);
  /// The answer is Done for a method that has none.
  Result<Reply> call(ChannelId channel, const Method& method);

 private:
  class Client final : EndpointClient {
   public:
    explicit Client(BrokerParts& parts);

    Result<Reply> call(ChannelNumber number, const Method& method);

    Connection connection;

   private:
    void deliver(ChannelNumber /*number*/, const Delivery& delivery) override {
      context_.outbox.deliver(delivery);
    }
    void reply(ChannelNumber number, const Reply& reply) override;
    void release(ChannelNumber /*number*/, Body /*body*/, bool /*was_routed*/) override {}

    Context& context_;
    // Of the call that is under way.
    ChannelNumber asking_ = 0;
    Reply answer_;
    std::optional<Refusal> refusal_;
  };

  Client& client_of(ConnectionId connection);

  BrokerParts& parts_;
  /// By connection. A closed one stays until its id is used again.
  std::vector<std::unique_ptr<Client>> clients_;
};

}  // namespace brokersim::engine
