#pragma once

#include <string>

#include "bench/live/live.hpp"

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
  std::string user;
  std::string password;
  std::string vhost;
  bool uses_tls = false;
};

}  // namespace brokersim::live
