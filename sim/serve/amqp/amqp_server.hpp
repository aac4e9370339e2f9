#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/serve/amqp/connection_info.hpp"

namespace boost::asio {
class io_context;
}

namespace brokersim::serve {

class Access;
class ServedBroker;

/// AMQP 0-9-1 on sockets. The broker and the users must outlive it, and the io_context must not run
/// once it is gone. It raises the process's limit of open files as far as it may.
class AmqpServer {
 public:
  AmqpServer(boost::asio::io_context& io, ServedBroker& broker, const Access& access);
  /// Each client is told that the broker is shutting down, if its socket has room.
  ~AmqpServer();
  AmqpServer(const AmqpServer&) = delete;
  AmqpServer& operator=(const AmqpServer&) = delete;

  /// Takes that node's connections, for as long as it runs. Port 0 picks a free one. Gives the
  /// port, or throws std::runtime_error.
  std::uint16_t listen(const std::string& address, std::uint16_t port, engine::NodeId node);

  /// Those that are open, oldest first. The pointers last until the handler returns.
  [[nodiscard]] std::vector<const ConnectionInfo*> connections() const;
  /// Closes it with CONNECTION_FORCED. False if no open connection has that name.
  bool close(std::string_view name, const std::string& reason);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brokersim::serve
