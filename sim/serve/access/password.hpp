#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace brokersim::serve {

enum class Hashing : std::uint8_t { sha256, sha512, md5 };

/// Such as "rabbit_password_hashing_sha256".
std::string_view name_of(Hashing hashing);
std::optional<Hashing> hashing_named(std::string_view name);

/// A password as RabbitMQ stores it.
struct PasswordHash {
  Hashing hashing = Hashing::sha256;
  /// Four bytes of salt, then the digest of the salt and the password. If empty, none matches.
  std::string bytes;

  /// With a new random salt.
  static PasswordHash of(std::string_view password, Hashing hashing = Hashing::sha256);
  /// Old exports do not name the hashing, but the length tells it.
  static PasswordHash from_bytes(std::string bytes);
  [[nodiscard]] bool matches(std::string_view password) const;
};

}  // namespace brokersim::serve
