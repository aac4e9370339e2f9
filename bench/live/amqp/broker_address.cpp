#include "bench/live/amqp/broker_address.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "bench/live/amqp/library.hpp"

namespace brokersim::live {
namespace {

void require_file(const char* option, const std::string& path) {
  if (std::filesystem::is_regular_file(path)) return;
  throw InputError(origin_named(option), "there is no file " + path, "name a PEM file");
}

/// The library would take localhost for a missing host.
bool names_a_host(std::string_view url) {
  std::string_view authority = url.substr(url.find("://") + 3);
  authority = authority.substr(0, authority.find('/'));
  authority.remove_prefix(authority.rfind('@') + 1);
  return !authority.empty() && !authority.starts_with(':') && !authority.starts_with("%00");
}

}  // namespace

BrokerAddress::BrokerAddress(const Target& given) : target(given) {
  std::string parts = given.url;
  amqp_connection_info parsed{};
  if (amqp_parse_url(parts.data(), &parsed) != AMQP_STATUS_OK || !names_a_host(given.url)) {
    throw InputError(origin_named("--url"), "this is not the URL of a broker",
                     "give the scheme (amqp or amqps) and the host, with no query, and "
                     "percent-encode any of @ : / ? # % in the password or the virtual host");
  }
  host = parsed.host;
  port = parsed.port;
  user = parsed.user;
  password = parsed.password;
  vhost = *parsed.vhost == '\0' ? "/" : parsed.vhost;
  uses_tls = parsed.ssl != 0;

  if (uses_tls) require_file("--ca-file", given.ca_file);
  if (given.cert_file.empty()) return;
  if (!uses_tls) {
    throw InputError(origin_named("--cert-file"), "the URL does not ask for TLS",
                     "begin it with amqps");
  }
  require_file("--cert-file", given.cert_file);
  require_file("--key-file", given.key_file);
}

std::string BrokerAddress::place() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

void check_target(const Target& target) { static_cast<void>(BrokerAddress(target)); }

}  // namespace brokersim::live
