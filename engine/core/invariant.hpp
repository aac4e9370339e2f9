#pragma once

#include <stdexcept>
#include <string>

namespace brokersim {

[[noreturn, gnu::cold, gnu::noinline]] inline void broken_invariant(const char* rule) {
  throw std::logic_error(std::string("a bug in brokersim broke the rule that ") + rule);
}

/// Guards against our own bugs, in release builds too. Bad input never gets this far.
inline void invariant(bool holds, const char* rule) {
  if (!holds) [[unlikely]] {
    broken_invariant(rule);
  }
}

}  // namespace brokersim
