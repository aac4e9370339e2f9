#include "engine/stream/stored_form.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "engine/core/overloaded.hpp"
#include "engine/stream/reader.hpp"
#include "engine/topology/catalog.hpp"
#include "engine/topology/death_headers.hpp"

namespace brokersim::engine {
namespace {

constexpr std::size_t kMostKnownForms = 1 << 12;

// The sizes of AMQP 1.0's encodings.

constexpr std::uint64_t kDescriptorBytes = 3;
constexpr std::uint64_t kTimestampBytes = 9;
/// A header section without a priority or a TTL.
constexpr std::uint64_t kHeaderSectionBytes = 11;

/// The fields of the properties section, by their names in AMQP 0-9-1 if they have one.
constexpr std::array<std::string_view, 13> kPropertyPlaces = {
    "message_id",   "user_id",          "", "",          "reply_to", "correlation_id",
    "content_type", "content_encoding", "", "timestamp", "app_id"};
constexpr std::uint32_t kReplyToPlace = 4;

std::uint64_t encoded_text(std::uint64_t length) { return length + (length < 256 ? 2 : 5); }

std::uint64_t encoded_compound(std::uint64_t items) { return items + (items < 255 ? 3 : 9); }

std::uint64_t encoded_section(std::uint64_t items) {
  return items > 0 ? kDescriptorBytes + encoded_compound(items) : 0;
}

std::uint64_t encoded_field(const Field& field);

std::uint64_t encoded_entry(std::string_view key, const Field& value) {
  return encoded_text(key.size()) + encoded_field(value);
}

std::uint64_t encoded_entries(const Table& table) {
  std::uint64_t bytes = 0;
  for (const auto& [key, value] : table) bytes += encoded_entry(key, value);
  return bytes;
}

std::uint64_t encoded_field(const Field& field) {
  return std::visit(Overloaded{
                        [](std::monostate) -> std::uint64_t { return 1; },
                        [](bool) -> std::uint64_t { return 2; },
                        [](double) -> std::uint64_t { return 9; },
                        [](std::int64_t number) -> std::uint64_t {
                          if (std::in_range<std::int8_t>(number)) return 2;
                          return std::in_range<std::int32_t>(number) ? 5 : 9;
                        },
                        [](const std::string& text) { return encoded_text(text.size()); },
                        [](const Table& table) { return encoded_compound(encoded_entries(table)); },
                        [](const Array& items) {
                          std::uint64_t bytes = 0;
                          for (const Field& item : items) bytes += encoded_field(item);
                          return encoded_compound(bytes);
                        },
                    },
                    field.value);
}

bool becomes_annotation(std::string_view header) {
  return header.starts_with("x-") || header == "CC";
}

/// An application property cannot be a list or a table.
bool is_stored(std::string_view header, const Field& value) {
  return becomes_annotation(header) ||
         (value.as<Array>() == nullptr && value.as<Table>() == nullptr);
}

/// RabbitMQ uses annotations of these names itself, and never shows them as headers.
bool is_reserved_annotation(std::string_view header) {
  return header.starts_with("x-basic-") || header == "x-exchange" || header == "x-routing-key";
}

}  // namespace

void StoredForms::Sections::add_property(std::uint32_t place, std::uint64_t bytes) {
  properties += bytes;
  properties_listed = std::max(properties_listed, place + 1);
  ++properties_set;
}

StoredForms::Sections StoredForms::sections_of(const PropertyDigest& digest) {
  if (const auto known = known_.find(digest.serial); known != known_.end()) return known->second;
  if (known_.size() >= kMostKnownForms) known_.clear();
  Sections sections;
  const Properties& properties = *digest.delivered;
  for (const auto& [key, value] : properties.headers) {
    if (!is_stored(key, value)) continue;
    (becomes_annotation(key) ? sections.annotations : sections.application_properties) +=
        encoded_entry(key == "CC" ? "x-cc" : key, value);
  }
  for (const auto& [key, value] : properties.others) {
    if (key == "type") sections.annotations += encoded_entry("x-basic-type", value);
    const auto* place = std::ranges::find(kPropertyPlaces, key);
    if (place == kPropertyPlaces.end()) continue;
    sections.add_property(static_cast<std::uint32_t>(place - kPropertyPlaces.begin()),
                          key == "timestamp" ? kTimestampBytes : encoded_field(value));
  }
  if (const auto* value = find_as<std::string>(properties.headers, "x-stream-filter-value")) {
    sections.filter_bits = filter_bits_of(*value, filter_bytes_);
  }
  return known_[digest.serial] = sections;
}

/// RabbitMQ stores x-death in a form of its own, with two times for each death.
std::uint64_t StoredForms::bytes_of_deaths(const Annotations& notes) const {
  constexpr std::uint64_t kMoreForEachDeath = 45;
  Table headers{{"x-opt-deaths", {death_header(notes, context_, catalog_)}}};
  set_first_and_last_death(headers, notes, catalog_);
  return encoded_entries(headers) + (notes.deaths.size() * kMoreForEachDeath);
}

StoredForm StoredForms::of(const Envelope& envelope) {
  const bool is_old = context_.settings.version == Version::v3_13;
  std::uint64_t header = kHeaderSectionBytes + (envelope.has_priority ? 1 : 0);
  Sections sections;
  if (const Annotations* notes = context_.messages.annotations(envelope)) {
    if (notes->digest) sections = sections_of(*notes->digest);
    if (!notes->deaths.empty()) sections.annotations += bytes_of_deaths(*notes);
    if (notes->expiration_ms > 0) header += *notes->expiration_ms < 256 ? 1 : 4;
    if (notes->reply_to) {
      const std::size_t prefix = is_old ? 0 : std::string_view("/queues/").size();
      sections.add_property(kReplyToPlace,
                            encoded_text(prefix + context_.symbols[*notes->reply_to].size()));
    }
  }
  if (sections.properties_set > 0) {
    const std::size_t listed = is_old ? kPropertyPlaces.size() : sections.properties_listed;
    sections.properties += listed - sections.properties_set;
  }
  sections.annotations += encoded_text(std::string_view("x-exchange").size()) +
                          encoded_text(catalog_[envelope.exchange].name.size()) +
                          encoded_text(std::string_view("x-routing-key").size()) +
                          encoded_text(context_.symbols[envelope.routing_key].size());
  return {header + encoded_section(sections.annotations) + encoded_section(sections.properties) +
              encoded_section(sections.application_properties) + kDescriptorBytes +
              encoded_text(envelope.size_bytes),
          sections.filter_bits};
}

Message as_read_from_stream(Message message, std::int64_t offset, const Annotations& notes) {
  Properties properties = message.properties ? *message.properties : Properties{};
  const bool has_deaths = !notes.deaths.empty() || notes.inherits_deaths;
  std::erase_if(properties.headers, [&](const auto& header) {
    return !is_stored(header.first, header.second) || is_reserved_annotation(header.first) ||
           (header.first == "x-death" && !has_deaths);
  });
  set(properties.headers, "x-stream-offset", {offset, FieldType::int64});
  std::erase_if(properties.others, [](const auto& other) { return other.first == "cluster_id"; });
  set(properties.others, "delivery_mode", {std::int64_t{message.persistent ? 2 : 1}});
  // Dead-lettering only hides the expiration, and a stream stores the message as it was published.
  for (const Death& death : notes.deaths) {
    if (death.expiration_ms) message.expiration_ms = death.expiration_ms;
  }
  message.properties = std::make_shared<const Properties>(std::move(properties));
  return message;
}

}  // namespace brokersim::engine
