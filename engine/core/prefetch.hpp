#pragma once

#include <cstddef>

namespace brokersim {

inline constexpr std::ptrdiff_t kCacheLine = 64;

/// Asks the processor for up to eight cache lines, from `first` towards `last`, which are parts of
/// one object. With a fixed bound, the compiler leaves no loop.
template <typename First, typename Last>
[[gnu::always_inline]] inline void prefetch_lines(const First& first, const Last& last) {
  const auto* bytes = reinterpret_cast<const char*>(&first);
  const std::ptrdiff_t size =
      reinterpret_cast<const char*>(&last) - bytes + std::ptrdiff_t{sizeof(Last)};
#pragma GCC unroll 8
  for (std::ptrdiff_t line = 0; line < 8; ++line) {
    if (line * kCacheLine < size) __builtin_prefetch(bytes + line * kCacheLine);
  }
  // GCC drops calls of a function that does nothing but prefetch.
  asm volatile("");
}

/// Asks for the memory from `first` through `last`, which are parts of one small object.
template <typename First, typename Last>
[[gnu::always_inline]] inline void prefetch(const First& first, const Last& last) {
  prefetch_lines(first, last);
  __builtin_prefetch(reinterpret_cast<const char*>(&last) + sizeof(Last) - 1);
}

template <typename T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  prefetch(object, object);
}

/// The same from the start of an object that is aligned to a cache line, for one request less.
template <typename Object, typename Last>
[[gnu::always_inline]] inline void prefetch_front(const Object& object, const Last& last) {
  static_assert(alignof(Object) == kCacheLine);
  prefetch_lines(object, last);
}

}  // namespace brokersim
