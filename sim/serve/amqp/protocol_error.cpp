#include "sim/serve/amqp/protocol_error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/refusals.hpp"

namespace brokersim::serve {
namespace {

std::string as_numbers(std::string_view bytes) {
  const std::vector<std::uint8_t> numbers(bytes.begin(), bytes.end());
  return fmt::format("<<{}>>", fmt::join(numbers, ","));
}

std::string describe_frame(const wire::Frame& frame) {
  const std::string start(frame.payload.substr(0, 16));
  // A client may not be able to read a reply text that is not UTF-8.
  const bool is_ascii = std::ranges::all_of(start, [](unsigned char byte) { return byte < 128; });
  return fmt::format("type {}, {} octets = {}", static_cast<int>(frame.type),
                     frame.payload.size() <= 16 ? "all" : "first 16",
                     is_ascii ? engine::erlang_term_of({start}) : as_numbers(start));
}

}  // namespace

ProtocolError::ProtocolError(engine::ReplyCode code, std::string text, wire::MethodId culprit)
    : why{code, engine::Closes::connection, std::move(text)}, method(culprit) {}

ProtocolError frame_error(const wire::Frame& frame, std::string_view cause) {
  return {engine::ReplyCode::frame_error, fmt::format("{}: {}", describe_frame(frame), cause)};
}

ProtocolError unexpected_frame(const wire::Frame& frame) {
  return {engine::ReplyCode::unexpected_frame, describe_frame(frame)};
}

ProtocolError undecodable(const wire::Frame& frame, const wire::Malformed& error) {
  constexpr auto kCode = engine::ReplyCode::frame_error;
  switch (error.cause) {
    case wire::Malformed::Cause::not_utf8: return {kCode, error.what()};
    case wire::Malformed::Cause::over_limit: return {kCode, error.what(), frame.method_id()};
    case wire::Malformed::Cause::syntax: break;
  }
  return {kCode, "cannot decode " + as_numbers(frame.fields().substr(0, 255)), frame.method_id()};
}

std::string_view advice_after(const engine::Refusal& why) {
  const bool lacks_plugin = why.reply_text == "unknown exchange type 'x-delayed-message'";
  return lacks_plugin ? "; start brokersim serve with --delay-plugin" : "";
}

void send_close(wire::Output& output, std::uint16_t channel, const engine::Refusal& why,
                wire::MethodId culprit) {
  if (is_crash(why)) culprit = 0;
  const auto code = static_cast<std::uint16_t>(why.code);
  const std::string text = reply_text_of(why).append(advice_after(why));
  const auto class_id = static_cast<std::uint16_t>(culprit >> 16);
  const auto method_id = static_cast<std::uint16_t>(culprit);
  if (channel == 0) {
    output.method(0, wire::ConnectionClose{code, text, class_id, method_id});
  } else {
    output.method(channel, wire::ChannelClose{code, text, class_id, method_id});
  }
}

}  // namespace brokersim::serve
