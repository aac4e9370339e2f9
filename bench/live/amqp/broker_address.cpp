#include "bench/live/amqp/broker_address.hpp"

#include <fmt/format.h>

#include <boost/asio/ssl/context.hpp>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "sim/http/message.hpp"

namespace brokersim::live {
namespace {

void require_file(const char* option, const std::string& path) {
  if (std::filesystem::is_regular_file(path)) return;
  throw InputError(origin_named(option), "there is no file " + path, "name a PEM file");
}

[[noreturn]] void refuse_url() {
  throw InputError(origin_named("--url"), "this is not the URL of a broker",
                   "give the scheme (amqp or amqps) and the host, with no query, and "
                   "percent-encode any of @ : / ? # % in the password or the virtual host");
}

/// Cuts the text at the separator, and gives what followed it.
std::optional<std::string_view> cut_at(std::string_view& text, std::size_t separator) {
  if (separator == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(separator + 1);
  text = text.substr(0, separator);
  return rest;
}

std::string url_part(std::string_view text) {
  const auto decoded = http::percent_decoded(text);
  if (!decoded || text.find_first_of("@/?#") != std::string_view::npos ||
      decoded->find('\0') != std::string::npos) {
    refuse_url();
  }
  return *decoded;
}

std::shared_ptr<boost::asio::ssl::context> tls_for(const Target& target) {
  namespace ssl = boost::asio::ssl;
  auto tls = std::make_shared<ssl::context>(ssl::context::tls_client);
  tls->set_verify_mode(ssl::verify_peer);
  boost::system::error_code error;
  require_file("--ca-file", target.ca_file);
  if (tls->load_verify_file(target.ca_file, error)) {
    throw InputError(origin_named("--ca-file"), target.ca_file + " holds no certificate",
                     "name a PEM file");
  }
  if (target.cert_file.empty()) return tls;
  require_file("--cert-file", target.cert_file);
  require_file("--key-file", target.key_file);
  if (tls->use_certificate_chain_file(target.cert_file, error) ||
      tls->use_private_key_file(target.key_file, ssl::context::pem, error)) {
    throw InputError(origin_named("--cert-file"), "this is not a certificate with that key",
                     "name two PEM files that belong together");
  }
  return tls;
}

}  // namespace

BrokerAddress::BrokerAddress(const Target& given) : target(given) {
  const bool uses_tls = given.url.starts_with("amqps://");
  if (!uses_tls && !given.url.starts_with("amqp://")) refuse_url();
  std::string_view rest = std::string_view(given.url).substr(given.url.find('/') + 2);
  vhost = url_part(cut_at(rest, rest.find('/')).value_or(""));
  if (vhost.empty()) vhost = "/";
  if (const auto after_login = cut_at(rest, rest.find('@'))) {
    if (const auto secret = cut_at(rest, rest.find(':'))) password = url_part(*secret);
    user = url_part(rest);
    rest = *after_login;
  }
  const bool is_ipv6 = rest.starts_with('[');
  const std::string_view digits = cut_at(rest, rest.find(':', is_ipv6 ? rest.find(']') : 0))
                                      .value_or(uses_tls ? "5671" : "5672");
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || is_ipv6 != rest.ends_with(']')) refuse_url();
  port = number;
  host = url_part(is_ipv6 ? rest.substr(1, rest.size() - 2) : rest);
  if (host.empty()) refuse_url();

  if (uses_tls) {
    tls = tls_for(given);
  } else if (!given.cert_file.empty()) {
    throw InputError(origin_named("--cert-file"), "the URL does not ask for TLS",
                     "begin it with amqps");
  }
}

std::string BrokerAddress::place() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

void check_target(const Target& target) { static_cast<void>(BrokerAddress(target)); }

}  // namespace brokersim::live
