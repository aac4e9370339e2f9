#include "sim/model/cluster/client_connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace brokersim::cluster {
namespace {

/// A client checks for traffic once in its heartbeat interval plus this time, and gives up after
/// one period without any. That is pika's rule.
constexpr Duration kHeartbeatGrace = 5 * kSecond;

}  // namespace

ClientConnection::ClientConnection(const ClusterContext& context, engine::Broker& broker,
                                   SocketCounts& counts,
                                   std::optional<std::uint32_t> connection_max,
                                   engine::EndpointClient& client, ClientOptions options)
    : context_(context),
      broker_(broker),
      counts_(counts),
      connection_max_(connection_max),
      client_(client),
      options_(std::move(options)),
      socket_(&sockets_.emplace_back(context, counts, client)),
      dial_timer_(context.environment, this),
      silence_timer_(context.environment, this) {}

[[gnu::flatten]] void ClientConnection::send(Time /*now*/, engine::ChannelNumber channel,
                                             const engine::Method& method) {
  if (rarely(channel == 0)) return open_or_close(method);
  usually(socket_->is_current()) ? socket_->write(channel, method)
                                 : engine::discard(client_, channel, method);
}

[[gnu::noinline]] void ClientConnection::open_or_close(const engine::Method& method) {
  hang_up();
  if (const auto* opening = std::get_if<engine::OpenConnection>(&method)) {
    opening_ = *opening;
    tried_ = 0;
    dial();
  }
}

void ClientConnection::dial() {
  const NodeId node = options_.nodes[tried_];
  const bool is_full = connection_max_ && counts_.open[node] >= *connection_max_;
  if (!context_.fabric.is_running(node) || context_.fabric.is_drained(node) || is_full) {
    return dial_timer_.set_after(context_.fabric.is_silent(node) ? context_.spec.connect_timeout
                                                                 : options_.round_trip());
  }
  dial_timer_.cancel();
  const auto spent = std::ranges::find_if(sockets_, &Socket::is_spent);
  socket_ = spent != sockets_.end() ? &*spent : &sockets_.emplace_back(context_, counts_, client_);
  connected_at_ = context_.now();
  socket_->open(broker_, node, opening_);
}

void ClientConnection::try_next_node() {
  if (++tried_ < options_.nodes.size()) return dial();
  tell_closed("each of its nodes is down, is drained or has its limit of connections");
}

void ClientConnection::hang_up() {
  dial_timer_.cancel();
  silence_timer_.cancel();
  socket_->hang_up();
}

void ClientConnection::time_out(Time /*now*/) {
  if (socket_->is_current()) socket_->time_out();
}

void ClientConnection::wake() {
  for (Socket& socket : sockets_) socket.wake();
}

void ClientConnection::lose_sockets_on(NodeId node) {
  for (Socket& socket : sockets_) {
    if (socket.node() == node) socket.closed();
  }
}

void ClientConnection::membership_changed() {
  wake();
  const Fabric& fabric = context_.fabric;
  if (lost_node_ && fabric.is_running(*lost_node_)) {
    lost_node_.reset();
    options_.on_node_lost(false);
  }
  if (dial_timer_.armed() && fabric.is_running(options_.nodes[tried_])) dial();
  if (!socket_->is_current()) return;
  if (!fabric.is_silent(socket_->node())) {
    silence_timer_.cancel();
    if (!socket_->is_open())
      leave(fabric.is_drained(socket_->node()) ? "was drained" : "went down");
  } else if (options_.heartbeat > 0 && !silence_timer_.armed()) {
    const Duration period = options_.heartbeat + kHeartbeatGrace;
    silence_timer_.set_after((2 * period) - ((context_.now() - connected_at_) % period));
  }
}

void ClientConnection::give_up() {
  if (socket_->is_current()) leave("fell silent");
}

void ClientConnection::leave(const std::string& why) {
  const Fabric& fabric = context_.fabric;
  const NodeId node = socket_->node();
  const bool has_crashed = !fabric.is_alive(node) && fabric.last_failure(node) != NodeFailure::stop;
  if (options_.on_node_lost && (has_crashed || fabric.is_silent(node))) {
    lost_node_ = node;
    options_.on_node_lost(true);
  }
  socket_->abandon();
  tell_closed(fmt::format("its node {} {}", context_.spec.nodes[node].id, why));
}

void ClientConnection::tell_closed(std::string why) {
  client_.reply(0, engine::ConnectionClosed{opening_.attempt,
                                            {engine::ReplyCode::connection_forced,
                                             engine::Closes::connection, std::move(why)}});
}

}  // namespace brokersim::cluster
