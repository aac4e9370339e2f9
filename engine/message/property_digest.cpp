#include "engine/message/property_digest.hpp"

#include <charconv>
#include <cmath>
#include <utility>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/refusals.hpp"

namespace brokersim::engine {
namespace {

constexpr std::size_t kMostDigests = 1 << 14;
constexpr std::size_t kDigestsBetweenTidyings = 64;

std::vector<std::string> extra_keys(const Table& headers, std::string_view name,
                                    std::optional<Refusal>& refusal) {
  std::vector<std::string> keys;
  if (const auto* items = find_as<Array>(headers, name)) {
    for (const Field& item : *items) {
      if (const auto* key = item.as<std::string>()) keys.push_back(*key);
    }
  } else if (const Field* other = find(headers, name)) {
    refusal = refuse(ReplyCode::precondition_failed,
                     on_wire(R"(invalid message: {{unacceptable_type_in_header,"{}",{}}})", name,
                             erlang_type_of(*other)),
                     "the {} header must be a list of routing keys", name);
  }
  return keys;
}

std::optional<std::int64_t> delay_header(const Table& headers) {
  if (const auto* number = find_as<std::int64_t>(headers, "x-delay")) return *number;
  if (const auto* real = find_as<double>(headers, "x-delay")) {
    return std::abs(*real) < 0x1p62 ? std::optional(static_cast<std::int64_t>(*real))
                                    : std::nullopt;
  }
  if (const auto* text = find_as<std::string>(headers, "x-delay")) {
    std::int64_t number = 0;
    const char* first = text->data() + (text->starts_with('+') ? 1 : 0);
    const char* last = text->data() + text->size();
    const auto [end, error] = std::from_chars(first, last, number);
    if (error == std::errc() && end == last) return number;
  }
  return std::nullopt;
}

}  // namespace

PropertyDigest digest_of(const std::shared_ptr<const Properties>& properties) {
  PropertyDigest digest{.published = properties, .delivered = properties};
  const Table& headers = properties->headers;
  digest.cc = extra_keys(headers, "CC", digest.refusal);
  digest.bcc = extra_keys(headers, "BCC", digest.refusal);
  digest.delay_ms = delay_header(headers);
  if (const auto* user = find_as<std::string>(properties->others, "user_id"))
    digest.user_id = *user;
  if (find(headers, "BCC") != nullptr) {
    Properties visible = *properties;
    std::erase_if(visible.headers, [](const auto& header) { return header.first == "BCC"; });
    digest.delivered = std::make_shared<const Properties>(std::move(visible));
  }
  return digest;
}

const std::shared_ptr<const PropertyDigest>& PropertyDigests::of(
    const std::shared_ptr<const Properties>& properties) {
  if (const auto known = known_.find(properties.get()); known != known_.end()) return known->second;
  // A real client's every message has Properties of its own, which must go when the message has.
  if (known_.size() >= tidy_at_) {
    std::erase_if(known_, [](const auto& entry) {
      const PropertyDigest& old = *entry.second;
      return old.published.use_count() == (old.delivered == old.published ? 2 : 1);
    });
    if (known_.size() >= kMostDigests) known_.clear();
    tidy_at_ = (2 * known_.size()) + kDigestsBetweenTidyings;
  }
  PropertyDigest digest = digest_of(properties);
  digest.serial = ++last_serial_;
  return known_[properties.get()] = std::make_shared<const PropertyDigest>(std::move(digest));
}

}  // namespace brokersim::engine
