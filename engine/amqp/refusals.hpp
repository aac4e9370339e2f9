#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#include "engine/amqp/result.hpp"
#include "engine/amqp/table.hpp"

namespace brokersim::engine {

/// A refusal that closes what AMQP prescribes: the connection from code 500 on, else the channel.
template <typename... Arguments>
[[gnu::cold, gnu::noinline]] Refusal refuse(ReplyCode code, fmt::format_string<Arguments...> format,
                                            Arguments&&... arguments) {
  const bool hard = code >= ReplyCode::frame_error || code == ReplyCode::connection_forced;
  return {code, hard ? Closes::connection : Closes::channel,
          fmt::format(format, std::forward<Arguments>(arguments)...)};
}

/// See Refusal::reply_text.
struct ReplyText {
  std::string text;
};

template <typename... Arguments>
ReplyText on_wire(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return {fmt::format(format, std::forward<Arguments>(arguments)...)};
}

/// RabbitMQ's channel crashes, and takes the connection with it.
inline const ReplyText kCrash;

/// The same, with RabbitMQ's words for a client beside ours for a user.
template <typename... Arguments>
[[gnu::cold, gnu::noinline]] Refusal refuse(ReplyCode code, ReplyText reply,
                                            fmt::format_string<Arguments...> format,
                                            Arguments&&... arguments) {
  Refusal refusal = refuse(code, format, std::forward<Arguments>(arguments)...);
  refusal.reply_text = std::move(reply.text);
  return refusal;
}

/// A close for this refusal names no method.
inline bool is_crash(const Refusal& refusal) { return refusal.reply_text == kCrash.text; }

/// Such as "NOT_FOUND".
const char* name_of(ReplyCode code);

/// The reply-text of a close, such as "NOT_FOUND - no queue 'q' in vhost '/'". It fits a short
/// string.
std::string reply_text_of(const Refusal& refusal);

/// A queue or an exchange, as a refusal names it.
struct Resource {
  std::string_view kind;
  std::string_view name;
  std::string_view vhost;

  /// Such as "queue 'q' in vhost '/'".
  [[nodiscard]] std::string in_full() const;
};

Refusal not_found(const Resource& resource);
Refusal reserved_name(const Resource& resource);
/// The reply to an argument with a bad value.
ReplyText invalid_argument(std::string_view key, const Resource& queue, std::string_view reason);
/// The reply to an argument that is for other types of queue than that one, such as "quorum".
ReplyText foreign_argument(std::string_view key, const Resource& queue, std::string_view type);
/// The reply to an argument that should name an exchange, and is no string.
ReplyText invalid_exchange_name(std::string_view key, const Resource& resource, const Field& value);

/// For operators' commands, which come through no channel.
inline Refusal closing_nothing(Refusal refusal) {
  refusal.closes = Closes::nothing;
  return refusal;
}

}  // namespace brokersim::engine
