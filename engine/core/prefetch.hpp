#pragma once

#include <cstddef>

namespace brokersim {

inline constexpr std::ptrdiff_t kCacheLine = 64;

/// Asks the processor for the memory from `first` through `last`, which are parts of one object.
template <typename First, typename Last>
[[gnu::always_inline]] inline void prefetch(const First& first, const Last& last) {
  const auto* bytes = reinterpret_cast<const char*>(&first);
  const std::ptrdiff_t size = reinterpret_cast<const char*>(&last + 1) - bytes;
#pragma GCC unroll 16
  for (std::ptrdiff_t offset = 0; offset < size; offset += kCacheLine) {
    __builtin_prefetch(bytes + offset);
  }
  __builtin_prefetch(bytes + size - 1);
  // GCC drops calls of a function that does nothing but prefetch.
  asm volatile("");
}

template <typename T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  prefetch(object, object);
}

/// The same from the start of an object that is aligned to a cache line, for one request less.
template <typename Object, typename Last>
[[gnu::always_inline]] inline void prefetch_front(const Object& object, const Last& last) {
  static_assert(alignof(Object) == kCacheLine);
  const auto* bytes = reinterpret_cast<const char*>(&object);
  const std::ptrdiff_t size = reinterpret_cast<const char*>(&last + 1) - bytes;
#pragma GCC unroll 16
  for (std::ptrdiff_t offset = 0; offset < size; offset += kCacheLine) {
    __builtin_prefetch(bytes + offset);
  }
  asm volatile("");
}

}  // namespace brokersim
