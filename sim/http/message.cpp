#include "sim/http/message.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <cctype>
#include <charconv>

namespace brokersim::http {
namespace {

namespace base64 = boost::beast::detail::base64;

std::optional<std::string_view> value_in(const Fields& fields, std::string_view name) {
  for (const auto& [key, value] : fields) {
    if (key == name) return value;
  }
  return std::nullopt;
}

/// Removes and returns what precedes the separator, or everything if there is none.
std::string_view take_until(char separator, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

}  // namespace

std::optional<std::string_view> Request::parameter(std::string_view name) const {
  return value_in(query, name);
}

std::optional<std::string_view> Request::header(std::string_view lower_case_name) const {
  return value_in(headers, lower_case_name);
}

Response json_response(std::string json_text, unsigned status) {
  return {.status = status, .content_type = "application/json", .body = std::move(json_text)};
}

Response text_response(std::string text, unsigned status) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

bool read_target(std::string_view target, Request& request) {
  if (!target.starts_with('/')) return false;
  for (std::string_view path = take_until('?', target).substr(1); !path.empty();) {
    auto segment = percent_decoded(take_until('/', path));
    if (!segment) return false;
    request.path.push_back(std::move(*segment));
  }
  std::string query(target);
  std::ranges::replace(query, '+', ' ');
  for (std::string_view rest = query; !rest.empty();) {
    std::string_view pair = take_until('&', rest);
    auto name = percent_decoded(take_until('=', pair));
    auto value = percent_decoded(pair);
    if (!name || !value) return false;
    request.query.emplace_back(std::move(*name), std::move(*value));
  }
  return true;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || letter == '-' || letter == '.' || letter == '_' ||
        letter == '~') {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i];
      continue;
    }
    if (text.size() - i < 3) return std::nullopt;
    unsigned char byte = 0;
    const char* digits = &text[i + 1];
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    decoded += static_cast<char>(byte);
    i += 2;
  }
  return decoded;
}

std::string base64_encoded(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::optional<std::string> base64_decoded(std::string_view text) {
  // Encoders that follow MIME break their lines.
  std::string digits(text);
  std::erase_if(digits, [](unsigned char letter) { return std::isspace(letter) != 0; });
  if (digits.size() % 4 != 0) return std::nullopt;
  std::string bytes(base64::decoded_size(digits.size()), '\0');
  const auto [written, read] = base64::decode(bytes.data(), digits.data(), digits.size());
  const std::string_view padding = std::string_view(digits).substr(read);
  if (!std::string_view("==").starts_with(padding)) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

std::optional<Credentials> basic_credentials(const Request& request) {
  std::string_view header = request.header("authorization").value_or("");
  const std::string scheme(take_until(' ', header));
  const auto pair = base64_decoded(header);
  if (strcasecmp(scheme.c_str(), "basic") != 0 || !pair) return std::nullopt;
  std::string_view password = *pair;
  const std::string_view user = take_until(':', password);
  return Credentials{.user = std::string(user), .password = std::string(password)};
}

}  // namespace brokersim::http
