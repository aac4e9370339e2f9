#include "sim/scenario/credentials.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/input/take_until.hpp"
#include "sim/input/text.hpp"

namespace brokersim {
namespace {

constexpr std::string_view kSchemeEnd = "://";

/// The `@` that ends the login: the last one, unless that is in the query's own password.
std::size_t end_of_login(std::string_view url) {
  const std::size_t secret = url.find("password=");
  return url.rfind('@', url.find('?') < secret ? secret : std::string_view::npos);
}

/// A header, or an id such as `missouri`, also ends in `uri`. What is under it must stay whole.
bool may_hold_credentials(std::string_view text) {
  const std::size_t at = text.rfind('@');
  return (at != std::string_view::npos && text.find(':') < at) || text.starts_with("amqp:") ||
         text.starts_with("amqps:") || text.find("password=") != std::string_view::npos;
}

/// A variant's path may go on into a list of URIs, as in `src-uri.0`.
bool names_uri(std::string_view key) {
  return key.ends_with("uri") || key.find("uri.") != std::string_view::npos;
}

/// Whether a section's name or a path may lead to a shovel or an upstream. It is loose, because a
/// misspelt path must not keep its password.
bool mentions_relays(std::string_view path) {
  return path.starts_with('*') ||
         std::ranges::any_of(
             std::array{"shovel", "upstream", "federation", "src-uri", "dest-uri"},
             [&](const char* word) { return path.find(word) != std::string_view::npos; });
}

void make_uris_bare(YamlNode& node, bool is_uri) {
  is_uri = is_uri || names_uri(node.key);
  if (is_uri && node.is_scalar() && may_hold_credentials(node.text))
    node.text = bare_uri(node.text);
  for (YamlNode& child : node.children) make_uris_bare(child, is_uri);
}

/// A framework's settings are often pasted whole, with the broker's URL and its password.
void drop_framework_secrets(YamlNode& node) {
  const std::string setting = node.key.substr(node.key.rfind('.') + 1);
  if (node.is_scalar())
    node.text = names_a_secret(setting) ? "omitted" : without_url_secrets(node.text);
  for (YamlNode& child : node.children) drop_framework_secrets(child);
}

/// Each section that changes a scenario has its paths at a depth of its own.
void drop_from_changes(YamlNode& node) {
  if (mentions_relays(node.key)) return drop_relay_credentials(node);
  if (node.key == "framework" || node.key.find(".framework") != std::string::npos)
    return drop_framework_secrets(node);
  for (YamlNode& child : node.children) drop_from_changes(child);
}

}  // namespace

std::string bare_uri(std::string_view uri) {
  std::string bare;
  if (uri.find(kSchemeEnd) < uri.find('@')) bare = std::string(take_until(uri, kSchemeEnd)) + "://";
  if (const std::size_t at = end_of_login(uri); at != std::string_view::npos)
    uri.remove_prefix(at + 1);
  bare += take_until(uri, "?");
  char joint = '?';
  while (!uri.empty()) {
    const std::string_view pair = take_until(uri, "&");
    if (!pair.starts_with("heartbeat=") && !pair.starts_with("connection_timeout=")) continue;
    bare += std::exchange(joint, '&');
    bare += pair;
  }
  return bare;
}

void drop_relay_credentials(YamlNode& settings) { make_uris_bare(settings, false); }

void drop_scenario_credentials(YamlNode& root) {
  constexpr std::array kChanges{"variants", "sweep", "ranges", "timeline"};
  for (YamlNode& section : root.children) {
    if (mentions_relays(section.key)) drop_relay_credentials(section);
    if (std::ranges::count(kChanges, section.key) > 0) drop_from_changes(section);
  }
}

std::string without_relay_credentials(std::string_view assignment) {
  if (!mentions_relays(assignment) || assignment.find("uri") == std::string_view::npos)
    return std::string(assignment);
  if (const std::size_t key = assignment.find("uri=");
      key != std::string_view::npos && assignment.find(kSchemeEnd) == std::string_view::npos) {
    if (!may_hold_credentials(assignment.substr(key + 4))) return std::string(assignment);
    return std::string(assignment.substr(0, key + 4)) + bare_uri(assignment.substr(key + 4));
  }
  const auto next_uri = [&](std::size_t from) {
    return std::min(assignment.find(kSchemeEnd, from), assignment.size());
  };
  std::string clean(assignment.substr(0, next_uri(0)));
  for (std::size_t begin = next_uri(0); begin < assignment.size();) {
    const std::size_t next = next_uri(begin + 1);
    const std::string_view part = assignment.substr(begin, next - begin);
    // In a list or a map, the URI ends at the first punctuation after its user and password.
    const std::size_t at = part.substr(0, part.find(": ")).rfind('@');
    const std::size_t end =
        std::min(part.find_first_of(",}\"' ", at != std::string_view::npos ? at : 0), part.size());
    const bool closes_list =
        part[end - 1] == ']' && part.substr(0, end).find('[') == std::string_view::npos;
    const std::size_t length = closes_list ? end - 1 : end;
    clean += bare_uri(part.substr(0, length));
    clean += part.substr(length);
    begin = next;
  }
  return clean;
}

bool names_a_secret(std::string_view key) {
  const std::string word = lower_case(key);
  return std::ranges::any_of(
      std::array{"passw", "secret", "credential", "access_token", "access-token", "authorization",
                 "api_key", "api-key", "apikey"},
      [&](std::string_view part) { return word.find(part) != std::string::npos; });
}

std::string without_url_secrets(std::string text) {
  const std::size_t scheme_end = text.find(kSchemeEnd);
  if (scheme_end == std::string::npos) return text;
  const std::size_t login = scheme_end + kSchemeEnd.size();
  if (const std::size_t length = end_of_login(std::string_view(text).substr(login));
      length != std::string::npos) {
    text.replace(login, length, "redacted");
  }
  if (const std::size_t query = text.find('?', login);
      query != std::string::npos && names_a_secret(text.substr(query))) {
    text.erase(query);
  }
  return text;
}

std::string with_logins_hidden(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    // Nothing shows where a quoted URL ends, so its login runs to the line's last @.
    const std::size_t scheme = std::min(
        {line.find("amqp:/"), line.find("amqps:/"), line.find("http:/"), line.find("https:/")});
    const std::size_t at = line.rfind('@');
    if (at != std::string_view::npos && scheme < at) {
      safe.append(line.substr(0, line.find(':', scheme))).append("://***");
      line.remove_prefix(at);
    }
    safe.append(line);
  }
  return safe;
}

}  // namespace brokersim
