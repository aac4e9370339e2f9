#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <string_view>

#include "bench/live/amqp/amqp_connection.hpp"
#include "sim/metrics/message_record.hpp"

namespace brokersim::live {

/// Identifies a message in its `message_id` property, so that its body can have any size.
///
/// The ledger reuses a Body once its message is done. The identity tells a late duplicate from the
/// message that has that Body now.
struct MessageId {
  Identity identity;
  Body body{};

  [[nodiscard]] MessageIdText text() const {
    Bytes bytes{};
    std::memcpy(bytes.data(), this, bytes.size());
    MessageIdText letters{};
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      letters[2 * i] = static_cast<char>('a' + (bytes[i] >> 4U));
      letters[2 * i + 1] = static_cast<char>('a' + (bytes[i] & 15U));
    }
    return letters;
  }

  static std::optional<MessageId> read(std::string_view letters) {
    if (letters.size() != MessageIdText().size()) return std::nullopt;
    std::array<unsigned char, sizeof(MessageId)> bytes{};
    for (std::size_t i = 0; i < Bytes().size(); ++i) {
      bytes[i] = static_cast<unsigned char>((letters[2 * i] - 'a') * 16 + letters[2 * i + 1] - 'a');
    }
    return std::bit_cast<MessageId>(bytes);
  }

  [[nodiscard]] bool is_of(const Identity& other) const {
    return std::memcmp(&identity, &other, sizeof identity) == 0;
  }

 private:
  using Bytes = std::array<unsigned char, sizeof(Identity) + sizeof(Body)>;
  static_assert(2 * sizeof(Bytes) == sizeof(MessageIdText));
  static_assert(std::has_unique_object_representations_v<Identity>);
};

}  // namespace brokersim::live
