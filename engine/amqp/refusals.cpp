#include "engine/amqp/refusals.hpp"

#include <cstddef>

#include "engine/amqp/erlang_terms.hpp"

namespace brokersim::engine {

const char* name_of(ReplyCode code) {
  switch (code) {
    case ReplyCode::connection_forced: return "CONNECTION_FORCED";
    case ReplyCode::bad_request: return "BAD_REQUEST";
    case ReplyCode::access_refused: return "ACCESS_REFUSED";
    case ReplyCode::not_found: return "NOT_FOUND";
    case ReplyCode::resource_locked: return "RESOURCE_LOCKED";
    case ReplyCode::precondition_failed: return "PRECONDITION_FAILED";
    case ReplyCode::frame_error: return "FRAME_ERROR";
    case ReplyCode::command_invalid: return "COMMAND_INVALID";
    case ReplyCode::channel_error: return "CHANNEL_ERROR";
    case ReplyCode::unexpected_frame: return "UNEXPECTED_FRAME";
    case ReplyCode::resource_error: return "RESOURCE_ERROR";
    case ReplyCode::not_allowed: return "NOT_ALLOWED";
    case ReplyCode::not_implemented: return "NOT_IMPLEMENTED";
    case ReplyCode::internal_error: break;
  }
  return "INTERNAL_ERROR";
}

std::string reply_text_of(const Refusal& refusal) {
  constexpr std::size_t kMostBytes = 255;
  constexpr std::string_view kDots = "...";
  std::string text(name_of(refusal.code));
  if (!is_crash(refusal)) text += " - " + refusal.reply_text.value_or(refusal.text);
  if (text.size() <= kMostBytes) return text;
  // The cut must not split a character of UTF-8.
  std::size_t end = kMostBytes - kDots.size();
  while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end).append(kDots);
}

std::string Resource::in_full() const {
  return fmt::format("{} '{}' in vhost '{}'", kind, name, vhost);
}

Refusal not_found(const Resource& resource) {
  return refuse(ReplyCode::not_found, on_wire("no {}", resource.in_full()), "there is no {} '{}'",
                resource.kind, resource.name);
}

Refusal reserved_name(const Resource& resource) {
  return refuse(
      ReplyCode::access_refused,
      on_wire("{} name '{}' contains reserved prefix 'amq.*'", resource.kind, resource.name),
      "{} '{}': the prefix amq. is reserved", resource.kind, resource.name);
}

ReplyText invalid_argument(std::string_view key, const Resource& queue, std::string_view reason) {
  return on_wire("invalid arg '{}' for {}: {}", key, queue.in_full(), reason);
}

ReplyText foreign_argument(std::string_view key, const Resource& queue, std::string_view type) {
  return on_wire("invalid arg '{}' for {} of queue type rabbit_{}_queue", key, queue.in_full(),
                 type);
}

ReplyText invalid_exchange_name(std::string_view key, const Resource& resource,
                                const Field& value) {
  return on_wire("invalid type '{}' for arg '{}' in {}", erlang_type_of(value), key,
                 resource.in_full());
}

}  // namespace brokersim::engine
