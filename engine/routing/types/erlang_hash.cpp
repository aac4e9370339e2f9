#include "engine/routing/types/erlang_hash.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace brokersim::engine {
namespace {

constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;

// Each kind of term is salted with its own multiple of the golden ratio.
constexpr std::uint32_t kSmallIntegerSalt = kGoldenRatio;
constexpr std::uint32_t kEmptyListSalt = 2 * kGoldenRatio;
constexpr std::uint32_t kAtomSalt = 3 * kGoldenRatio;
constexpr std::uint32_t kTupleSalt = 9 * kGoldenRatio;
constexpr std::uint32_t kLargeNegativeSalt = 10 * kGoldenRatio;
constexpr std::uint32_t kLargePositiveSalt = 11 * kGoldenRatio;
constexpr std::uint32_t kFloatSalt = 12 * kGoldenRatio;
constexpr std::uint32_t kBinarySalt = 13 * kGoldenRatio;

using HashWords = std::array<std::uint32_t, 3>;

/// The mixing step of Bob Jenkins's lookup2.
void mix_words(HashWords& words) {
  constexpr std::array<HashWords, 3> kShifts = {{{13, 8, 13}, {12, 16, 5}, {3, 10, 15}}};
  auto& [a, b, c] = words;
  for (const auto& [first, second, third] : kShifts) {
    a = (a - b - c) ^ (c >> first);
    b = (b - c - a) ^ (a << second);
    c = (c - a - b) ^ (b >> third);
  }
}

/// Up to four bytes from `start` on, as a little-endian word.
std::uint32_t word_at(std::string_view bytes, std::size_t start) {
  std::uint32_t word = 0;
  for (std::size_t end = std::min(bytes.size(), start + 4); end > start; --end) {
    word = word << 8 | static_cast<unsigned char>(bytes[end - 1]);
  }
  return word;
}

/// Vigna's xorshift1024*, seeded as Erlang seeds it from three equal integers.
class Exs1024 {
 public:
  explicit Exs1024(std::int64_t seed) {
    constexpr std::uint64_t kMask = (1U << 21) - 1;
    const std::uint64_t base = (static_cast<std::uint64_t>(seed) & kMask) + 1;
    std::uint64_t bits = (base * 2097131 & kMask) << 43 | (base * 2097133 & kMask) << 22 |
                         (base * 2097143 & kMask) << 1 | 1;
    for (std::uint64_t& word : words_) {
      bits ^= bits >> 12;
      bits ^= bits << 25;
      bits ^= bits >> 27;
      word = bits * 2685821657736338717;
    }
    std::ranges::reverse(words_);
  }

  double uniform() {
    const std::uint64_t previous = words_[position_];
    position_ = (position_ + 1) % words_.size();
    std::uint64_t& word = words_[position_];
    word ^= word << 31;
    word ^= (word >> 11) ^ previous ^ (previous >> 30);
    return static_cast<double>(word * 1181783497276652981) * 0x1p-64;
  }

 private:
  std::array<std::uint64_t, 16> words_{};
  std::size_t position_ = 0;
};

}  // namespace

void ErlangHash::absorb(std::uint32_t kind, std::uint32_t first, std::uint32_t second) {
  HashWords words{kind + first, kind + second, state_};
  mix_words(words);
  state_ = words[2];
}

ErlangHash& ErlangHash::binary(std::string_view bytes) {
  state_ += kBinarySalt;
  if (bytes.empty()) return *this;
  HashWords words{kGoldenRatio, kGoldenRatio, state_};
  const auto length = static_cast<std::uint32_t>(bytes.size());
  for (bool is_last = false; !is_last;) {
    is_last = bytes.size() < sizeof(HashWords);
    words[0] += word_at(bytes, 0);
    words[1] += word_at(bytes, 4);
    words[2] += is_last ? (word_at(bytes, 8) << 8) + length : word_at(bytes, 8);
    mix_words(words);
    bytes.remove_prefix(std::min(bytes.size(), sizeof(HashWords)));
  }
  state_ = words[2];
  return *this;
}

ErlangHash& ErlangHash::atom(std::string_view name) {
  // The atom table uses Weinberger's hash.
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<unsigned char>(letter);
    const std::uint32_t top = hash & 0xf0000000;
    hash ^= top ^ (top >> 24);
  }
  if (state_ == 0) {
    state_ = hash;
  } else {
    absorb(kAtomSalt, hash);
  }
  return *this;
}

ErlangHash& ErlangHash::integer(std::int64_t number) {
  constexpr std::int64_t kSmallLimit = 1 << 27;
  const auto bits = static_cast<std::uint64_t>(number);
  const std::uint64_t magnitude = number < 0 ? 0 - bits : bits;
  if (number < -kSmallLimit || number >= kSmallLimit) {
    absorb(number < 0 ? kLargeNegativeSalt : kLargePositiveSalt,
           static_cast<std::uint32_t>(magnitude), static_cast<std::uint32_t>(magnitude >> 32));
    return *this;
  }
  if (number < 0) absorb(kSmallIntegerSalt, static_cast<std::uint32_t>(magnitude));
  absorb(kSmallIntegerSalt, static_cast<std::uint32_t>(bits));
  return *this;
}

ErlangHash& ErlangHash::floating(double number) {
  // Both zeros have the same hash.
  const std::uint64_t bits = number == 0 ? 0 : std::bit_cast<std::uint64_t>(number);
  absorb(kFloatSalt, static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits));
  return *this;
}

ErlangHash& ErlangHash::tuple(std::uint32_t size) {
  absorb(kTupleSalt, size);
  return *this;
}

ErlangHash& ErlangHash::end_of_list() {
  absorb(kEmptyListSalt, 2);
  return *this;
}

std::uint64_t jump_hash(std::int64_t seed, std::uint64_t bucket_count) {
  Exs1024 random(seed);
  std::uint64_t bucket = 0;
  while (true) {
    const double next = static_cast<double>(bucket + 1) / random.uniform();
    if (next >= static_cast<double>(bucket_count)) return bucket;
    bucket = static_cast<std::uint64_t>(next);
  }
}

}  // namespace brokersim::engine
