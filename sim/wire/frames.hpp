#pragma once

// This header is made by generate.py. It has a struct for each method, such as QueueDeclareOk, and
// visit_method(), which decodes any of them and is false for an unknown id.
#include <amqp_spec.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/wire/codec.hpp"

namespace brokersim::wire {

inline constexpr std::string_view kProtocolHeader{"AMQP\0\0\x09\x01", 8};
inline constexpr std::uint8_t kFrameEnd = 0xCE;
inline constexpr std::size_t kFrameHeadBytes = 7;
/// What a frame has beside its payload.
inline constexpr std::size_t kFrameOverhead = kFrameHeadBytes + 1;
inline constexpr std::uint16_t kBasicClass = BasicPublish::kId >> 16;

enum class FrameType : std::uint8_t { method = 1, header = 2, body = 3, heartbeat = 8 };

/// The first frame of some bytes. Nothing in it has been checked.
struct Frame {
  FrameType type = FrameType::method;
  std::uint16_t channel = 0;
  /// That of the payload.
  std::uint32_t size = 0;
  /// If not, more bytes are needed, and the members below are empty.
  bool is_whole = false;
  std::string_view payload;
  /// It should be kFrameEnd.
  std::uint8_t end = 0;

  [[nodiscard]] MethodId method_id() const { return Reader(payload).long_number(); }
  [[nodiscard]] std::string_view fields() const { return payload.substr(sizeof(MethodId)); }
};

/// Nothing if there are too few bytes to tell its size.
inline std::optional<Frame> peek_frame(std::string_view bytes) {
  if (bytes.size() < kFrameHeadBytes) return std::nullopt;
  Reader in(bytes);
  Frame frame{static_cast<FrameType>(in.octet()), in.short_number(), in.long_number()};
  frame.is_whole = in.rest().size() > frame.size;
  if (frame.is_whole) {
    frame.payload = in.rest().substr(0, frame.size);
    frame.end = static_cast<std::uint8_t>(in.rest()[frame.size]);
  }
  return frame;
}

struct ContentHeader {
  /// The bytes before the properties.
  static constexpr std::size_t kFixedBytes = 12;

  explicit ContentHeader(std::string_view payload) {
    Reader in(payload);
    class_id = in.short_number();
    in.short_number();
    body_size = in.long_long_number();
    properties = in.rest();
  }

  std::uint16_t class_id = 0;
  std::uint64_t body_size = 0;
  /// Still encoded.
  std::string_view properties;
};

// These append one frame.

template <typename Fill>
void put_frame(std::string& bytes, FrameType type, std::uint16_t channel, const Fill& fill) {
  Writer out(bytes);
  out.octet(static_cast<std::uint8_t>(type));
  out.short_number(channel);
  out.with_length([&] { fill(out); });
  out.octet(kFrameEnd);
}

template <typename Method>
void put_method(std::string& bytes, std::uint16_t channel, const Method& method) {
  put_frame(bytes, FrameType::method, channel, [&](Writer& out) {
    out.long_number(Method::kId);
    method.write(out);
  });
}

inline void put_content_header(std::string& bytes, std::uint16_t channel, std::uint64_t body_size,
                               std::string_view properties) {
  put_frame(bytes, FrameType::header, channel, [&](Writer& out) {
    out.short_number(kBasicClass);
    out.short_number(0);
    out.long_long_number(body_size);
    bytes.append(properties);
  });
}

inline void put_heartbeat(std::string& bytes) {
  put_frame(bytes, FrameType::heartbeat, 0, [](Writer& /*out*/) {});
}

}  // namespace brokersim::wire
