#pragma once

#include <memory>
#include <string>

#include "bench/live/live.hpp"

namespace boost::asio::ssl {
class context;
}

namespace brokersim::live {

/// A target, with its URL taken apart.
struct BrokerAddress {
  /// Throws InputError, which never quotes the URL.
  explicit BrokerAddress(const Target& given);

  /// "host:port", for messages.
  [[nodiscard]] std::string place() const;

  Target target;
  std::string host;
  int port = 0;
  std::string user = "guest";
  std::string password = "guest";
  std::string vhost;
  /// Null unless the URL asks for TLS.
  std::shared_ptr<boost::asio::ssl::context> tls;
};

}  // namespace brokersim::live
