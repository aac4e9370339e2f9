#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/cluster/socket.hpp"

namespace brokersim::cluster {

/// How a client finds a node, and notices that it has lost one.
struct ClientOptions {
  /// In the order in which it tries them.
  std::vector<NodeId> nodes;
  /// 0 for none.
  Duration heartbeat = 0;
  /// Draws the time that a refusal takes.
  std::function<Duration()> round_trip;
  /// Told `true` before a connection ends with its node, which then cannot tell its peers so, and
  /// `false` when that node runs again.
  std::function<void(bool)> on_node_lost;
};

/// A client's endpoint in a cluster. It tries the client's nodes in order, hands methods to the
/// socket of the moment, and tells the client when that node is gone.
class ClientConnection final : public engine::Endpoint {
 public:
  ClientConnection(const ClusterContext& context, engine::Broker& broker, SocketCounts& counts,
                   std::optional<std::uint32_t> connection_max, engine::EndpointClient& client,
                   ClientOptions options);

  void send(Time now, engine::ChannelNumber channel, const engine::Method& method) override;
  void time_out(Time now) override;
  [[nodiscard]] NodeId node() const { return socket_->node(); }

  void wake();
  /// The node has died, or has closed all its connections.
  void lose_sockets_on(NodeId node);
  void membership_changed();

 private:
  void open_or_close(const engine::Method& method);
  void dial();
  void try_next_node();
  void hang_up();
  void give_up();
  void leave(const std::string& why);
  void tell_closed(std::string why);

  const ClusterContext& context_;
  engine::Broker& broker_;
  SocketCounts& counts_;
  std::optional<std::uint32_t> connection_max_;
  engine::EndpointClient& client_;
  ClientOptions options_;
  engine::OpenConnection opening_;
  std::size_t tried_ = 0;
  std::deque<Socket> sockets_;
  /// The latest, which takes the methods that are still on their way even if it is closed.
  Socket* socket_;
  Time connected_at_ = 0;
  std::optional<NodeId> lost_node_;
  Timer<ClientConnection, &ClientConnection::try_next_node> dial_timer_;
  Timer<ClientConnection, &ClientConnection::give_up> silence_timer_;
};

}  // namespace brokersim::cluster
