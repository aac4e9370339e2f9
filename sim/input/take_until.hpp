#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace brokersim {

/// Removes the start of the text, up to and with the separator, and gives what was before that.
inline std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::size_t end = std::min(text.find(separator), text.size());
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + separator.size(), text.size()));
  return taken;
}

}  // namespace brokersim
