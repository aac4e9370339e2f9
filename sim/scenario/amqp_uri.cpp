#include "sim/scenario/amqp_uri.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "sim/input/scalars.hpp"
#include "sim/input/take_until.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/credentials.hpp"

namespace brokersim {
namespace {

constexpr const char* kUriForm = "write it like amqp://HOST/VHOST, or amqp:// for this broker";

std::string unescaped(std::string_view text, const YamlNode& node) {
  std::string plain(take_until(text, "%"));
  while (!text.empty()) {
    std::uint8_t byte = 0;
    const std::string_view digits = text.substr(0, 2);
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    if (end - digits.data() != 2) {
      throw node.error("has a % that two hexadecimal digits do not follow", "write %25 for a %");
    }
    text.remove_prefix(2);
    plain += static_cast<char>(byte);
    plain += take_until(text, "%");
  }
  if (find_invalid_utf8(plain) != std::string::npos) {
    throw node.error("has a virtual host that is not UTF-8", "check its escapes");
  }
  return plain;
}

std::int64_t number_in_uri(std::string_view text, const char* what, std::int64_t most,
                           const YamlNode& node) {
  const auto number = parse_integer(text);
  if (number && *number >= 0 && *number <= most) return *number;
  throw node.error(
      std::string("has a ") + what + " that is no whole number up to " + std::to_string(most),
      kUriForm);
}

AmqpUri as_uri(const YamlNode& node) {
  constexpr Duration kBrokersHeartbeat = kMinute;
  const std::string text = bare_uri(as_text(node));
  std::string_view query = text;
  if (!query.starts_with("amqp://") && !query.starts_with("amqps://")) {
    throw node.error("does not begin with amqp:// or amqps://", kUriForm);
  }
  take_until(query, "://");
  std::string_view path = take_until(query, "?");
  AmqpUri uri{.host = lower_case(take_until(path, "/")), .origin = node.origin};
  if (path.find('/') != std::string_view::npos) {
    throw node.error("has a / in its virtual host", "write it as %2F");
  }
  if (!path.empty()) uri.vhost = unescaped(path, node);
  const std::size_t colon = uri.host.rfind(':');
  if (colon != std::string::npos && !uri.host.ends_with(']')) {
    const std::int64_t port = number_in_uri(uri.host.substr(colon + 1), "port", 65'535, node);
    if (colon == 0) throw node.error("has a port but no host", kUriForm);
    if (port == 5672 || port == 5671) uri.host.erase(colon);
  }
  while (!query.empty()) {
    std::string_view value = take_until(query, "&");
    if (take_until(value, "=") == "heartbeat") {
      const Duration asked = number_in_uri(value, "heartbeat", 65'535, node) * kSecond;
      uri.heartbeat = asked == 0 ? kBrokersHeartbeat : std::min(asked, kBrokersHeartbeat);
    } else if (value == "infinity") {
      uri.connect_timeout = kNever;
    } else {
      uri.connect_timeout =
          number_in_uri(value, "connection_timeout", kDay / kMillisecond, node) * kMillisecond;
    }
  }
  return uri;
}

}  // namespace

std::vector<AmqpUri> as_uris(const YamlNode& node) {
  if (!node.is_list()) return {as_uri(node)};
  if (node.children.empty()) throw node.error("is empty", kUriForm);
  std::vector<AmqpUri> uris;
  uris.reserve(node.children.size());
  for (const YamlNode& item : node.children) {
    uris.push_back(as_uri(item));
    if (uris.back().vhost.value_or("/") == uris.front().vhost.value_or("/")) continue;
    throw item.error("these URIs lead to different virtual hosts, which is not simulated",
                     "give each the same one");
  }
  return uris;
}

}  // namespace brokersim
