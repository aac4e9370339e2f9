#include "engine/topology/death_headers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace brokersim::engine {
namespace {

constexpr std::array<std::string_view, 4> kDeathReasons = {"rejected", "expired", "maxlen",
                                                           "delivery_limit"};

void describe_site(Table& headers, const std::string& prefix, const DeathSite& site,
                   const Catalog& catalog) {
  if (site.queue == kNone<QueueId>) return;
  set(headers, prefix + "reason",
      {std::string(kDeathReasons.at(static_cast<std::size_t>(site.reason)))});
  set(headers, prefix + "queue", {catalog[site.queue].name});
  set(headers, prefix + "exchange", {catalog[site.exchange].name});
}

/// The keys that the message had when it died, less one occurrence of each BCC key.
Array public_keys(const Death& death, const PropertyDigest* digest, const Symbols& symbols) {
  Array keys{{std::string(symbols[death.routing_key])}};
  if (digest == nullptr) return keys;
  if (death.had_extra_keys) {
    for (const std::string& key : digest->cc) keys.push_back({key});
    for (const std::string& key : digest->bcc) keys.push_back({key});
  }
  for (const std::string& key : digest->bcc) {
    const auto hidden = std::ranges::find(keys, Field{key});
    if (hidden != keys.end()) keys.erase(hidden);
  }
  return keys;
}

Table describe_death(const Death& death, const PropertyDigest* digest, const Context& context,
                     const Catalog& catalog) {
  Table entry;
  if (death.expiration_ms) {
    set(entry, "original-expiration", {std::to_string(*death.expiration_ms)});
  }
  set(entry, "count", {std::int64_t{death.count}, FieldType::int64});
  describe_site(entry, "", death.site, catalog);
  if (death.inherited == nullptr) {
    set(entry, "time", {(context.settings.epoch + death.time) / kSecond, FieldType::timestamp});
    set(entry, "routing-keys", {public_keys(death, digest, context.symbols)});
    return entry;
  }
  for (const char* key : {"original-expiration", "time", "routing-keys"}) {
    if (const Field* value = find(*death.inherited, key)) set(entry, key, *value);
  }
  return entry;
}

std::optional<Death> read_death(const Table& entry, VhostId vhost, Catalog& catalog) {
  const auto* queue = find_as<std::string>(entry, "queue");
  const auto* exchange = find_as<std::string>(entry, "exchange");
  const auto* reason = find_as<std::string>(entry, "reason");
  const auto* count = find_as<std::int64_t>(entry, "count");
  if (queue == nullptr || exchange == nullptr || reason == nullptr || count == nullptr ||
      find_as<std::int64_t>(entry, "time") == nullptr ||
      find_as<Array>(entry, "routing-keys") == nullptr) {
    return std::nullopt;
  }
  const auto* known = std::ranges::find(kDeathReasons, *reason);
  if (known == kDeathReasons.end() || !std::in_range<std::uint32_t>(*count)) return std::nullopt;
  return Death{.site = {catalog.queue_id(vhost, *queue), catalog.exchange_id(vhost, *exchange),
                        static_cast<DeathReason>(known - kDeathReasons.begin())},
               .count = static_cast<std::uint32_t>(*count),
               .inherited = &entry};
}

}  // namespace

Array death_header(const Annotations& notes, const Context& context, const Catalog& catalog) {
  Array entries;
  for (const Death& death : notes.deaths) {
    entries.insert(entries.begin(), {describe_death(death, notes.digest.get(), context, catalog)});
  }
  return entries;
}

void set_first_and_last_death(Table& headers, const Annotations& notes, const Catalog& catalog) {
  describe_site(headers, "x-first-death-", notes.first_death, catalog);
  describe_site(headers, "x-last-death-", notes.last_death, catalog);
}

void inherit_deaths(Annotations& notes, VhostId vhost, Catalog& catalog) {
  const auto* entries = find_as<Array>(notes.digest->published->headers, "x-death");
  if (entries == nullptr) return;
  notes.inherits_deaths = true;
  for (const Field& item : *entries) {
    const auto* entry = item.as<Table>();
    if (entry == nullptr) continue;
    if (const auto death = read_death(*entry, vhost, catalog)) {
      notes.deaths.insert(notes.deaths.begin(), *death);
    }
  }
}

}  // namespace brokersim::engine
