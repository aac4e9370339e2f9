#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace brokersim::engine {

enum class ReplyCode : std::uint16_t {
  connection_forced = 320,
  bad_request = 400,
  access_refused = 403,
  not_found = 404,
  resource_locked = 405,
  precondition_failed = 406,
  frame_error = 501,
  command_invalid = 503,
  channel_error = 504,
  unexpected_frame = 505,
  resource_error = 506,
  not_allowed = 530,
  not_implemented = 540,
  internal_error = 541,
};

enum class Closes : std::uint8_t { nothing, channel, connection };

struct Refusal {
  ReplyCode code = ReplyCode::internal_error;
  Closes closes = Closes::nothing;
  /// Why, in words for a user.
  std::string text;
  /// What RabbitMQ says after the code's name. It is empty where a channel of RabbitMQ crashes and
  /// says nothing more, and unset where it is `text`.
  std::optional<std::string>
      reply_text{};  // NOLINT(readability-redundant-member-init): it may be left out
};

/// Success, or the broker's refusal. Success costs one null pointer.
class Status {
 public:
  Status() = default;
  Status(Refusal refusal) : refusal_(std::make_unique<Refusal>(std::move(refusal))) {}

  [[nodiscard]] bool ok() const { return refusal_ == nullptr; }
  [[nodiscard]] const Refusal& refusal() const { return *refusal_; }

 private:
  std::unique_ptr<Refusal> refusal_;
};

/// A reply, or the broker's refusal.
template <typename T>
class Result : public Status {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Refusal refusal) : Status(std::move(refusal)) {}

  /// Throws std::logic_error for a refusal, whose blank value could be somebody else's id.
  [[nodiscard]] const T& value() const {
    if (!ok()) throw std::logic_error("the broker refused: " + refusal().text);
    return value_;
  }

 private:
  T value_{};
};

}  // namespace brokersim::engine
