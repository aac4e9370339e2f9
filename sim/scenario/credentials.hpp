#pragma once

#include <string>
#include <string_view>

#include "sim/input/yaml_node.hpp"

// Credentials are dropped as input is read, so that no later code can leak them. People do not
// escape passwords, which may hold any character, so a URL's login is all that stands before its
// last `@`.

namespace brokersim {

/// Only its scheme, host, port, virtual host, `heartbeat` and `connection_timeout`.
std::string bare_uri(std::string_view uri);

// These leave the bare URIs of shovels and upstreams. Any other URI is a header or an argument,
// which the broker may compare, so it stays whole.

/// In the settings of a shovel or an upstream.
void drop_relay_credentials(YamlNode& settings);
/// In a scenario's own sections, and in the values that its variants and the like give them.
void drop_scenario_credentials(YamlNode& root);
/// In a command line's `PATH=VALUE`.
std::string without_relay_credentials(std::string_view assignment);

/// Whether it has a word such as `password` or `api_key` in it.
bool names_a_secret(std::string_view key);
/// For free text that is stored: without the login of a URL in it, or a query that names a secret.
std::string without_url_secrets(std::string text);
/// For an error message, which may quote a URL that was given in the wrong place.
std::string with_logins_hidden(std::string_view text);

}  // namespace brokersim
