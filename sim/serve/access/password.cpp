#include "sim/serve/access/password.hpp"

#include <md5.h>
#include <sha2.h>

#include <array>
#include <random>

namespace brokersim::serve {
namespace {

constexpr std::size_t kSaltBytes = 4;

template <typename Context>
std::string digest_by(void (*begin)(Context*), void (*add)(Context*, const std::uint8_t*, size_t),
                      void (*finish)(std::uint8_t*, Context*), std::size_t size,
                      std::string_view text) {
  Context context;
  std::string digest(size, '\0');
  begin(&context);
  add(&context, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  finish(reinterpret_cast<std::uint8_t*>(digest.data()), &context);
  return digest;
}

std::string salted_hash(Hashing hashing, const std::string& salt, std::string_view password) {
  const std::string text = salt + std::string(password);
  switch (hashing) {
    case Hashing::md5:
      return salt + digest_by(MD5Init, MD5Update, MD5Final, MD5_DIGEST_LENGTH, text);
    case Hashing::sha512:
      return salt + digest_by(SHA512Init, SHA512Update, SHA512Final, SHA512_DIGEST_LENGTH, text);
    case Hashing::sha256: break;
  }
  return salt + digest_by(SHA256Init, SHA256Update, SHA256Final, SHA256_DIGEST_LENGTH, text);
}

}  // namespace

std::string_view name_of(Hashing hashing) {
  constexpr std::array kNames{"rabbit_password_hashing_sha256", "rabbit_password_hashing_sha512",
                              "rabbit_password_hashing_md5"};
  return kNames[static_cast<std::size_t>(hashing)];
}

std::optional<Hashing> hashing_named(std::string_view name) {
  for (const Hashing hashing : {Hashing::sha256, Hashing::sha512, Hashing::md5}) {
    if (name_of(hashing) == name) return hashing;
  }
  return std::nullopt;
}

PasswordHash PasswordHash::of(std::string_view password, Hashing hashing) {
  std::random_device random;
  std::string salt(kSaltBytes, '\0');
  for (char& byte : salt) byte = static_cast<char>(random());
  return {hashing, salted_hash(hashing, salt, password)};
}

PasswordHash PasswordHash::from_bytes(std::string bytes) {
  Hashing hashing = Hashing::sha256;
  if (bytes.size() == kSaltBytes + MD5_DIGEST_LENGTH) hashing = Hashing::md5;
  if (bytes.size() == kSaltBytes + SHA512_DIGEST_LENGTH) hashing = Hashing::sha512;
  return {hashing, std::move(bytes)};
}

bool PasswordHash::matches(std::string_view password) const {
  return !password.empty() && bytes == salted_hash(hashing, bytes.substr(0, kSaltBytes), password);
}

}  // namespace brokersim::serve
