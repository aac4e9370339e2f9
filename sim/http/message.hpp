#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace brokersim::http {

/// Names and values, in the order they were written.
using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  /// A HEAD arrives as "GET", and the server leaves out the response's body.
  std::string method;
  /// Decoded, so "/api/queues/%2F/" is {"api", "queues", "/"}, and "/" is empty.
  std::vector<std::string> path;
  /// Decoded.
  Fields query;
  /// Names are in lower case.
  Fields headers;
  std::string body;
  std::string peer_address;
  bool is_from_loopback = false;

  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
  [[nodiscard]] std::optional<std::string_view> header(std::string_view lower_case_name) const;
};

struct Response {
  unsigned status = 200;
  std::string content_type;
  std::string body;
  /// Besides those that the server adds to all, which forbid caching, sniffing and framing.
  Fields headers;
};

/// Call it once, at once or later. It does nothing if the client or the server has gone. If it is
/// dropped without a call, the connection closes.
using Respond = std::function<void(Response)>;
/// The request lives until the response is given. An exception becomes a 500.
using Handler = std::function<void(const Request&, Respond)>;

Response json_response(std::string json_text, unsigned status = 200);
Response text_response(std::string text, unsigned status = 200);

/// Fills the path and the query from a request line's target. False if it is malformed.
bool read_target(std::string_view target, Request& request);
/// Escapes all but letters, digits and "-._~".
std::string percent_encoded(std::string_view text);
std::optional<std::string> percent_decoded(std::string_view text);

std::string base64_encoded(std::string_view bytes);
std::optional<std::string> base64_decoded(std::string_view text);

struct Credentials {
  std::string user;
  std::string password;
};
/// From the header "Authorization: Basic ...".
std::optional<Credentials> basic_credentials(const Request& request);

}  // namespace brokersim::http
