#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/amqp/message.hpp"
#include "engine/amqp/result.hpp"

namespace brokersim::engine {

/// What the broker needs from a Properties object, read once for all messages that share it.
struct PropertyDigest {
  /// Stands for the object in caches; never 0 and never reused.
  std::uint64_t serial = 0;
  /// Held so that no other object can take its address.
  std::shared_ptr<const Properties> published;
  /// The same without BCC.
  std::shared_ptr<const Properties> delivered;
  std::vector<std::string> cc;
  std::vector<std::string> bcc;
  std::optional<std::int64_t> delay_ms;
  std::optional<std::string> user_id;
  /// Why the broker refuses these properties.
  std::optional<Refusal> refusal;
};

PropertyDigest digest_of(const std::shared_ptr<const Properties>& properties);

class PropertyDigests {
 public:
  /// The reference lasts until the next call.
  const std::shared_ptr<const PropertyDigest>& of(
      const std::shared_ptr<const Properties>& properties);

 private:
  std::unordered_map<const Properties*, std::shared_ptr<const PropertyDigest>> known_;
  std::uint64_t last_serial_ = 0;
  /// The size at which those that nobody can ask for again are dropped.
  std::size_t tidy_at_ = 0;
};

}  // namespace brokersim::engine
