#pragma once

#include <cstddef>
#include <string_view>

namespace brokersim {

/// Whatever walks a JSON value does so by recursion, so its depth is checked before it is parsed.
inline bool json_nests_deeper_than(int limit, std::string_view text) {
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > limit) return true;
  }
  return false;
}

}  // namespace brokersim
