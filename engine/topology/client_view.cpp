#include "engine/topology/client_view.hpp"

#include <memory>
#include <utility>

#include "engine/topology/death_headers.hpp"

namespace brokersim::engine {

Properties routing_view(const Annotations& notes, const Catalog& catalog) {
  Properties properties = notes.digest ? *notes.digest->delivered : Properties{};
  set_first_and_last_death(properties.headers, notes, catalog);
  return properties;
}

Message client_view(const Envelope& envelope, std::uint32_t delivery_count, const Context& context,
                    const Catalog& catalog) {
  const Annotations* annotations = context.messages.annotations(envelope);
  const Annotations blank;
  const Annotations& notes = annotations != nullptr ? *annotations : blank;
  Message message{.exchange = envelope.exchange,
                  .routing_key = envelope.routing_key,
                  .body = envelope.body,
                  .size_bytes = envelope.size_bytes,
                  .persistent = envelope.persistent,
                  .reply_to = notes.reply_to,
                  .expiration_ms = notes.expiration_ms,
                  .delay_ms = notes.delay_ms,
                  .properties = notes.digest ? notes.digest->delivered : nullptr};
  if (envelope.has_priority) message.priority = envelope.priority;

  const bool delay_header_changed =
      notes.digest && notes.digest->delay_ms && notes.digest->delay_ms != notes.delay_ms;
  const bool has_deaths = !notes.deaths.empty() || notes.inherits_deaths;
  if (!has_deaths && delivery_count == 0 && !delay_header_changed) return message;

  Properties properties = routing_view(notes, catalog);
  Table& headers = properties.headers;
  if (has_deaths) set(headers, "x-death", {death_header(notes, context, catalog)});
  if (delivery_count > 0)
    set(headers, "x-delivery-count", {std::int64_t{delivery_count}, FieldType::int64});
  if (delay_header_changed) {
    const std::int64_t delay = notes.delay_ms.value_or(0);
    set(headers, "x-delay",
        {delay, std::in_range<std::int32_t>(delay) ? FieldType::int32 : FieldType::int64});
  }
  message.properties = std::make_shared<const Properties>(std::move(properties));
  return message;
}

}  // namespace brokersim::engine
