#pragma once

#include <boost/asio/ip/tcp.hpp>

namespace brokersim::http {

/// A socket that listens on "::" sees an IPv4 address as ::ffff:127.0.0.1, and this undoes that.
inline boost::asio::ip::address plain_address(const boost::asio::ip::tcp::endpoint& end) {
  auto address = end.address();
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return make_address_v4(boost::asio::ip::v4_mapped, address.to_v6());
}

}  // namespace brokersim::http
