#include "sim/serve/amqp/amqp_server.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <stdexcept>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "sim/http/plain_address.hpp"
#include "sim/serve/amqp/client_socket.hpp"
#include "sim/serve/amqp/limits.hpp"

namespace brokersim::serve {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;
using http::plain_address;

/// How long a listener rests when it has no descriptor for a connection, or has lost its port.
constexpr std::chrono::milliseconds kListenerPause{100};

/// Gives the number of connections that there is room for.
std::size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{std::clamp<rlim_t>(2 * kMostConnections, limit.rlim_cur, limit.rlim_max),
                      limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  const std::size_t spare = std::min<rlim_t>(kSpareDescriptors, limit.rlim_cur / 2);
  return std::min<rlim_t>(kMostConnections, limit.rlim_cur - spare);
}

/// By default glibc gives a large body's pages back at once, and faults them in for the next. That
/// would double the cost of messages of 100 kB.
void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

ConnectionInfo info_of(const tcp::endpoint& peer, const tcp::endpoint& own, NodeId node) {
  const auto name_of = [](const tcp::endpoint& end) {
    const auto address = plain_address(end);
    return address.is_v6() ? fmt::format("[{}]:{}", address.to_string(), end.port())
                           : fmt::format("{}:{}", address.to_string(), end.port());
  };
  const auto date = std::chrono::system_clock::now().time_since_epoch();
  return {.name = fmt::format("{} -> {}", name_of(peer), name_of(own)),
          .peer_host = plain_address(peer).to_string(),
          .peer_port = peer.port(),
          .host = plain_address(own).to_string(),
          .port = own.port(),
          .is_from_loopback = plain_address(peer).is_loopback(),
          .node = node,
          .connected_at = std::chrono::duration_cast<std::chrono::milliseconds>(date).count()};
}

}  // namespace

struct AmqpServer::Parts {
  struct Listener {
    Listener(boost::asio::io_context& io, tcp::endpoint place, NodeId owner)
        : acceptor(io), pause(io), endpoint(std::move(place)), node(owner) {}

    /// A port that is bound and not listening refuses connections, and is not handed out as free.
    void bind(bool listens) {
      acceptor = tcp::acceptor(acceptor.get_executor());
      is_listening = false;
      acceptor = tcp::acceptor(acceptor.get_executor(), endpoint.protocol());
      acceptor.set_option(tcp::acceptor::reuse_address(true));
      acceptor.bind(endpoint);
      acceptor.non_blocking(true);
      endpoint = acceptor.local_endpoint();
      if (listens) acceptor.listen();
      is_listening = listens;
    }

    tcp::acceptor acceptor;
    boost::asio::steady_timer pause;
    tcp::endpoint endpoint;
    NodeId node;
    bool is_listening = false;
    bool is_waiting = false;
  };

  /// Brings the listener in line with its node. A silent node leaves its clients in the backlog.
  void attend(Listener& listener) {
    const NodeState state = context.broker.state_of(listener.node);
    const auto again = [this, &listener](error_code) {
      listener.is_waiting = false;
      attend(listener);
    };
    bool must_pause = false;
    try {
      if (listener.is_listening == (state == NodeState::down))
        listener.bind(!listener.is_listening);
      if (state != NodeState::running || listener.is_waiting) return;
      must_pause = !accept(listener);
    } catch (const boost::system::system_error&) {
      must_pause = true;
    }
    if (std::exchange(listener.is_waiting, true)) return;
    if (!must_pause) return listener.acceptor.async_wait(tcp::acceptor::wait_read, again);
    listener.pause.expires_after(kListenerPause);
    listener.pause.async_wait(again);
  }

  /// False if there is no room for a connection.
  bool accept(Listener& listener) {
    if (sockets.size() >= most_connections) return false;
    tcp::socket socket(io);
    tcp::endpoint peer;
    error_code error;
    listener.acceptor.accept(socket, peer, error);
    if (error) return error == boost::asio::error::would_block;
    ConnectionInfo info = info_of(peer, socket.local_endpoint(), listener.node);
    const std::uint64_t serial = ++accepted;
    const auto client = std::make_shared<ClientSocket>(context, std::move(socket), std::move(info),
                                                       [this, serial] { sockets.erase(serial); });
    sockets[serial] = client;
    client->start();
    return true;
  }

  void nodes_changed() {
    for (Listener& listener : listeners) attend(listener);
    for (const auto& [serial, socket] : std::map(sockets)) {
      socket->wake();
      if (context.broker.state_of(socket->connection().info().node) == NodeState::down) {
        socket->reset_unless_open();
      }
    }
  }

  [[nodiscard]] AmqpConnection* find_open(std::string_view name) const {
    for (const auto& [serial, socket] : sockets) {
      AmqpConnection& connection = socket->connection();
      if (connection.info().name == name && connection.state() == AmqpConnection::State::running) {
        return &connection;
      }
    }
    return nullptr;
  }

  boost::asio::io_context& io;
  SocketContext context;
  std::size_t most_connections = raise_descriptor_limit();
  std::list<Listener> listeners;
  std::uint64_t accepted = 0;
  std::map<std::uint64_t, std::shared_ptr<ClientSocket>> sockets;
};

AmqpServer::AmqpServer(boost::asio::io_context& io, ServedBroker& broker, const Access& access)
    : parts_(new Parts{io, {broker, access}}) {
  keep_freed_memory();
  broker.on_node_change([this] { parts_->nodes_changed(); });
}

// NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer does not fail.
AmqpServer::~AmqpServer() {
  const engine::Refusal why = refuse(engine::ReplyCode::connection_forced,
                                     "broker forced connection closure with reason 'shutdown'");
  for (const auto& [serial, socket] : std::map(parts_->sockets)) socket->shut_down(why);
}

std::uint16_t AmqpServer::listen(const std::string& address, std::uint16_t port, NodeId node) {
  try {
    Parts::Listener& listener = parts_->listeners.emplace_back(
        parts_->io, tcp::endpoint(boost::asio::ip::make_address(address), port), node);
    listener.bind(true);
    parts_->attend(listener);
    return listener.endpoint.port();
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen for AMQP on {} port {}: {}", address, port,
                                         error.code().message()));
  }
}

std::vector<const ConnectionInfo*> AmqpServer::connections() const {
  std::vector<const ConnectionInfo*> open;
  for (const auto& [serial, socket] : parts_->sockets) {
    AmqpConnection& connection = socket->connection();
    if (connection.state() == AmqpConnection::State::running) open.push_back(&connection.info());
  }
  return open;
}

bool AmqpServer::close(std::string_view name, const std::string& reason) {
  AmqpConnection* connection = parts_->find_open(name);
  if (connection == nullptr) return false;
  connection->close(refuse(engine::ReplyCode::connection_forced, "{}", reason));
  return true;
}

}  // namespace brokersim::serve
