#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/http/message.hpp"

namespace boost::asio {
class io_context;
}

namespace brokersim::http {

struct Limits {
  /// The request line and the headers together. More gets a 431.
  std::uint32_t header_bytes = 32 * 1024;
  /// More gets a 413. The default leaves room for RabbitMQ's largest message in base64.
  std::size_t body_bytes = 32 * 1024 * 1024;
  /// For a whole request to arrive, and for a whole response to be taken. A handler has no limit.
  std::chrono::seconds idle_time{60};
  /// One more gets a 503.
  std::size_t connections = 512;
};

struct ServerOptions {
  /// An IPv4 or IPv6 address.
  std::string address = "127.0.0.1";
  /// 0 picks a free one.
  std::uint16_t port = 0;
  /// Names that `Host` may have, besides localhost, a loopback address, the address that the client
  /// reached and, off loopback, this machine's name.
  std::vector<std::string> host_names;
  Limits limits;
};

/// An HTTP/1.1 server on the caller's event loop. It answers 403 to a foreign `Host` or `Origin`,
/// so that a page from elsewhere cannot reach it through the user's browser.
class Server {
 public:
  /// Listens at once, or throws a std::runtime_error whose text is meant for the user.
  Server(boost::asio::io_context& io, ServerOptions options, Handler handler);
  /// Closes every connection.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] std::uint16_t port() const;
  /// Such as "http://127.0.0.1:15672". It names loopback if the server listens on every address.
  [[nodiscard]] std::string url() const;

 private:
  class Listener;
  class Connection;
  std::shared_ptr<Listener> listener_;
};

}  // namespace brokersim::http
