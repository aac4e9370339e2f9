#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/script/client_channel.hpp"
#include "sim/script/testbed.hpp"

namespace brokersim::script {

/// The script's connections and channels, and what the broker sends to them.
class Client {
 public:
  explicit Client(Testbed& testbed) : testbed_(testbed) {}

  engine::Broker& broker() { return testbed_.names(); }
  GeneratedNames& names() { return names_; }

  // These open what is not open.
  engine::VhostId vhost_of(const Step& step) { return connection_of(step).vhost; }
  ClientChannel& channel_of(const Step& step);
  /// Sends the method on the step's channel, and waits for all that it causes. The answer is Done
  /// for a method that has none.
  engine::Result<engine::Reply> call(const Step& step, const engine::Method& method);

  void close_connection(const Step& step);
  engine::Body keep(std::string body);
  /// The message that basic.get has just fetched.
  ClientChannel::Received take_fetched() { return std::move(fetched_); }
  /// That of the consumer that has just subscribed.
  [[nodiscard]] const std::string& latest_consumer_tag() const { return consumer_tag_; }

  /// Adds what the step caused. A refusal in `error` is not listed under `closed` too.
  void add_events(Json& entry);

 private:
  struct Connection final : engine::EndpointClient {
    Connection(Client& owner, std::string own_name, engine::VhostId own_vhost)
        : client(owner), name(std::move(own_name)), vhost(own_vhost) {}

    void deliver(engine::ChannelNumber channel, const engine::Delivery& delivery) override {
      client.deliver(channels.at(channel), delivery);
    }
    void reply(engine::ChannelNumber channel, const engine::Reply& reply) override {
      client.hear(*this, channel, reply);
    }
    void release(engine::ChannelNumber /*channel*/, engine::Body /*body*/,
                 bool /*was_routed*/) override {}

    Client& client;
    std::string name;
    engine::VhostId vhost;
    engine::Endpoint& endpoint = client.testbed_.connect(*this);
    bool is_open = false;
    std::map<engine::ChannelNumber, ClientChannel> channels;
  };

  Connection& connection_of(const Step& step);
  void send(Connection& connection, engine::ChannelNumber channel, const engine::Method& method);
  void deliver(ClientChannel& channel, const engine::Delivery& delivery);
  void hear(Connection& connection, engine::ChannelNumber number, const engine::Reply& reply);

  Testbed& testbed_;
  GeneratedNames names_;
  std::map<std::string, Connection> connections_;
  std::vector<std::string> bodies_;
  std::map<std::pair<std::string, engine::ChannelNumber>, engine::ReplyCode> closed_;
  /// The channels, or with 0 the connections, that the broker has closed in this step.
  std::vector<std::pair<Connection*, engine::ChannelNumber>> ended_;

  // Of the latest method.
  std::pair<const Connection*, engine::ChannelNumber> asking_;
  engine::Reply answer_;
  std::optional<engine::Refusal> refusal_;
  ClientChannel::Received fetched_;
  std::string consumer_tag_;
};

}  // namespace brokersim::script
