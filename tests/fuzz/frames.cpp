// The input is a method, and also the properties of a message.

#include "sim/wire/frames.hpp"

#include <string>

#include "sim/wire/properties.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

using namespace brokersim;

/// Nothing if it is no method. Reserved fields and unused bits are lost.
std::string method_again(std::string_view payload) {
  std::string bytes;
  wire::Reader in(payload);
  const wire::MethodId id = in.long_number();
  wire::visit_method(id, in.rest(), [&](const auto& method) { put_method(bytes, 1, method); });
  return bytes.empty() ? "" : std::string(wire::peek_frame(bytes)->payload);
}

std::string properties_again(std::string_view bytes) {
  return wire::encode_properties(wire::decode_properties(bytes));
}

}  // namespace

void brokersim::fuzz::try_input(std::string_view text) {
  for (const auto again : {method_again, properties_again}) {
    std::string clean;
    try {
      clean = again(text);
    } catch (const wire::Malformed&) {
      continue;
    }
    if (clean.empty()) continue;
    require(clean.size() <= text.size(), "encoding adds nothing");
    require(again(clean) == clean, "what was encoded is decoded as it was");
  }
}
